import json

import pytest

from tagsense.base.folders import write_folder
from tagsense.posts.reader import read_posts


def test_json_lines(cli, save):
    result = cli(
        "posts", save("a.csv", "ID,Date,Text\n007,2027-01-02,Go #NBA\n1,2,3,4\n"), "--format", "jsonl"
    )
    assert json.loads(result.out) == {
        "id": "007",
        "created_at": "2027-01-02T00:00:00Z",
        "author": None,
        "text": "Go #NBA",
        "lang": None,
        "repost_of": None,
        "reply_to": None,
        "hashtags": ["nba"],
        "url": None,
        "public": True,
        "site": "x",
    }
    assert result.status == 0
    assert "line 3" in result.err


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json", "xlsx", "parquet"])
def test_what_it_writes_reads_back(cli, save, tmp_path, suffix):
    texts = ["=1+1 #a #b", "@bo &amp;amp; al", "'=x", ' "two"\nlines\x1b ']
    source = save("a.jsonl", [{"text": text, "date": "2027-01-02 03:04:05.678"} for text in texts])
    assert cli("posts", source, "-o", tmp_path / f"b.{suffix}").status == 0
    assert read_posts(tmp_path / f"b.{suffix}").equals(read_posts(source))


@pytest.mark.parametrize("given", ["in/a.csv", "in", "in/../in/a.csv"])
def test_an_input_is_never_overwritten(cli, save, tmp_path, given):
    path = save("in/a.csv", "text,likes\na,5\n")
    result = cli("posts", tmp_path / given, "-o", path)
    assert (result.status, path.read_text()) == (1, "text,likes\na,5\n")
    assert "is an input" in result.err


def test_a_failure_leaves_the_old_output(cli, save, tmp_path):
    output = save("out/b.csv", "old")
    result = cli("posts", save("a.txt", "a"), save("cut.json", '[{"text": "b"}, {'), "-o", output)
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["old"]


def test_a_stored_folder_is_never_overwritten(cli, save, tmp_path):
    with write_folder(tmp_path / "kept", "analysis"):
        pass
    assert "part of a folder" in cli("posts", save("a.txt", "a"), "-o", tmp_path / "kept/manifest.json").err
    assert cli("posts", tmp_path / "a.txt", "-o", tmp_path / "kept/mine.json").status == 0
