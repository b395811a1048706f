import pytest

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.translation.translator import Translator
from tagsense.bilingual.wording import Language


def marks(result):
    return [(tag.source, tag.target, tag.origin) for tag in result.tags]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Drink more #water today #WWD2027", "Buvez plus d'#eau aujourd'hui #WWD2027"),
        ("Celebrate #InternationalDanceDay today", "Célébrez la #JournéeInternationaleDeLaDanse aujourd'hui"),
        ("#Health: drink more water. #WATER", "#Santé: buvez plus d'eau. #EAU"),
        ("Thanks #G7 and #Canada150 and #Toronto!", "Merci #G7 et #Canada150 et #Toronto!"),
        ("Thanks. #WeTheNorth #YourBudget2027", "Merci. #WeTheNorth #VotreBudget2027"),
        ("Good night 👩🏽‍🚀 @green_apple", "Bonne nuit 👩🏽‍🚀 @green_apple"),
        (
            "Pay €12 at https://example.org/a and b@example.org",
            "Payez €12 à https://example.org/a et b@example.org",
        ),
        ("  Thanks!\r\n\n- Drink #water\n", "  Merci!\r\n\n- Buvez #eau\n"),
        ("Thanks Acme™ and ✨#water✨ and US$2 today", "Merci Acme™ et ✨#eau✨ et US$2 aujourd'hui"),
        ("Drink more #water 🎉", "Buvez plus d'#eau 🎉"),
        ("Thanks X1 and @ana and X2", "Merci X1 et @ana et X2"),
        ("Thanks. #water #eau", "Merci. #water #eau"),
        ("Drink water and today drink #water!", "Buvez eau et aujourd'hui buvez #eau!"),
        ("https://example.org 🎉", "https://example.org 🎉"),
        ("", ""),
    ],
)
def test_posts(french, text, expected):
    assert french(text).translation == expected


def test_the_engine_reads_words_and_placeholders(french, phrasebook):
    french("#Health: Drink more #water at @cafe today. Thanks! https://example.org 🎉")
    assert phrasebook.seen[-2:] == ["Drink more water at X1 today.", "Thanks!"]


def test_each_tag_is_marked(french):
    result = french("Watch the #StanleyCup today. #health #G7", glossary={"#stanleycup": "#CoupeStanley"})
    assert result.translation == "Regardez la #CoupeStanley aujourd'hui. #santé #G7"
    assert marks(result) == [
        ("#StanleyCup", "#CoupeStanley", "glossary"),
        ("#health", "#santé", "generated"),
        ("#G7", "#G7", "kept"),
    ]


def test_the_glossary_wins_over_the_engine_and_over_keeping(french):
    result = french(
        "Drink #water at #G7 today #health", glossary={"water": "H2O", "G7": "GdS", "health": "Health"}
    )
    assert result.translation == "Buvez #H2O à #GdS aujourd'hui #health"
    assert {tag.origin for tag in result.tags} == {"glossary"}


def test_a_guess_from_last_year_is_not_official(french):
    assert marks(french("Thanks! #IWD2027", glossary={"IWD2026": "JIF2026"})) == [
        ("#IWD2027", "#JIF2027", "generated")
    ]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("keep", "Buvez plus d'#water aujourd'hui. #health #G7"),
        ("glossary", "Buvez plus d'#water aujourd'hui. #Santé #G7"),
        ("both", "Buvez plus d'#eau aujourd'hui. #Santé #G7 #water #health"),
    ],
)
def test_tag_policies(french, policy, expected):
    text = "Drink more #water today. #health #G7"
    assert french(text, tags=policy, glossary={"health": "Santé"}).translation == expected


def test_confidence_decides_on_slogans(french):
    assert french("Thanks. #WeTheNorth", confidence=0.5).translation == "Merci. #NousLeNord"


def test_a_new_tag_takes_the_sentences_inflection(engine_of):
    answers = {
        "Volunteers": "Bénévole",
        "Volunteers.": "Bénévole.",
        "Our volunteers rock": "Nos bénévoles assurent",
    }
    result = Translator("en", "fr", model=engine_of(answers.get)).translate("Our #volunteers rock")
    assert result.translation == "Nos #bénévoles assurent"


