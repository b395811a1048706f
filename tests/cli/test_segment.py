import json
import subprocess
import sys

import pytest


def rows(result):
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def test_tags_keep_their_order_and_case(cli):
    assert rows(cli("segment", "#NASAMoonLanding", "2009", "#NASAMoonLanding", "--format", "jsonl")) == [
        {"hashtag": "nasamoonlanding", "words": ["NASA", "Moon", "Landing"]},
        {"hashtag": "2009", "words": ["2009"]},
        {"hashtag": "nasamoonlanding", "words": ["NASA", "Moon", "Landing"]},
    ]


def test_a_file_in_another_language(cli, tmp_path):
    (tmp_path / "tags.txt").write_bytes("#fêtedelété\r\n".encode("utf-8-sig"))
    found = rows(cli("segment", "--input", tmp_path / "tags.txt", "--lang", "fr", "--format", "jsonl"))
    assert found == [{"hashtag": "fêtedelété", "words": ["fête", "de", "l", "été"]}]


def test_the_best_splits(cli):
    first, second = rows(cli("segment", "therapist", "-n", 2, "--format", "jsonl"))
    assert (first["rank"], first["words"], second["rank"]) == (1, ["therapist"], 2)
    assert 1 > first["score"] > second["score"] > 0


def test_every_split_into_a_vocabulary(cli, tmp_path):
    (tmp_path / "words.txt").write_text("hockey\nhoc\nkey\nday\n", encoding="utf-8")
    command = ["segment", "hockeyday", "curling", "--vocabulary", tmp_path / "words.txt", "--format", "jsonl"]
    assert [row["words"] for row in rows(cli(*command))] == [["hockey", "day"], ["hoc", "key", "day"], []]
    assert "more splits than the 1 shown" in cli(*command, "-n", 1).err


def test_an_unlisted_language_is_named(cli):
    result = cli("segment", "BoreDa", "--lang", "cy", "--format", "jsonl")
    assert rows(result)[0]["words"] == ["Bore", "Da"]
    assert "no word list for 'cy'" in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either hashtags or --input"),
        (["a", "--input", "tags.txt"], "either hashtags or --input"),
        (["--input", "missing.txt"], "missing.txt"),
        (["a", "!!!"], "'!!!' is not a hashtag"),
        (["a\udcff"], "not UTF-8"),
        (["a", "--lang", "english"], "not a language code"),
        (["a", "-n", 5000], "from 1 to 1000"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, cause):
    result = cli("segment", *arguments)
    assert (result.status, result.out, len(result.err.splitlines())) == (1, "", 1)
    assert cause in result.err


@pytest.mark.slow
def test_one_tag_does_not_load_numba_once_its_lexicons_are_cached():
    code = (
        "import sys, tagsense.cli.main as m; m.run(['segment', 'nbafinals']); print('numba' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", code], text=True) for _ in range(2)]
    assert runs[1].split()[-1] == "False"


def test_evaluation(cli, tmp_path):
    file = tmp_path / "splits.csv"
    lines = ["Hashtag;Gold", "#nbafinals;NBA Finals", "film_club;film _ club", "the;t he|THE", "the;th e"]
    file.write_text("\n".join(lines), encoding="utf-8")
    (score,) = rows(cli("evaluate", "segmentation", file, "--format", "jsonl"))
    assert (score["hashtags"], score["right"], score["accuracy"]) == (4, 3, 0.75)
    file.write_text("hashtag,gold\na,a\nb,\n", encoding="utf-8")
    assert "row 2 needs" in cli("evaluate", "segmentation", file).err
