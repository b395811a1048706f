import json

import openpyxl
import pandas as pd
import polars as pl
import pytest

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.translation.translator import translate

LANGUAGES = ("--from", "en", "--to", "fr")
MODEL = ("--model", "google-t5/t5-small", "--workers", 1)
NEW = ["translation", "translation_tags", "unplaced_tags", "over_limit", "translation_notes", "findings"]


@pytest.fixture
def files(tmp_path):
    sheet, glossary = tmp_path / "plan.csv", tmp_path / "terms.csv"
    sheet.write_text(
        "Spring plan\n\nWeek;Post;DeepL;Notes\n"
        "07;Drink #water today;Buvez de l'eau;ok\n08;;;free\n"
        "09;Watch the #StanleyCup now;Regardez la finale;\n",
        encoding="utf-8",
    )
    glossary.write_text("#water,#eau\n#StanleyCup,#CoupeStanley\n", encoding="utf-8")
    return "--input", sheet, "--glossary", glossary, "--translation-column", "deepl"


def test_a_sheet_comes_back_with_its_own_columns(cli, files, tmp_path):
    result = cli("translate", *LANGUAGES, *files, "-o", tmp_path / "out.xlsx")
    sheet = pl.read_excel(tmp_path / "out.xlsx", infer_schema_length=0, drop_empty_cols=False).fill_null("")
    assert sheet.columns == ["Week", "Post", "DeepL", "Notes", *NEW]
    assert sheet.select("Week", "DeepL", *NEW[:3]).rows() == [
        ("07", "Buvez de l'eau", "Buvez de l'#eau", "#eau (glossary)", ""),
        ("08", "", "", "", ""),
        ("09", "Regardez la finale", "Regardez la finale", "", "#CoupeStanley"),
    ]
    assert "1 with unplaced_tags" in result.err


def test_a_sheet_lists_tags_as_they_are_spelled(cli, files):
    files[1].write_text("Post,DeepL\nGo #StanleyCup go,Allez la coupe Stanley\n", encoding="utf-8")
    assert "#CoupeStanley (glossary)" in cli("translate", *LANGUAGES, *files, "--format", "csv").out


def test_json_lines_always_have_id_and_text(cli, files):
    row = json.loads(cli("translate", *LANGUAGES, *files, "--format", "jsonl").out.splitlines()[0])
    assert (row["id"], row["text"], row["Week"]) == ("1", "Drink #water today", "07")
    assert row["translation_tags"] == [
        {"hashtag": "eau", "spelling": "eau", "source": "water", "origin": "glossary"}
    ]


@pytest.mark.slow
def test_one_text(cli):
    cli("translate", "Hello", *LANGUAGES, *MODEL)  # the first use also reports the download
    result = cli("translate", "Good night #G7\nGood night 🎉", *LANGUAGES, *MODEL)
    assert (result.out, result.err) == ("Bonne nuit #G7\nBonne nuit 🎉\n", "#G7 (kept)\n")


@pytest.mark.slow
def test_one_text_that_is_too_long(cli):
    result = cli("translate", "Good night. " * 24, *LANGUAGES, *MODEL)
    assert result.out == "Bonne nuit. " * 24 + "\n"
    assert "Too long for X: 288 of 280" in result.err


def test_mistakes(cli, files):
    for arguments, message in [
        ((), "either one post"),
        ((files[1],), "write --input"),
        ((*files[:-1], "French"), "the table has Week, DeepL, Notes"),
        ((*files, *MODEL), "takes the place of --model"),
        ((*files, "-o", files[1]), "is an input"),
        (("Hello", "--model", "./absent/folder"), "no model folder"),
    ]:
        result = cli("translate", *LANGUAGES, *arguments)
        assert result.status == 1
        assert message in result.err.splitlines()[-1]


def test_the_library_takes_a_text_a_list_or_a_file(phrasebook, tmp_path):
    (tmp_path / "posts.txt").write_text("Thanks\nDrink #water\n", encoding="utf-8")
    assert translate("Drink #water", "en", "fr", model=phrasebook).translation == "Buvez #eau"
    for posts in (["Thanks", "Drink #water"], tmp_path / "posts.txt"):
        frame = translate(posts, "en", "fr", model=phrasebook)
        assert frame.select("id", "translation").rows() == [("1", "Merci"), ("2", "Buvez #eau")]
    assert translate("Node.js", "en", "fr", model=phrasebook).translation == "Node.js"
    assert translate(["a.csv"], "en", "fr", model=phrasebook)["translation"].to_list() == ["a.csv"]
    assert translate([], "en", "fr", model=phrasebook).height == 0


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame])
def test_a_frames_own_column_is_never_overwritten(kind):
    frame = kind({"text": ["Some #water now"], "translation": ["De l'eau"]})
    result = translate(frame, "en", "fr", translation_column="translation", glossary={"water": "eau"})
    assert result.select("original_translation", "translation").rows() == [("De l'eau", "De l'#eau")]


def test_the_empty_cells_of_the_other_language_are_filled(phrasebook, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Week 12"], [], ["Day", "English", "French"], [1, "Drink #water"], [2, "Thanks", "Bravo"]):
        book.active.append(row)
    book.create_sheet("Notes")["A1"] = "=1+1"
    book.save(tmp_path / "week.xlsx")
    rows = translate(tmp_path / "week.xlsx", "en", "fr", model=phrasebook, output=tmp_path / "out.xlsx")
    assert rows["French"].to_list() == ["Buvez #eau", "Bravo"]
    assert "Thanks" not in phrasebook.seen
    saved = openpyxl.load_workbook(tmp_path / "out.xlsx")
    cells = [saved.active[cell].value for cell in ("A1", "A4", "C4", "C5", "D3")]
    assert (cells, saved["Notes"]["A1"].value) == (
        ["Week 12", 1, "Buvez #eau", "Bravo", "translation"],
        "=1+1",
    )
    assert saved.active["C4"].alignment.wrap_text and saved.active.column_dimensions["C"].width == 50


def test_an_output_never_replaces_the_glossary(phrasebook, files):
    with pytest.raises(TagsenseError, match="is an input"):
        translate(["Thanks"], "en", "fr", model=phrasebook, glossary=files[3], output=files[3])