def test_a_new_tag_of_several_words_is_the_same_in_every_post(engine_of):
    answers = {"Read Your Budget 2027 now": "Lisez votre budget de 2027"}
    engine = engine_of(lambda sentence: answers.get(sentence, "Votre budget"))
    result = Translator("en", "fr", model=engine).translate("Read #YourBudget2027 now")
    assert result.translation == "Lisez #VotreBudget2027"


@pytest.mark.parametrize(
    ("aside", "tag"),
    [("(Journée de la danse)", "#JournéeDeLaDanse"), ("(Jour de la danse)", "#JournéeDeDanse")],
)
def test_a_new_tag_gains_small_words_and_no_others(engine_of, aside, tag):
    engine = engine_of(lambda sentence: aside if sentence == "(Dance Day)" else "Journée de danse")
    assert str(Translator("en", "fr", model=engine).translate("#DanceDay")) == tag


def test_a_new_tag_may_hold_a_name_that_the_target_language_lacks(engine_of):
    engine = engine_of(lambda _: "Mois du patrimoine sikh")
    assert (
        str(Translator("en", "fr", model=engine).translate("#SikhHeritageMonth")) == "#MoisDuPatrimoineSikh"
    )


def test_a_tag_listed_as_staying_keeps_its_accents(french):
    assert marks(french("Thanks! #Québec", glossary={"Quebec": "Quebec"})) == [
        ("#Québec", "#Québec", "glossary")
    ]


def test_half_of_a_tags_words_are_not_promoted(engine_of):
    answers = {"Missing Children": "Enfants disparus", "Missing Children.": "Enfants disparus."}
    answers |= {
        "Help Missing Children now": "Aidez les enfants",
        "Help X71 now": "Aidez X71",
        "(Missing Children)": "(Enfants disparus)",
    }
    result = Translator("en", "fr", model=engine_of(answers.get)).translate("Help #MissingChildren now")
    assert result.translation == "Aidez les #EnfantsDisparus"


def test_an_amount_may_be_reformatted_but_not_changed(engine_of):
    answers = {"Pay $1,500 now": "Payez 1 500 $ici", "Pay €12 now": "Payez 21 €", "Pay X1 now": "Payez X1"}
    translator = Translator("en", "fr", model=engine_of(answers.get))
    assert list(map(str, translator.translate_many(["Pay $1,500 now", "Pay €12 now"]))) == [
        "Payez 1 500 $ ici",
        "Payez €12",
    ]


def test_words_that_the_engine_cannot_read_are_copied(french, phrasebook):
    phrasebook.reads = str.isascii
    assert french("Thanks 東京 and Київ").translation == "Merci 東京 et Київ"
    assert phrasebook.seen == ["Thanks X1 and X2"]


def test_sentences_without_spaces_get_them(engine_of):
    answers = {"你好。": "Hello.", "再见。": "Bye."}
    assert (
        str(Translator("zh", "en", model=engine_of(answers.get)).translate("你好。再见。")) == "Hello. Bye."
    )


def test_a_post_in_the_target_language_is_left_alone(french):
    text = "Nous sommes très heureux de vous accueillir dans notre ville #water"
    result = french(text)
    assert (result.translation, result.notes) == (text, ("already in fr",))
    assert french(text, glossary={"water": "eau"}).translation == text.replace("#water", "#eau")


def test_an_answer_in_another_language_is_flagged(engine_of):
    german = engine_of(lambda _: "Wir freuen uns sehr, Sie in unserer Stadt zu begrüßen")
    result = Translator("en", "fr", model=german).translate("We are very glad to welcome you to our town")
    assert result.notes == ("reads as de, not fr",)


def test_a_lone_string_an_empty_cell_and_half_an_emoji_are_posts(engine_of):
    translator = Translator("en", "fr", model=engine_of(str.upper))
    assert [each.translation for each in translator.translate_many("Hello")] == ["HELLO"]
    assert [each.translation for each in translator.translate_many([None, "Hi \ud83d"])] == ["", "HI ?"]


def test_a_changed_number_is_flagged(engine_of):
    careless = engine_of(lambda _: "Nous avons servi 1 205 repas et 4 000 soupes à 17 h en 2026")
    result = Translator("en", "fr", model=careless).translate(
        "We served 1,250 meals and 4,000 soups at 5 pm in 2026"
    )
    assert result.notes == ("1,250 became 1 205",)


