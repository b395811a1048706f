import subprocess
import sys

import pytest

from tagsense.bilingual.glossary.learning import learn_glossary
from tagsense.bilingual.translation.translator import Translator

GLOSSARY = {"StanleyCup": "CoupeStanley", "water": "eau", "health": "Santé", "LPC": "PLC"}
WATCH = "Watch the #StanleyCup tonight"


def restore(text, translation, **options):
    return Translator("en", "fr", glossary=GLOSSARY, **options).restore(text, translation)


@pytest.mark.parametrize(
    "written",
    [
        "#CoupeStanley",
        "#coupestanley",
        "#StanleyCup",
        "coupe Stanley",
        "Coupe de Stanley",
        "Stanley Cup",
        "#Coupe Stanley",
        "coupe #Stanley",
        "# Coupe Stanley",
        "#TasseStanley",
    ],
)
def test_however_a_tag_came_through(written):
    result = restore(WATCH, f"Regardez la {written} ce soir")
    assert (result.translation, result.unplaced) == ("Regardez la #CoupeStanley ce soir", ())
    assert [(tag.source, tag.origin) for tag in result.tags] == [("#StanleyCup", "glossary")]


def test_a_tag_with_no_place_is_flagged_and_the_text_stays():
    result = restore(WATCH, "Regardez la finale ce soir")
    assert (result.translation, result.unplaced) == ("Regardez la finale ce soir", ("#CoupeStanley",))


def test_a_dropped_link_is_flagged_and_a_swapped_account_is_not():
    result = restore("Ask @CityEN at https://example.org/en", "Demandez à @VilleFR")
    assert (result.translation, result.notes) == (
        "Demandez à @VilleFR",
        ("https://example.org/en is missing",),
    )


def test_tags_outside_the_sentence_are_added_at_its_end():
    result = restore("Drink #water today. #health #G7", "Buvez de l’eau aujourd’hui.\n")
    assert result.translation == "Buvez de l’#eau aujourd’hui. #Santé #G7\n"


def test_an_epilogue_tag_stays_out_of_the_sentence():
    assert (
        restore("Look after your health. #health", "Pensez à votre santé.").translation
        == "Pensez à votre santé. #Santé"
    )


def test_a_translators_own_tag_stands_but_is_not_official():
    result = restore("Go! #BuyLocal", "Allez! #AchatLocal")
    assert [(tag.source, tag.target, tag.origin) for tag in result.tags] == [
        ("#BuyLocal", "#AchatLocal", "generated")
    ]


def test_another_official_tag_is_not_overwritten():
    result = restore(WATCH, "Regardez la finale. #PLC")
    assert (result.translation, result.unplaced) == ("Regardez la finale. #PLC", ("#CoupeStanley",))
    assert [(tag.source, tag.origin) for tag in result.tags] == [("", "glossary")]


def test_a_replaced_tag_is_noted():
    assert restore(WATCH, "Regardez la #Finale").notes == ("#Finale was replaced by #CoupeStanley",)


@pytest.mark.parametrize(("policy", "expected"), [("keep", "De l'#water"), ("both", "De l'#eau #water")])
def test_tag_policies(policy, expected):
    assert restore("Some #water please", "De l'#eau", tags=policy).translation == expected


def test_an_empty_translation_stays_empty():
    result = restore("Go! #health", "")
    assert (result.translation, result.notes) == ("", ("no translation",))


def test_one_sighting_never_rewrites_a_persons_tag():
    glossary = learn_glossary([("Go! #MentalHealth #Quebec", "Allez! #santementale #Quebec")], "en", "fr")
    translator = Translator("en", "fr", glossary=glossary)
    for written in ("Bravo! #SantéMentale #Québec", "Bravo! #BienÊtre #Québec"):
        assert str(translator.restore("Well done! #MentalHealth #Quebec", written)) == written


@pytest.mark.slow
def test_no_model_library_is_imported():
    code = (
        "import sys; from tagsense.bilingual.translation.translator import Translator;"
        "print(Translator('en', 'fr', glossary={'tea': 'chai'}).restore('a #tea b', 'un chai'),"
        "{'torch', 'transformers', 'ctranslate2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "un #chai set()"


def test_a_runaway_translation_is_flagged_and_left_alone():
    result = restore(WATCH, "#a " * 101)
    assert (result.translation, result.notes) == ("#a " * 101, ("not restored: over 100 hashtags",))
