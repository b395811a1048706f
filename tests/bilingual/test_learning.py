import json

import polars as pl
import pytest

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.glossary.learning import audit_hashtags, learn_glossary
from tagsense.bilingual.glossary.lookup import Glossary
from tagsense.tables.reading import read_table
from tagsense.tables.writing import write_table

PAIRS = [
    ("Watch the #StanleyCup tonight. #Health #G7", "Regardez la #CoupeStanley ce soir. #G7 #Santé"),
    ("What a game! #StanleyCup", "Quel match de la #CoupeStanley!"),
    ("See the #stanleycup in town.", "Voyez la #CoupeDeStanley en ville."),
    ("Test for #radon in the fall. #Health", "Testez le radon à l’automne. #Santé"),
    (
        "#Alert: help us find the #MissingChildren today.",
        "#Alerte : aidez-nous à trouver les #enfants disparus.",
    ),
    ("Check the recalls. #ToySafety", "Vérifiez les rappels sur la sécurité des jouets."),
    ("Our thoughts are with you. #JapanQuake", "Nos pensées vous accompagnent. #JapanQuake"),
    ("The bridge is open.", "Le pont est ouvert. #Montréal"),
    ("Good morning to all.", "Bonjour à tous."),
]
EN_FR = ("--from", "en", "--to", "fr")


@pytest.fixture
def pairs(tmp_path):
    path = tmp_path / "pairs.csv"
    pl.DataFrame(PAIRS, ["source", "target"], orient="row").write_csv(path)
    return path


def targets(glossary):
    return {entry.source: entry.target for entry in glossary if entry.kind == "hashtag"}


def test_learns_targets_counts_and_what_is_kept_or_dropped():
    glossary = learn_glossary(PAIRS, "en", "fr")
    assert targets(glossary) == {
        "StanleyCup": "CoupeStanley",
        "Health": "Santé",
        "Alert": "Alerte",
        "G7": "G7",
        "JapanQuake": "JapanQuake",
        "radon": None,
        "ToySafety": None,
        "MissingChildren": None,
    }
    cup = glossary.entry("#stanleycup")
    assert (cup.count, cup.posts, cup.alternatives) == (2, 3, (("CoupeDeStanley", 1),))
    assert cup.confidence == pytest.approx(2 / (3 + 1), abs=0.02)
    assert glossary.entry("radon").dropped == 1


def test_habit_beats_position():
    pairs = [
        ("Hello. #jobs", "Bonjour. #emplois"),
        ("Thanks. #jobs", "Merci. #emplois"),
        ("Goodbye. #water #jobs", "Au revoir. #emplois #eau"),
    ]
    assert targets(learn_glossary(pairs, "en", "fr")) == {"jobs": "emplois", "water": "eau"}


def test_audit_gives_the_papers_tables():
    audit = audit_hashtags(PAIRS, "en", "fr")
    assert audit.unaligned.rows() == [
        ("pairs", 9, 3, 33.3),
        ("pairs with hashtags", 8, 3, 37.5),
        ("en hashtags", 11, 2, 18.2),
        ("fr hashtags", 10, 1, 10.0),
    ]
    assert audit.regions.drop("lang").rows() == [
        ("prologue", 1, 100.0, 0.0, 0.0),
        ("inline", 4, 75.0, 0.0, 25.0),
        ("epilogue", 6, 66.7, 16.7, 16.7),
        ("all", 11, 72.7, 9.1, 18.2),
        ("prologue", 1, 100.0, 0.0, 0.0),
        ("inline", 4, 75.0, 25.0, 0.0),
        ("epilogue", 5, 80.0, 0.0, 20.0),
        ("all", 10, 80.0, 10.0, 10.0),
    ]
    assert audit.kinds.rows() == [("good", 3, 50.0), ("nil", 1, 16.7), ("as-is", 1, 16.7), ("part", 1, 16.7)]
    assert audit.findings.select("row", "finding", "hashtag", "became", "usual").rows() == [
        (3, "inconsistent", "stanleycup", "CoupeDeStanley", "CoupeStanley"),
        (4, "lost", "radon", None, None),
        (5, "half-tagged", "missingchildren", "enfants", None),
        (6, "lost", "toysafety", None, None),
        (8, "added", None, "Montréal", None),
    ]


def test_audit_holds_posts_against_a_given_glossary():
    findings = audit_hashtags(PAIRS, "en", "fr", {"StanleyCup": "CoupeDeStanley"}).findings
    assert findings.filter(finding="inconsistent")["row"].to_list() == [1, 2]


