import csv
import io
import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsense.base.errors import TagsenseError
from tagsense.tables.batches import PLACE, Skipped
from tagsense.tables.blocks import Block, line_blocks
from tagsense.tables.delimited import delimited_batches, find_dialect
from tagsense.tables.nested import document_batches, line_batches
from tagsense.tables.reading import read_grid, read_lines, read_table


@pytest.fixture
def save(tmp_path):
    def write(content, name="a.csv"):
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return write


def test_columns_are_found_and_cells_trimmed(save):
    path = save("My labels\n\n Topic ;HASHTAG;Note\n sport ;#nba;\n;;\nfood;007\n")
    assert read_table(path, ["hashtag", "topic"]).to_dicts() == [
        {"topic": "sport", "hashtag": "#nba", "note": None},
        {"topic": "food", "hashtag": "007", "note": None},
    ]
    assert read_table(pl.DataFrame({"A": [1.0, None]}), ["a"])["a"].to_list() == ["1", None]
    assert read_table(save("a,b\n"), ["a", "b"]).shape == (0, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,c\n1,2\n", "no column named b: it needs a header with a, b, and has a, c"),
        ("a,b,A\n1,2,3\n", "two columns named a"),
        ("a,b\n1,2\n1,2,3\n", "line 3: the row is broken"),
        ("\n", "is empty"),
    ],
)
def test_refusals(save, content, message):
    with pytest.raises(TagsenseError, match=message):
        read_table(save(content), ["a", "b"])


def test_a_grid_keeps_its_first_row(save):
    assert read_grid(save("Terms\n#Cup;#Coupe\n#a;#b\n")) == [("#Cup", "#Coupe"), ("#a", "#b")]


def test_lists_of_tags(save):
    assert read_lines(save("\ufeffhashtag\r\n\r\n #b \r\n#b", "a.txt")) == ["hashtag", "#b", "#b"]
    assert read_lines(save("topic,Hashtag\nx,#a\n")) == ["#a"]
    assert read_lines(save("#a\n#b\n")) == ["#a", "#b"]


def chunked(text, size):
    data = text.encode()
    return [data[start : start + size] for start in range(0, len(data), size)]


AWKWARD = st.text('aé ,;"\\\n[]{}', max_size=8)


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(st.tuples(AWKWARD, AWKWARD), max_size=6), st.integers(12, 60), st.sampled_from(",;\t"))
def test_csv_agrees_with_the_standard_library(cells, size, separator):
    rows = [(str(number), *row) for number, row in enumerate(cells)]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("n", "a", "b"), *rows])
    layout = find_dialect(file.getvalue().encode(), {"n", "a", "b"})
    batches = delimited_batches(line_blocks(chunked(file.getvalue(), size), ""), layout, (), Skipped())
    assert pl.concat(batch.table("nab")[:, 1:] for batch in batches).fill_null("").rows() == rows


VALUES = st.recursive(
    AWKWARD | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(st.dictionaries(AWKWARD, VALUES, max_size=3), max_size=4), st.integers(15, 90), st.booleans())
def test_documents_are_cut_into_their_records(records, size, in_array):
    values = [records, records] if in_array else records * 2
    text = "".join(json.dumps(value, indent=1, ensure_ascii=False) for value in values)
    batches = list(document_batches(chunked(text, size), "", (), Skipped()))
    spans = [(batch.block.data, batch.nodes[batch.table([])[PLACE], :2]) for batch in batches]
    assert [json.loads(data[start:end]) for data, rows in spans for start, end in rows] == records * 2


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(st.text(st.characters(exclude_characters="\0", codec="utf-8")), min_size=1), st.booleans())
def test_json_strings_agree_with_the_standard_library(texts, escaped):
    lines = "".join(json.dumps({"a": {"b": text}}, ensure_ascii=escaped) + "\n" for text in texts)
    (batch,) = line_batches([Block("", 1, lines.encode())], (), Skipped(), "row")
    assert batch.table(["a.b"])["a.b"].to_list() == texts


@pytest.mark.slow
@settings(max_examples=100)
@given(st.text('{}[]":,\\u1 \nna', max_size=30))
def test_a_broken_line_never_takes_its_neighbours_with_it(noise):
    lines = f'{{"z": "x"}}\n{noise}\n{{"z": "y"}}\n'
    (batch,) = line_batches([Block("", 1, lines.encode())], (), Skipped(), "row")
    assert batch.table([*batch.names, "z"])["z"].drop_nulls().to_list() == ["x", "y"]
