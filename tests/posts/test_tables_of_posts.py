import bz2
import gzip
import io
import json
import lzma
import sys
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from tagsense.base.errors import TagsenseError
from tagsense.posts.reader import PostReader, read_posts
from tagsense.tables import unpacking
from tagsense.tables.batches import CUT_SHORT, UNREADABLE

NOON = datetime(2027, 1, 13, 12, tzinfo=UTC)
ROWS = [("1506753936694583299", NOON, "zoë", 'a, "b" #c'), ("2", None, None, "d\ne")]
COLUMNS = "id created_at author text"
FRAME = pl.DataFrame(ROWS, COLUMNS.split(), orient="row")
CSV = 'id,date,author,text\n1506753936694583299,2027-01-13 12:00,zoë,"a, ""b"" #c"\n2,,,"d\ne"\n'
RECORDS = [{"id": 1506753936694583299, "date": "2027-01-13T12:00Z", "author": "zoë", "text": ROWS[0][3]}]
RECORDS.append({"id": 2, "text": "d\ne"})
PACKERS = [gzip.compress, bz2.compress, lzma.compress, unpacking.zstd.compress]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("no-ending", CSV.rstrip()),
        ("a.txt", "\ufeff" + CSV),
        ("a.csv", "Posts\n\nExported on 1 May, by me\n" + CSV.replace("\n2", "\n\n,,,\n2")),
        ("a.csv", CSV.replace("\n2", "\nid,date,author,text\n2") + "Total,,,\n"),
        ("a.csv", CSV.replace("id,date,author,text", " Tweet ID ,Created At,Screen-Name,FULL_TEXT")),
        ("a.csv", "sep=;\r\n" + CSV.replace(",", ";").replace("a;", "a,").replace('"\n', '"\r\n')),
        ("a.csv", CSV.replace("text\n", "text\r").replace('"\n', '"\r')),
        ("a.csv", CSV.replace(",", ", ").replace("a,  ", "a, ")),
        ("a.tsv", CSV.replace(",", "\t").replace("a\t", "a,")),
        ("a.jsonl", RECORDS),
        ("a.txt", RECORDS),
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps({"message": "ok", "posts": RECORDS}, indent=1)),
        ("a.json", "".join(json.dumps(record, indent=1) for record in RECORDS)),
        *(
            ("a.json", pd.DataFrame(RECORDS).to_json(orient=orient))
            for orient in ("columns", "split", "index")
        ),
        *(("a.csv.packed", pack(CSV[:30].encode()) + pack(CSV[30:].encode())) for pack in PACKERS),
    ],
    ids=lambda value: value if len(value) < 15 and isinstance(value, str) else "",
)
def test_the_same_table_however_it_is_saved(read, name, content):
    assert read(name, content, COLUMNS) == ROWS


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
def test_the_result_does_not_depend_on_the_size_of_blocks(read, monkeypatch, name):
    monkeypatch.setattr(unpacking, "CHUNK_BYTES", 200)
    content = {"a.csv": CSV + CSV[20:] * 19, "a.jsonl": RECORDS * 20, "a.json": json.dumps(RECORDS * 20)}
    assert read(name, content[name], COLUMNS) == ROWS * 20


def test_frames_and_parquet(tmp_path):
    FRAME.write_parquet(tmp_path / "a[1].parquet")
    pandas = pd.DataFrame(FRAME.to_dict(as_series=False)).set_index("id")
    for source in (FRAME, FRAME.lazy(), pandas, tmp_path / "a[1].parquet", FRAME.to_dicts()):
        assert read_posts(source).select(COLUMNS.split()).rows() == ROWS


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "About these posts")
        sheet = book.add_worksheet("Data")
        sheet.write(0, 0, "My posts")
        sheet.write_row(2, 1, ["ID", "Date", "Text"])
        sheet.write_row(3, 1, [12, None, "a #b"])
        sheet.write_datetime(3, 2, NOON.replace(tzinfo=None), book.add_format({"num_format": "d/m/yy h:mm"}))
    assert read_posts(tmp_path / "a.xlsx").select("id", "created_at", "text").rows() == [("12", NOON, "a #b")]