@pytest.mark.parametrize("name", ["glossary.csv", "glossary.xlsx"])
@pytest.mark.slow
def test_learning_again_keeps_every_edit(tmp_path, name):
    path = tmp_path / name
    learn_glossary(PAIRS, "en", "fr", path)
    sheet = read_table(path).filter(pl.col("source") != "g7")
    changes = {"health": "#SantéPublique", "alert": None, "toysafety": "Jouets sûrs"}
    sheet = sheet.with_columns(
        target=pl.col("source").replace_strict(changes, default=pl.col("target")),
        notes=pl.when(source="health").then(pl.lit("ask Ana")),
    )
    write_table(
        pl.concat([sheet, pl.DataFrame({"source": ["#Water"], "target": ["#Eau"]})], how="diagonal"), path
    )
    later = [*PAIRS[:6], ("Apply now. #Jobs", "Postulez maintenant. #Emplois")]
    for _ in range(2):
        glossary = learn_glossary(later, "en", "fr", path)
        assert targets(glossary) == targets(Glossary.read(path))
        assert targets(glossary) == {
            "Health": "SantéPublique",
            "Alert": None,
            "ToySafety": "JouetsSûrs",
            "Water": "Eau",
            "StanleyCup": "CoupeStanley",
            "JapanQuake": "JapanQuake",
            "Jobs": "Emplois",
            "radon": None,
            "MissingChildren": None,
        }
    assert glossary.entry("health").alternatives == (("Santé", 2),)
    assert read_table(path).drop_nulls("notes").select("source", "notes").rows() == [("health", "ask Ana")]


@pytest.mark.slow
def test_unedited_rows_follow_new_usage_and_an_edit_outlasts_agreement(tmp_path):
    path = tmp_path / "glossary.csv"
    learn_glossary([("Go! #a #jobs", "Allez! #a #emplois")], "en", "fr", path)
    path.write_bytes(path.read_bytes().replace(b"jobs,emplois", b"jobs,travail"))
    learn_glossary([("Go! #jobs", "Allez! #travail")], "en", "fr", path)
    glossary = learn_glossary(
        [("Go! #jobs", "Allez! #boulot"), ("Go! #a", "Allez! #b")] * 2, "en", "fr", path
    )
    assert targets(glossary) == {"jobs": "travail", "a": "b"}


@pytest.mark.slow
def test_a_term_list_wins_as_input_or_as_the_sheet_to_update(tmp_path, pairs):
    terms = tmp_path / "terms.csv"
    terms.write_text("Français;English\nBien-être;Health\n#Eau;#Water\n", encoding="utf-8")
    for glossary in (learn_glossary([pairs, terms], "en", "fr"), learn_glossary(pairs, "en", "fr", terms)):
        assert [glossary.get(tag) for tag in ("health", "water", "alert")] == ["BienÊtre", "Eau", "Alerte"]


@pytest.mark.parametrize("headings", [["Date", "Français", "English"], ["Week", "Post A", "Post B"]])
@pytest.mark.slow
def test_reads_a_side_by_side_sheet(tmp_path, headings):
    path = tmp_path / "calendar.xlsx"
    write_table(pl.DataFrame([("March 3", fr, en) for en, fr in PAIRS], headings, orient="row"), path)
    assert list(learn_glossary(path, "en", "fr")) == list(learn_glossary(PAIRS, "en", "fr"))


def test_pairs_serve_the_other_direction_too(pairs):
    assert learn_glossary(pairs, "fr", "en").get("#santé") == "Health"


def test_no_file_is_written_over_unless_it_is_this_glossary(tmp_path, pairs):
    other_way, unrelated = tmp_path / "fr-en.csv", tmp_path / "posts.csv"
    learn_glossary(pairs, "fr", "en", other_way)
    unrelated.write_text("id,date,text\n1,2027-01-01,Hello #world\n", encoding="utf-8")
    for path, cause in [(pairs, "is an input"), (other_way, "the other way"), (unrelated, "left as it is")]:
        before = path.read_bytes()
        with pytest.raises(TagsenseError, match=cause):
            learn_glossary(pairs, "en", "fr", path)
        assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([PAIRS[-1]], "has a hashtag"),
        ([], "no pair"),
        ([("Go! " + "#a " * 101, "Allez! #b")], "limit of 100"),
    ],
)
def test_bad_pairs_name_their_cause(given, cause):
    with pytest.raises(TagsenseError, match=cause):
        learn_glossary(given, "en", "fr")


