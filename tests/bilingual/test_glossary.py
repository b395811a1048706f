import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.glossary.entries import Entry
from tagsense.bilingual.glossary.lookup import Glossary
from tagsense.bilingual.wording import as_tag


def test_looks_up_in_any_spelling_and_either_direction():
    glossary = Glossary({"#StanleyCup": "#CoupeStanley", "Canada Day": "fête du Canada"})
    assert [glossary.get(tag) for tag in ("#STANLEYCUP", "canadaday", "#hockey")] == [
        "CoupeStanley",
        "FêteDuCanada",
        None,
    ]
    assert glossary.reversed().get("#feteducanada") == "CanadaDay"
    assert "#CoupeStanley" not in glossary


def test_reversed_prefers_edits_then_counts_and_knows_the_alternatives():
    glossary = Glossary(
        [
            Entry("poli", "polcan", 2, edited=False),
            Entry("cdnpoli", "polcan", 9, posts=10, alternatives=(("canpol", 1),), edited=False),
            Entry("water", "eau", 50, edited=False),
            Entry("H2O", "eau"),
        ]
    ).reversed()
    assert [glossary.get(tag) for tag in ("polcan", "canpol", "eau")] == ["cdnpoli", "cdnpoli", "H2O"]


def test_analogy_carries_numbers_over_only_where_the_listed_pair_does():
    glossary = Glossary({"IWD2026": "JIF2026", "RC19": "CoupeRogers"})
    assert [glossary.by_analogy(tag) for tag in ("#iwd2027", "#RC20", "#IWD")] == ["JIF2027", None, None]


def test_analogy_adds_a_number_to_a_listed_tag():
    glossary = Glossary({"DDay": "JourJ", "BastilleDay": "14juillet"})
    guesses = [glossary.by_analogy(tag) for tag in ("#dday75", "#BastilleDay2027", "#Day75")]
    assert guesses == ["JourJ75", None, None]


@pytest.mark.parametrize(
    ("term", "tag"),
    [
        (" #eau ", "eau"),
        ("Fête de l’été", "FêteDeLÉté"),
        ("＃花見", "花見"),
        ("#पढ़ाई", "पढ़ाई"),
        ("n_a", "n_a"),
    ],
)
def test_terms_become_tags(term, tag):
    assert as_tag(term) == tag


@pytest.mark.parametrize(
    "sheet",
    [
        "source,target\nStanleyCup,CoupeStanley\nwater,eau\n",
        "#StanleyCup,#CoupeStanley\n#water,#eau\n",
        "Stanley Cup\tCoupe Stanley\nwater\teau\n",
        "#CoupeStanley,#StanleyCup\n#eau,#water\n",
        "\ufeffOur tags\r\n\r\nFrançais;Anglais\r\n#CoupeStanley;#StanleyCup\r\n;\r\n#eau;#water\r\n",
        "Notes,Hashtag (EN),Hashtag (FR)\nfinal only,#StanleyCup,#CoupeStanley\n,#water,#eau\n",
        "Term,Terme\nStanley Cup,Coupe Stanley\nwater,eau\n",
    ],
)
def test_reads_a_term_list_as_it_is(tmp_path, sheet):
    path = tmp_path / "terms.csv"
    path.write_bytes(sheet.encode())
    glossary = Glossary.read(path, "en", "fr")
    assert {entry.source: entry.target for entry in glossary if entry.kind == "hashtag"} == {
        "StanleyCup": "CoupeStanley",
        "water": "eau",
    }


def test_its_own_sheet_knows_its_languages():
    sheet = Glossary({"pain": "douleur"}, ("en", "fr")).to_frame()
    assert Glossary.read(sheet, "fr-CA", "en").get("douleur") == "pain"
    with pytest.raises(TagsenseError, match="for en and fr, not en and de"):
        Glossary.read(sheet, "en", "de")


def test_a_tag_that_a_spreadsheet_took_for_a_date_is_no_edit():
    entry = Entry("May10", "10mai", 1, 1, edited=False)
    sheet = Glossary([entry]).to_frame().with_columns(source=pl.lit("10-May"), target=pl.lit("2027-05-10"))
    assert list(Glossary.read(sheet)) == [entry]


def test_counterparts_read_as_hashtags():
    rows = {
        "hashtag": ["water", "jobs"],
        "counterpart": ["eau", None],
        "hint": ["x y", "z"],
        "languages": "en>fr",
    }
    glossary = Glossary.read(pl.DataFrame(rows), "en", "fr")
    assert [(entry.kind, entry.target) for entry in glossary] == [("hashtag", "eau"), ("hashtag", None)]


def test_posts_are_no_glossary():
    with pytest.raises(TagsenseError, match="tagsense glossary"):
        Glossary.read(pl.DataFrame({"en": ["Drink #water"], "fr": ["Buvez de l’#eau"]}), "en", "fr")


def test_a_tag_listed_twice_is_reported(caplog):
    glossary = Glossary.read(pl.DataFrame({"en": ["job", "Job"], "fr": ["emploi", "travail"]}), "en", "fr")
    assert (glossary.get("job"), glossary.reversed().get("travail")) == ("emploi", "Job")
    assert "both #emploi and #travail" in caplog.text


tags = st.text("abÉé花_1", min_size=1, max_size=6).map("x{}".format)
counts = st.integers(1, 5000)
entries = st.builds(
    Entry,
    source=tags,
    target=tags,
    count=counts,
    posts=counts,
    dropped=counts,
    alternatives=st.lists(st.tuples(tags.map("y{}".format), counts), max_size=2).map(tuple),
    edited=st.booleans(),
    fingerprints=st.frozensets(st.sampled_from(["abcdef", "zzzzzz"])),
)


@settings(max_examples=25)
@given(st.lists(entries, min_size=1, max_size=5, unique_by=lambda entry: entry.source.casefold()))
def test_a_sheet_reads_back_as_it_was_written(listed):
    assert set(Glossary.read(Glossary(listed).to_frame())) == set(listed)


@pytest.mark.parametrize(
    ("cell", "tag"),
    [("N/A", None), ("#N/A", None), ("TBD", None), ("terre (f.)", "terre"), ("feu / incendie", "feu")],
)
def test_a_translators_remark_does_not_become_a_tag(cell, tag):
    assert Glossary.read(pl.DataFrame({"en": ["term"], "fr": [cell]}), "en", "fr").get("term") == tag


@pytest.mark.parametrize(
    ("heading", "cell", "cause"), [("French", "#NAME?", "error #NAME"), ("Spanish", "#agua", "cannot tell")]
)
def test_a_formula_error_or_a_third_language_is_refused(heading, cell, cause):
    with pytest.raises(TagsenseError, match=cause):
        Glossary.read(pl.DataFrame({"English": ["#water"], heading: [cell]}), "en", "fr")
