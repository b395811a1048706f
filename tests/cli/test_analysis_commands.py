import json
import re
import signal
import subprocess
import sys
import time
from typing import get_args

import pytest
import typer

import tagsense
from tagsense.cli.analysis_options import FeatureName, MeasureName
from tagsense.cli.main import app
from tagsense.meaning.measures.registry import MEASURES
from tagsense.meaning.topics.classify import FEATURES
from tests import corpus
from tests.waiting import wait_until

POSTS = corpus.EXAMPLES / "posts.csv"
TAGSENSE = [sys.executable, "-m", "tagsense"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def test_analyze_prints_what_the_top_tags_mean_and_writes_the_report(cli, tmp_path):
    result = cli("analyze", POSTS, "-o", tmp_path / "demo")
    assert result.status == 0
    assert result.err.splitlines()[1].startswith("991 posts, 229 hashtags")
    assert "tagsense kb install simple" in result.err
    (nba,) = [line for line in result.out.splitlines() if line.startswith("#NBA ")]
    assert "sport" in nba
    assert "#lakers" in nba
    assert (
        (tmp_path / "demo" / "report.html").read_text(encoding="utf-8").lower().startswith("<!doctype html>")
    )


@pytest.mark.parametrize(
    ("arguments", "fields"),
    [
        (["explain", "#NBA"], {"hashtag", "words", "posts", "entities"}),
        (["related", "NBA", "-n", 1], {"hashtag", "score"}),
        (["compare", "nba", "nfl"], {"a", "b", "score", "verdict"}),
        (["compare", "--pairs", corpus.EXAMPLES / "pairs.csv"], {"a", "b", "score", "verdict"}),
        (["cluster", "-k", 3], {"hashtag", "cluster", "name"}),
        (["classify", "--topics", "sport,food"], {"hashtag", "topic", "confidence"}),
        (
            ["classify", "--labels", corpus.EXAMPLES / "labels.csv", "--features", "words"],
            {"hashtag", "topic"},
        ),
        (["suggest", "baking bread"], {"hashtag", "score"}),
        (["info"], {"statistic", "value"}),
    ],
)
def test_the_fields_that_stay(cli, example, arguments, fields):
    result = cli(arguments[0], example.path, *arguments[1:], "--format", "jsonl")
    assert fields <= json.loads(result.out.splitlines()[0]).keys()


@pytest.mark.parametrize("name", ["card.csv", "card.xlsx", "card.parquet"])
def test_a_card_goes_to_any_file(cli, tiny, tmp_path, name):
    from tagsense.tables.reading import read_table

    assert cli("explain", tiny.path, "empty", "-o", tmp_path / name).status == 0
    assert cli("explain", tiny.path, "sky", "-o", tmp_path / name).status == 0
    assert read_table(tmp_path / name)["hashtag"].to_list() == ["sky"]


def test_a_post_cannot_steer_the_terminal(cli):
    analysis = tagsense.analyze(["hello \x1b[2J [bold]there #a"])
    assert "hello \\u001b[2J [bold]there #a" in cli("explain", analysis.path, "a").out


def test_the_command_line_offers_every_measure_and_feature():
    assert (get_args(MeasureName), get_args(FeatureName)) == (tuple(MEASURES), FEATURES)


def test_help_lists_every_command_under_one_job(cli):
    listed = re.findall(r"^  ([a-z]+)  ", cli("--help").out, re.MULTILINE)
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)
    assert listed[:2] == ["serve", "analyze"]


def test_help_imports_nothing_heavy():
    code = "import sys, tagsense.cli.main; print(*{'numpy', 'polars', 'rich', 'httpx'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "posts.csv"), ("", "is empty"), ("text\nno tag here\n", "no hashtag")]
)
def test_bad_posts_get_one_line_and_leave_nothing(cli, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "posts.csv").write_text(content)
    result = cli("analyze", tmp_path / "posts.csv", "-o", tmp_path / "out")
    assert (result.status, len(result.err.splitlines()) - result.err.startswith("Read ")) == (1, 1)
    assert cause in result.err
    assert {path.name for path in tmp_path.iterdir()} <= {"posts.csv"}


def test_a_wrong_folder_is_named(cli, tiny_kb, tmp_path):
    assert "is a tagsense knowledge base, not a tagsense analysis" in cli("related", tiny_kb, "a").err
    assert "does not exist" in cli("related", tmp_path / "nowhere", "a").err


@posix
@pytest.mark.slow
def test_a_disk_that_takes_no_more_leaves_the_old_analysis(tmp_path, example):
    import resource

    tagsense.analyze(["#old post"], tmp_path / "a")
    done = subprocess.run(
        [*TAGSENSE, "analyze", POSTS, "-o", tmp_path / "a", "--replace"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.splitlines()[-1]) == (
        1,
        f"tagsense: cannot write {tmp_path / 'a'}: File too large",
    )
    assert tagsense.Analysis.open(tmp_path / "a").hashtags["hashtag"].to_list() == ["old"]
    assert not (tmp_path / "a" / "gen-2").exists()


@posix
@pytest.mark.slow
def test_ctrl_c_leaves_nothing(tmp_path):
    process = subprocess.Popen(
        [*TAGSENSE, "analyze", "-", "-o", tmp_path / "a"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    )
    wait_until(lambda: process.poll() is not None or any(tmp_path.glob("*/gen-*")))
    time.sleep(0.2)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert process.communicate()[1] == b"tagsense: interrupted\n"
    assert not list(tmp_path.iterdir())


def test_ctrl_c_in_compiled_code_is_one_line(cli, monkeypatch):
    def kernel(*_):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    monkeypatch.setattr(tagsense.Analysis, "open", kernel)
    result = cli("info", "a")
    assert (result.status, result.err) == (130, "tagsense: interrupted\n")


@pytest.mark.parametrize(
    "command",
    [
        ["classify", "-o", "out.csv"],
        ["trends", "-o", "out.csv"],
        ["export", "--what", "nearest", "-o", "out.gexf"],
    ],
)
def test_labels_are_read_in_the_given_encoding(cli, example, tmp_path, command):
    labels, output = tmp_path / "labels.csv", tmp_path / command[-1]
    labels.write_text("hashtag,topic\nbread,pâtisserie\nnba,épreuve\n", encoding="cp1252")
    asked = [command[0], example.path, "--labels", labels, *command[1:-1], output]
    assert "--encoding" in cli(*asked).err
    assert cli(*asked, "--encoding", "cp1252").status == 0
    assert "pâtisserie" in output.read_text(encoding="utf-8")
