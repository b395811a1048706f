import errno
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tagsense
from tagsense.base import folders
from tagsense.base.errors import TagsenseError
from tagsense.base.folders import open_folder, write_folder
from tagsense.base.outputs import whole_file
from tagsense.cli.main import run

POSTS = "id,text\n1,green tea at noon #tea\n2,more green tea #tea #noon\n"
FEEDS = [("en", "Good night"), ("fr", "Bonne nuit")]


@pytest.fixture
def demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("posts.csv").write_text(POSTS)
    return tagsense.analyze("posts.csv", "demo")


def write_thing(path, value):
    with write_folder(path, "thing") as draft:
        draft.files.write_array("numbers", np.array([value]))


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", [["classify"], ["cluster"], ["related", "tea"], ["info"], ["export", "--what", "posts"]]
)
@pytest.mark.parametrize("now", [POSTS, POSTS + "3,later #tea\n", "text\nall new #tea\n"])
def test_no_command_replaces_the_analysed_posts(cli, demo, command, now):
    Path("posts.csv").write_text(now)
    result = cli(command[0], "demo", *command[1:], "-o", "posts.csv")
    assert (result.status, "is an input" in result.err, Path("posts.csv").read_text()) == (1, True, now)


def test_the_library_knows_the_posts_after_a_move_or_a_new_name(demo, tmp_path):
    moved = tmp_path / "moved"
    moved.mkdir()
    for name in ("demo", "posts.csv"):
        shutil.move(name, moved)
    shutil.copy(moved / "posts.csv", "renamed.csv")
    (moved / "posts.csv").write_text("text\nedited #tea\n")
    for path in (moved / "posts.csv", "renamed.csv"):
        with pytest.raises(TagsenseError, match="is an input"):
            tagsense.Analysis.open(moved / "demo").export(path, "posts")


@pytest.mark.parametrize("name", ["gen-1/posts/000000.parquet", "gen-1/new.csv", "manifest.json"])
def test_nothing_is_written_among_the_stored_files(cli, demo, name):
    assert "part of a folder that tagsense keeps" in cli("classify", "demo", "-o", f"demo/{name}").err
    assert len(tagsense.Analysis.open("demo").graph.posts.take([0, 1])) == 2


def test_beside_them_only_our_own_unchanged_output_is_replaced(cli, demo):
    assert [cli("cluster", "demo", "-o", "demo/out.csv").status for _ in range(2)] == [0, 0]
    for name in ("out.csv", "notes.csv"):
        Path("demo", name).write_text("mine")
        assert "someone else" in cli("cluster", "demo", "-o", f"demo/{name}").err
        assert Path("demo", name).read_text() == "mine"


def test_analyze_drops_stored_posts_only_when_asked(cli, demo):
    assert cli("analyze", "posts.csv", "-o", "demo", "--no-report", "--text-column", "text").status == 0
    demo.add(["a third #tea", "a fourth #tea"])
    refused = cli("analyze", "posts.csv", "-o", "demo")
    assert (refused.status, refused.err.splitlines()[-1]) == (
        1,
        "tagsense: demo holds 2 posts that the new input lacks: to keep them, use add; "
        "to drop them, pass --replace",
    )
    assert len(tagsense.Analysis.open("demo").graph.posts) == 4
    assert cli("analyze", "posts.csv", "-o", "demo", "--replace", "--no-report").status == 0
    assert len(tagsense.Analysis.open("demo").graph.posts) == 2


def test_a_file_that_grew_may_be_analysed_again(demo):
    Path("posts.csv").write_text("id,text\n0,first #tea\n" + POSTS.partition("\n")[2])
    assert len(tagsense.analyze("posts.csv", "demo").graph.posts) == 3


def test_a_users_files_outlast_the_generation_that_they_lie_in(tmp_path):
    write_thing(tmp_path / "a", 1)
    mine = [tmp_path / "a" / name for name in ("gen-1/mine.txt", "gen-2024/mine.txt")]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    write_thing(tmp_path / "a", 2)
    write_thing(tmp_path / "a", 3)
    found = {path.relative_to(tmp_path / "a").as_posix() for path in tmp_path.glob("a/gen-*/*")}
    assert found == {"gen-1/mine.txt", "gen-2024/mine.txt", "gen-2026/numbers.npy"}


@pytest.mark.parametrize(("refusals", "place"), [(2, "a"), (99, ".a.partial")])
def test_a_refused_rename_is_retried_and_never_loses_the_build(tmp_path, monkeypatch, refusals, place):
    left, replace = iter(range(refusals)), Path.replace

    def held_by_a_scanner(source, target):
        if source.is_dir() and next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held_by_a_scanner)
    monkeypatch.setattr(folders, "RENAME_WAITS", (0, 0, 0))
    if place == "a":
        write_thing(tmp_path / "a", 7)
    else:
        with pytest.raises(TagsenseError, match=r"finished and kept.*rename .*\.a\.partial to "):
            write_thing(tmp_path / "a", 7)
    assert open_folder(tmp_path / place, "thing").files.array("numbers").tolist() == [7]


def test_what_a_killed_writer_left_is_cleared_and_a_live_ones_draft_is_not(tmp_path):
    dies = "import os, sys, tagsense.base.outputs as o\nwith o.whole_file(sys.argv[1]): os._exit(9)"
    subprocess.run([sys.executable, "-c", dies, tmp_path / "a.csv"], check=False)
    assert len(list(tmp_path.iterdir())) == 1
    with whole_file(tmp_path / "b.csv") as first, whole_file(tmp_path / "c.csv") as second:
        first.write_text("b")
        second.write_text("c")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"b.csv": "b", "c.csv": "c"}


def test_a_full_disk_is_reported_by_the_users_name(tmp_path):
    expected = r"cannot write .*out\.csv: No space left"
    with pytest.raises(TagsenseError, match=expected), whole_file(tmp_path / "out.csv") as draft:
        raise OSError(errno.ENOSPC, "No space left", str(draft))
    assert not list(tmp_path.iterdir())


def test_a_command_keeps_the_files_that_its_library_call_read(tmp_path, capsys):
    feeds = {tmp_path / f"{lang}.csv": f"date,text\n2026-01-01 10:00,{text}\n" for lang, text in FEEDS}
    for path, content in feeds.items():
        path.write_text(content)
    source, target = map(str, feeds)
    assert run(["align", source, target, "--from", "en", "--to", "fr", "--method", "time", "-o", target]) == 1
    assert "is an input" in capsys.readouterr().err
    assert {path: path.read_text() for path in feeds} == feeds
