import zipfile
from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsense.base.errors import TagsenseError
from tagsense.posts.reader import read_posts
from tagsense.tables.display import table_lines
from tagsense.tables.writing import write_table


def test_csv_cells(capfd):
    row = {
        "text": "=1+1",
        "other": "a;=2",
        "score": -0.5,
        "words": ["Moon", "Landing"],
        "titles": ["New York", "Paris"],
        "links": [{"id": 1}],
        "when": datetime(2027, 1, 2, tzinfo=UTC),
    }
    write_table([pl.DataFrame([row])] * 2, format="csv")
    line = '\'=1+1,"a;=2",-0.5,Moon Landing,"New York; Paris","[{""id"":1}]",2027-01-02T00:00:00Z\n'
    assert capfd.readouterr().out == "text,other,score,words,titles,links,when\n" + line * 2


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(st.text("'=+-@\t\r\n\",; aé\x1b", min_size=1, max_size=6), min_size=1, max_size=5))
def test_csv_reads_back_to_the_same_text(tmp_path, texts):
    write_table(pl.DataFrame({"text": texts}).with_row_index("id"), tmp_path / "a.csv")
    assert read_posts(tmp_path / "a.csv")["text"].to_list() == texts


def test_an_apostrophe_stays_in_a_file_from_elsewhere(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,'@bo rules' she said\n2,@al hi\n", encoding="utf-8")
    assert read_posts(tmp_path / "a.csv")["text"][0] == "'@bo rules' she said"


def test_a_workbook_has_no_formulas_or_links(tmp_path):
    texts = ["=1+1", "{=A1}", "https://example.org", "007", "<r>a</r>"]
    write_table(pl.DataFrame({"text": texts}), tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet
    assert read_posts(tmp_path / "a.xlsx")["text"].to_list() == texts


def test_a_table_spells_out_controls_and_wraps():
    frame = pl.DataFrame({"text": ["[red]\x1b[2J\x9b\n", "桜 one two three four"], "n": [0.5, None]})
    assert list(table_lines([frame])) == [
        "text                        n",
        "----------------------  -----",
        r"[red]\u001b[2J\u009b\n  0.500",
        "桜 one two three four",
    ]
    assert list(table_lines([frame[1:]], 15))[2:] == ["桜 one two", "three four"]


def test_the_name_picks_the_format(tmp_path):
    frame = pl.DataFrame({"a": [1]})
    write_table(frame, tmp_path / "new" / "a.out", "jsonl")
    assert (tmp_path / "new" / "a.out").read_bytes() == b'{"a":1}\n'
    with pytest.raises(TagsenseError, match="cannot tell which format"):
        write_table(frame, tmp_path / "a.out")
    with pytest.raises(TagsenseError, match="32,767 characters"):
        write_table(pl.DataFrame({"a": ["x" * 40_000]}), tmp_path / "a.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_white_space_does_not_hide_a_formula(capfd):
    write_table(pl.DataFrame({"text": [" =1", "\n=1", " a"]}), format="csv")
    assert capfd.readouterr().out == "text\n' =1\n\"'\n=1\"\n a\n"