def test_every_text_of_a_list_is_a_post():
    posts = read_posts(["a #b", "", None, "see notes.txt"])
    assert posts.select("id", "text").rows() == [("1", "a #b"), ("2", ""), ("3", ""), ("4", "see notes.txt")]
    assert read_posts([]).is_empty()


def test_plain_text_is_never_split_into_cells(read):
    lines = ["text", '"Hi", she said, #a', "[1] b, c, d", "{x} e"]
    assert read("a.txt", "\r\n\r\n".join(lines)) == lines


def test_folders_paths_and_standard_input(save, tmp_path, monkeypatch):
    paths = [save("in/a.txt", "a"), save("in/more/b.csv.gz", gzip.compress(b"text\nb"))]
    save("in/README.txt", "about")
    save("in/.hidden.txt", "no")
    save("in/photo.png", b"\x89PNG")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"text\na\nb\n"))))
    for source in (tmp_path / "in", paths, list(map(str, paths)), "-", str(tmp_path / "in/**/[ab].*")):
        assert read_posts(source)["text"].to_list() == ["a", "b"]


def test_inputs_are_fingerprinted(save):
    reader = PostReader(save("a.txt", "abc"))
    list(reader)
    assert (reader.inputs[0].bytes, reader.inputs[0].fingerprint[:8]) == (3, "ba7816bf")


def test_own_columns(save):
    reader = PostReader(save("a.csv", "Note,Tweet\n x ,a &amp; b\n"), own_columns=True)
    assert next(iter(reader))["row"].to_list() == [{"Note": " x ", "Tweet": "a &amp; b"}]
    assert reader.text_column == "Tweet"


def test_quotes_that_belong_to_the_text(read):
    content = 'id\ttext\n1\t"Hi" she said\n2\ta 5" nail\n3\t"never closed\n4\tlast\n'
    assert read("a.tsv", content) == ['"Hi" she said', 'a 5" nail', '"never closed', "last"]


def test_loose_json_is_kept(read):
    content = '{"text": "a \\ude00", "x": NaN}\n{"text": "b\tc"},\n"d"\n{"text": "e \\ud83d"}'
    assert read("a.jsonl", content) == ["a \ufffd", "b\tc", "d", "e \ufffd"]


