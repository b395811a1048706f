"""Learning into a glossary that exists: its history, and all that people did to the file."""

import csv

import openpyxl
import polars as pl
import pytest
from openpyxl.chart import BarChart
from openpyxl.comments import Comment

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.glossary.learning import learn_glossary
from tagsense.bilingual.glossary.lookup import Glossary
from tests import corpus

pytestmark = pytest.mark.slow  # each test learns several times

PAST = [(f"Plant {n} trees on #EarthDay", f"Plantez {n} arbres au #JourDeLaTerre") for n in range(10)]
WEEK = [("Join us on #EarthDay", "Venez à la #JournéeVerte"), ("It is #EarthDay", "Quelle belle fête")]
RELEASED = (
    "source,target,count,confidence,posts,dropped,alternatives,edited,learned,languages\n"
    "earthday,JourDeLaTerre,10,0.909,10,0,,,#EarthDay > #JourDeLaTerre,en>fr\n"
)
EN_FR = ("--from", "en", "--to", "fr")


def counts(path):
    entry = Glossary.read(path, "en", "fr").entry("earthday")
    return entry.target, entry.count, entry.posts, entry.dropped, entry.alternatives


@pytest.mark.parametrize("name", ["g.csv", "g.xlsx", "g.parquet"])
def test_weeks_add_up_and_none_counts_twice_even_in_a_copy(tmp_path, name):
    learn_glossary(PAST, "en", "fr", tmp_path / name)
    learn_glossary(WEEK, "en", "fr", tmp_path / name)
    copy = (tmp_path / name).rename(tmp_path / f"copy of {name}")
    learn_glossary(WEEK + PAST[:4], "en", "fr", copy)
    assert counts(copy) == ("JourDeLaTerre", 10, 12, 1, (("JournéeVerte", 1),))


def test_a_glossary_without_fingerprints_is_extended_and_knows_its_own_pairs(tmp_path):
    path = tmp_path / "g.csv"
    path.write_text(RELEASED, encoding="utf-8")
    for pairs in (WEEK, PAST, PAST):
        learn_glossary(pairs, "en", "fr", path)
        assert counts(path) == ("JourDeLaTerre", 10, 12, 1, (("JournéeVerte", 1),))


def test_a_title_and_two_columns_of_one_name_survive(tmp_path):
    header, row = RELEASED.splitlines()
    path = tmp_path / "g.csv"
    path.write_text(f"Our tags\n{header},note,note\n{row},A,=1+1\n".replace(",", ";"), encoding="utf-8")
    learn_glossary([("Go! #jobs @CityEN", "Allez! #emplois @VilleFR")], "en", "fr", path)
    rows = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines(), delimiter=";"))
    assert [row[0] for row in rows] == ["Our tags", "source", "earthday", "jobs", "'@CityEN"]
    assert (rows[1][10:12], rows[2][10:12]) == (["note", "note"], ["A", "=1+1"])
    assert Glossary.read(path).get("@cityen") == "@VilleFR"


def test_a_workbook_keeps_its_sheets_and_comments_or_is_left_alone(tmp_path):
    path = tmp_path / "g.xlsx"
    learn_glossary(PAST, "en", "fr", path)
    book = openpyxl.load_workbook(path)
    book.active["B2"].comment = Comment("Approved", "Ana")
    book.create_sheet("Contacts")["A1"] = "Ana"
    book.save(path)
    learn_glossary(WEEK, "en", "fr", path)
    book = openpyxl.load_workbook(path)
    assert (book.active["B2"].comment.text, book["Contacts"]["A1"].value) == ("Approved", "Ana")
    assert book.active["E2"].value == 12
    book["Contacts"].add_chart(BarChart())
    book.save(path)
    before = path.read_bytes()
    with pytest.raises(TagsenseError, match="would be lost"):
        learn_glossary(WEEK, "en", "fr", path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("sheet", ["#water,#eau\n#fire,#feu\n", "Term,Terme\nwater,eau\nfire,feu\n"])
def test_a_term_list_without_language_headings_can_become_the_glossary(tmp_path, sheet):
    path = tmp_path / "g.csv"
    path.write_text(sheet, encoding="utf-8")
    for pairs in (PAST, WEEK):
        learn_glossary(pairs, "en", "fr", path)
    glossary = Glossary.read(path, "fr", "en")
    assert [glossary.get(tag) for tag in ("eau", "feu", "JourDeLaTerre")] == ["water", "fire", "EarthDay"]


def test_an_audit_replaces_only_an_audit_and_lists_the_weeks_slips(cli, tmp_path):
    week, glossary, audit = (tmp_path / name for name in ("week.csv", "g.csv", "audit.csv"))
    pl.DataFrame(WEEK, ["en", "fr"], orient="row").write_csv(week)
    glossary.write_text(RELEASED, encoding="utf-8")
    assert "may be a glossary" in cli("glossary", week, *EN_FR, "--audit", glossary).err
    assert "is a glossary" in cli("glossary", week, *EN_FR, "--deepl", glossary).err
    assert glossary.read_text(encoding="utf-8") == RELEASED
    for _ in range(2):
        assert cli("glossary", week, *EN_FR, "-o", glossary, "--audit", audit).status == 0
    assert pl.read_csv(audit)["finding"].to_list() == ["inconsistent", "lost"]


def test_several_glossaries_all_apply_and_a_typed_entry_wins(tmp_path):
    learned = learn_glossary([*PAST, ("Go! #jobs", "Allez! #emplois")], "en", "fr")
    glossary = Glossary.read(
        [learned, {"#jobs": "#travail"}, {"#jobs": "#boulot", "#air": "#Air"}], "en", "fr"
    )
    assert list(map(glossary.get, ["earthday", "jobs", "air"])) == ["JourDeLaTerre", "travail", "Air"]


def test_handles_links_and_names_are_learned_and_written_for_deepl(tmp_path):
    pairs = [
        (
            f"Ask @CityEN or @ana about the Harbour Festival, {en}: https://example.org/fest https://t.co/a{en}",
            f"{fr} : le Festival du Havre, avec @VilleFR et @ana https://example.org/fete https://t.co/b{en}",
        )
        for en, fr in [("now", "Maintenant"), ("today", "Ce jour"), ("soon", "Bientôt"), ("please", "Merci")]
    ]
    learn_glossary([*pairs, *PAST, ("Go! #once", "Allez! #unefois")], "en", "fr").write_deepl(
        tmp_path / "d.tsv"
    )
    assert sorted((tmp_path / "d.tsv").read_text(encoding="utf-8").splitlines()) == [
        "#EarthDay\t#JourDeLaTerre",
        "@CityEN\t@VilleFR",
        "Harbour Festival\tFestival du Havre",
        "https://example.org/fest\thttps://example.org/fete",
    ]


def test_no_pairs_or_findings_are_written_over_a_glossary(cli, tmp_path):
    glossary, week, out = tmp_path / "g.csv", tmp_path / "week.csv", tmp_path / "out.csv"
    glossary.write_text(RELEASED)
    week.write_text("English,French\nHello there,Bonjour\n")
    feeds = [corpus.EXAMPLES / f"feed.{lang}.csv" for lang in ("en", "fr")]
    for command in (["check", week], ["align", *feeds]):
        assert "is a glossary" in cli(*command, *EN_FR, "-o", glossary).err
        assert [cli(*command, *EN_FR, "-o", out).status for _ in range(2)] == [0, 0]
    assert glossary.read_text() == RELEASED