@pytest.mark.slow
def test_command_writes_a_sheet_for_excel_a_report_and_the_audit(cli, tmp_path, pairs):
    sheet, audit = tmp_path / "glossary.csv", tmp_path / "audit.csv"
    result = cli("glossary", pairs, *EN_FR, "-o", sheet, "--audit", audit)
    assert sheet.read_text(encoding="utf-8").startswith("\ufeffsource,target,count,confidence")
    assert "Table 6" not in result.out and "half-tagged" in result.out
    assert "Table 6" in cli("glossary", pairs, *EN_FR, "-o", sheet, "--format", "table").out
    assert read_table(audit).select("finding", "source").row(1) == ("lost", PAIRS[3][0])
    report = cli("glossary", pairs, *EN_FR, "-o", sheet, "--format", "jsonl").out.splitlines()
    assert {"table": "kinds", "kind": "good", "hashtags": 3, "percent": 50.0} in map(json.loads, report)


def test_command_prints_the_glossary_without_a_file(cli, pairs):
    first = json.loads(cli("glossary", pairs, *EN_FR, "--format", "jsonl").out.splitlines()[0])
    assert (first["source"], first["target"], first["count"]) == ("stanleycup", "CoupeStanley", 2)


def test_a_pair_that_was_saved_otherwise_is_not_learned_again(tmp_path):
    for target in ("C'est l'été! #emplois", "C’est l’e\u0301te\u0301! #emplois"):
        glossary = learn_glossary([("It is summer! #jobs", target)], "en", "fr", tmp_path / "glossary.csv")
    assert glossary.entry("jobs").count == 1


def test_a_pair_in_two_files_counts_once():
    aligned = pl.DataFrame({"source_id": ["7"], "source": ["Go! #jobs"], "target": ["Allez! #emplois"]})
    assert learn_glossary([aligned, aligned], "en", "fr").entry("jobs").count == 1


@pytest.mark.slow
def test_a_sheet_may_come_back_in_another_encoding_than_the_pairs(cli, tmp_path, pairs):
    sheet = tmp_path / "glossary.csv"
    sheet.write_text("source;target\nwater;Eau potable\nHealth;Bien-être\n", encoding="cp1252")
    assert "--sheet-encoding" in cli("glossary", pairs, *EN_FR, "-o", sheet).err
    assert cli("glossary", pairs, *EN_FR, "-o", sheet, "--sheet-encoding", "cp1252").status == 0
    assert Glossary.read(sheet).entry("health").alternatives == (("Santé", 2),)
    assert Glossary.read(sheet).get("health") == "BienÊtre"


@pytest.mark.slow
def test_a_new_edition_of_a_term_list_wins_unless_the_sheet_was_edited(tmp_path, pairs):
    terms, sheet = tmp_path / "terms.csv", tmp_path / "glossary.csv"
    terms.write_text("en,fr\nwater,Eau\nfire,Feu\nair,Air\nhealth,?\n", encoding="utf-8")
    learn_glossary([pairs, terms], "en", "fr", sheet)
    sheet.write_bytes(sheet.read_bytes().replace(b"fire,Feu", b"fire,Incendie"))
    terms.write_text("en,fr\nwater,EauPotable\nfire,Flamme\n", encoding="utf-8")
    for given in ([pairs, terms], [pairs, terms], pairs):
        glossary = learn_glossary(given, "en", "fr", sheet)
        found = list(map(glossary.get, ["water", "fire", "air", "health"]))
        assert found == ["EauPotable", "Incendie", "Air", "Santé"]


@pytest.mark.slow
def test_a_sheet_encoding_that_stays_in_the_command_garbles_nothing(tmp_path, pairs):
    sheet = tmp_path / "glossary.csv"
    sheet.write_text("source;target\nHealth;Bien-être\n", encoding="cp1252")
    for _ in range(2):
        assert learn_glossary(pairs, "en", "fr", sheet, sheet_encoding="cp1252").get("health") == "BienÊtre"


@pytest.mark.slow
def test_notes_keep_their_heading_and_need_no_tag(tmp_path, pairs):
    sheet = tmp_path / "glossary.csv"
    sheet.write_text("source,target,QA Notes\njob(s),emploi(s),ok\n,,ask Ana\n", encoding="utf-8")
    for _ in range(2):
        learn_glossary(pairs, "en", "fr", sheet)
        noted = pl.read_csv(sheet).drop_nulls("QA Notes").select("source", "QA Notes")
        assert noted.rows() == [("job(s)", "ok"), (None, "ask Ana")]


def test_of_a_languages_columns_the_one_with_tags_is_read():
    row = {
        "EN post": "Drink water today.",
        "FR post": "Buvez de l’eau.",
        "EN tags": "#water",
        "FR tags": "#eau",
    }
    assert learn_glossary(pl.DataFrame([row]), "en", "fr").get("water") == "eau"
