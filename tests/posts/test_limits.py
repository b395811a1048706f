import gzip
import io
import json
import zipfile

import polars as pl
import pytest
import xlsxwriter

from tagsense.base.errors import TagsenseError
from tagsense.tables import limits, unpacking


def test_a_post_may_reach_the_limit(read):
    assert len(read("a.txt", "é" * limits.POST_CHARACTERS)[0]) == limits.POST_CHARACTERS
    with pytest.raises(TagsenseError, match="line 4: the post is longer than the limit of 200,000"):
        read("a.csv", f'id,text\n1,"a\nb"\n2,{"a" * (limits.POST_CHARACTERS + 1)}\n')


@pytest.mark.parametrize("template", ['{"text": "[[[", "x": %s}\n', '[\n{"text": "[[[", "x": %s}]'])
def test_nesting(read, template):
    assert read("a.json", template % ("[" * 198 + "]" * 198)) == ["[[["]
    with pytest.raises(TagsenseError, match="nested deeper than the limit of 200"):
        read("a.json", template % ("[" * 100_000 + "]" * 100_000))


@pytest.fixture
def small_lines(monkeypatch):
    monkeypatch.setattr(unpacking, "CHUNK_BYTES", 500)
    monkeypatch.setattr(limits, "LINE_BYTES", 2000)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "a\n" + "b" * 3000),
        ("a.csv", 'id,text\n1,"' + "b\n" * 2000),
        ("a.json", '[\n{"text": "' + "b" * 3000 + '"}]'),
    ],
    ids=["line", "cell", "record"],
)
def test_long_lines(read, small_lines, name, content):
    with pytest.raises(TagsenseError, match=r"line [12]: .* is longer than the limit"):
        read(name, content)


@pytest.mark.parametrize("indent", [None, 1])
def test_an_envelope_may_be_larger_than_a_line(read, small_lines, indent):
    texts = [f"post {number}" for number in range(500)]
    document = {"context": ["x"], "items": [{"text": text, "to": []} for text in texts], "next": None}
    content = json.dumps(document, indent=indent)
    assert read("a.json", content) == texts
    with pytest.raises(TagsenseError, match="cut short"):
        read("a.json", content[:-400])


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_bombs(read, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    part = b"a\n" * 300_000
    assert len(read("a.txt.gz", gzip.compress(part))) == 300_000
    for bomb in (
        gzip.compress(part * 2),
        zipped({"a.txt": part, "b.txt": part}),
        zipped({"a.txt.gz": gzip.compress(part), "b.txt.gz": gzip.compress(part)}),
        zipped({"xl/workbook.xml": part * 2}),
    ):
        with pytest.raises(TagsenseError, match="unpacks to over 200 times its size"):
            read("bomb", bomb)


def test_one_far_cell_cannot_fill_the_memory(read):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "far")
    with pytest.raises(TagsenseError, match="limit of 30,000,000 cells"):
        read("a.xlsx", buffer.getvalue())


def test_one_text_repeated_by_reference_counts_in_full(read, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    posts = pl.DataFrame({"text": ["a" * 30_000] * 200})
    for write in (posts.write_parquet, posts.write_excel):
        write(buffer := io.BytesIO())
        with pytest.raises(TagsenseError, match="unpacks to over"):
            read("bomb", buffer.getvalue())


@pytest.mark.slow
def test_columns(read):
    assert read("a.csv", "text" + ",x" * 1999 + "\na\n") == ["a"]
    with pytest.raises(TagsenseError, match="limit of 2,000 columns"):
        read("a.csv", "text" + ",x" * 2000 + "\na\n")