def test_a_long_translation_is_flagged_and_whole(french):
    result = french("Thanks today. " * 16)
    assert result.translation == "Merci aujourd'hui. " * 16
    assert result.over_limit == ("x", "bluesky")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "best"}, "strategy must be one of"),
        ({"strategy": "none", "tags": "keep"}, "needs the strategy"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(TagsenseError, match=message):
        Translator("en", "fr", **options)


def test_an_engine_that_loses_a_row_is_refused(phrasebook):
    phrasebook.translate = lambda sentences: []
    with pytest.raises(TagsenseError, match="0 translations for 1 sentences"):
        Translator("en", "fr", model=phrasebook).translate("Thanks")


def test_a_post_past_the_limit_is_refused(french):
    with pytest.raises(TagsenseError, match="100,001 characters"):
        french("a" * 100_001)


def test_a_french_tag_is_read_with_its_apostrophe(engine_of):
    answers = {"Journée de l'Eau": "Water Day", "Journée de l'Eau.": "Water Day."}
    answers["(Journée de l'Eau)"] = "(Water Day)"
    assert (
        str(Translator("fr", "en", model=engine_of(answers.get)).translate("#JournéeDeLEau")) == "#WaterDay"
    )


def test_a_glossary_tag_is_found_by_its_words_in_the_plain_translation(engine_of):
    engine = engine_of({"Watch the Stanley Cup now": "Voyez la coupe de Stanley"}.get)
    translator = Translator("en", "fr", model=engine, glossary={"StanleyCup": "CoupeStanley"})
    assert str(translator.translate("Watch the #StanleyCup now")) == "Voyez la #CoupeStanley"


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("Les changements climatiques affectent la santé", "Les #ChangementsClimatiques affectent la santé"),
        ("Changements climatiques affectent la santé", "Le #ChangementsClimatiques affecte la santé"),
        ("Les changements climatiques sont un fromage", "Le #ChangementsClimatiques affecte la santé"),
    ],
)
def test_agreement_comes_from_a_second_translation_unless_that_is_worse(engine_of, second, expected):
    answers = {
        "Climate Change affects health": "Le changement climatique affecte la santé",
        "the Changements Climatiques affects health": second,
    }
    glossary = {"ClimateChange": "ChangementsClimatiques"}
    translator = Translator("en", "fr", model=engine_of(answers.get), glossary=glossary)
    assert str(translator.translate("#ClimateChange affects health")) == expected


def test_a_tag_with_no_place_goes_to_the_end_and_spares_the_sentence(engine_of):
    engine = engine_of({"We love our Home Town a lot.": "Nous aimons beaucoup vivre ici."}.get)
    result = Translator("en", "fr", model=engine).translate("We love our #HomeTown a lot.")
    assert result.translation == "Nous aimons beaucoup vivre ici. #HomeTown"


def test_an_engine_without_scores_translates_no_slogan(phrasebook):
    phrasebook.translate = lambda sentences: [phrasebook.render(sentence) for sentence in sentences]
    text = "Thanks. #WeTheNorth #health"
    assert str(Translator("en", "fr", model=phrasebook).translate(text)) == "Merci. #WeTheNorth #santé"
    assert (
        str(Translator("en", "fr", model=phrasebook, confidence=0).translate(text))
        == "Merci. #NousLeNord #santé"
    )


def test_handles_links_and_terms_follow_the_glossary(engine_of):
    answers = {
        "Get your flu shot, says X1.": "Recevez votre coup de grippe, dit X1.",
        "Get your vaccin antigrippal, says X1.": "Recevez votre vaccin antigrippal, dit X1.",
    }
    glossary = {"@CityHealth": "@VilleSante", "https://example.org/flu": "https://example.org/grippe"}
    glossary["flu shot"] = "vaccin antigrippal"
    translator = Translator("en", "fr", model=engine_of(answers.get), glossary=glossary)
    result = translator.translate("Get your flu shot, says @cityhealth. http://www.example.org/flu/")
    assert (
        result.translation == "Recevez votre vaccin antigrippal, dit @VilleSante. https://example.org/grippe"
    )
    assert result.findings == ()


def test_french_elision_is_for_french_only():
    assert [Language(code).join(["vitamin", "D", "is", "l", "eau"]) for code in ("en", "fr")] == [
        "vitamin D is l eau",
        "vitamin D'is l'eau",
    ]