def test_words_for_nothing_are_null(read):
    content = "text,date,lang,retweet_id\na,NA,und,NA\nb,,FR-ca,12.0\n"
    assert read("a.csv", content, "created_at lang repost_of") == [(None, None, None), (None, "fr", "12")]


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.jsonl", '{"text": "a"}\n\n{"text": \n{"text": "b"}\n{"te\n', 3),
        ("a.json", '[\n{"text": "a"},\n\n{"text": },\n{"text": "b"}, 5]', 4),
        ("a.csv", 'title\nid,text\n1,"a"\n2,x,y\n3,b\nstray\n', 4),
    ],
)
def test_unreadable_lines_are_counted_and_placed(save, caplog, name, content, line):
    path = save(name, content)
    assert read_posts(path)["text"].to_list() == ["a", "b"]
    assert caplog.messages == [f"{UNREADABLE}: 2 (the first: {path}, line {line})"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv is empty"),
        ("a.csv", "id,text\n", "found no post with text in"),
        ("a.csv", "id,words\n1,a\n", "`text_column=` among id, words"),
        ("a.csv", "body,message\na,b\n", "could be in body or message: choose with `text_column=`"),
        ("a.csv", "text,Text\na,b\n", "could be in text or Text"),
        ("a.json", '{"en": [{"text": "a"}], "fr": [{"text": "b"}]}', r"en\[\] or fr\[\]"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,"cut', "line 4: a quote is never closed"),
        ("a.json", '[{"text": "a"}, {"te', "a.json is cut short"),
        ("a.csv", "text\na\nкофе".encode("cp1251"), "line 3, is not UTF-8.*encoding="),
        ("a.txt", "a\nкофе".encode("cp1251"), "line 2, is not UTF-8.*encoding="),
        ("a.json", '[{"text": "кофе"}]'.encode("cp1251"), "encoding="),
        ("a.csv", "text\na".encode("utf-16-le"), "encoding="),
        ("a.jsonl", '{"text": }', "no post.*could not be read"),
        ("a.parquet", b"PAR1 and no more", "cut short"),
        ("a.zip", b"PK\x03\x04 and no more", "cut short"),
        *(("a.gz", pack(CSV.encode())[:-5], "a.gz is cut short") for pack in PACKERS),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_refusals_name_the_cause(read, name, content, message):
    with pytest.raises(TagsenseError, match=message):
        read(name, content)


def test_options_settle_what_is_unclear(read):
    content = "N°;Mots;Body;Qui;Quand\n5;café;x;zoë;01/02/2027\n".encode("cp1252")
    options = {"id_column": "n°", "author_column": "qui", "date_column": "quand", "date_format": "dmy"}
    assert read("a.csv", content, COLUMNS, text_column="mots", encoding="cp1252", **options) == [
        ("5", datetime(2027, 2, 1, tzinfo=UTC), "zoë", "café")
    ]
    assert read("a.json", '{"en": [{"text": "a"}], "fr": [{"text": "b"}]}', text_column="fr[].text") == ["b"]
    with pytest.raises(TagsenseError, match="no column named who: choose with `author_column=`"):
        read("a.csv", CSV, author_column="who")


def test_own_columns_keep_rows_without_text(save):
    reader = PostReader(save("a.jsonl", [{"Post": "a", "Week": 1}, {"Notes": ["free"]}]), own_columns=True)
    assert next(iter(reader))["row"].struct.unnest().rows() == [("a", "1", None), (None, None, '["free"]')]


@pytest.mark.parametrize(
    ("name", "whole"),
    [("a.jsonl", '{"text": "a"}\n\n{"text": "go #climate"}'), ("a.csv", "id,text,n\n1,a,5\n2,go #climate,6")],
)
def test_a_file_that_ends_inside_a_row_is_named_as_cut(save, caplog, name, whole):
    assert read_posts(save(name, whole)).height == 2
    assert not caplog.messages
    path = save(name, whole[:-5])
    assert read_posts(path)["text"][0] == "a"
    assert f"{CUT_SHORT}: 1 (the first: {path}, line 3)" in caplog.messages


def test_a_byte_order_mark_outranks_the_named_encoding(read):
    assert read("a.csv", "text\nété".encode("utf-8-sig"), encoding="cp1252") == ["été"]


def test_a_post_that_starts_like_a_header_is_a_post(read):
    lines = ["Date, time and place: #fair", "hello, #world", "Tweet, tweet"]
    assert read("a.txt", "\n".join(lines[:2])) == lines[:2]
    assert read("a.txt", "\n".join(lines[1:])) == lines[1:]


def test_the_stump_of_a_tag_in_a_cut_repost_is_no_tag():
    texts = [
        "RT @a: #go #clim…",
        "at the lake #sunset…",
        "RT @a: #go …",
        "RT @a: #go http://t.co/a…",
        "RT @a: ……",
    ]
    assert read_posts(texts)["hashtags"].to_list() == [["go"], ["sunset"], ["go"], ["go"], []]


def test_a_dictionary_is_columns_or_a_record_and_a_text_may_hold_half_an_emoji():
    for source in ({"text": ["a #b"]}, {"id": 1, "text": "a #b"}, ["a #b\ud83d"]):
        assert read_posts(source)["hashtags"].to_list() == [["b"]]
    with pytest.raises(TagsenseError, match="not int"):
        read_posts(5)
