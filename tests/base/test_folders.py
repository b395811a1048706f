import json
import pickle

import numpy as np
import polars as pl
import pytest

from tagsense.base.cache import cached_arrays
from tagsense.base.errors import TagsenseError
from tagsense.base.folders import open_folder, write_folder


def write(path, value, **options):
    with write_folder(path, "thing", **options) as draft:
        draft.files.write_array("numbers", np.array([value]))
        draft.about["value"] = value


def test_everything_comes_back(tmp_path):
    with write_folder(tmp_path / "a", "thing") as draft:
        (draft.files / "sub").write_strings("names", pl.Series(["é", "", "b"]))
        draft.files.write_table("rows", pl.DataFrame({"x": [1]}))
        draft.files.write_array("nothing", np.zeros((0, 3)))
    files = pickle.loads(pickle.dumps(open_folder(tmp_path / "a", "thing").files))
    assert (files / "sub").strings("names").take([2, 0, 1]).to_list() == ["b", "é", ""]
    assert files.table("rows").rows() == [(1,)]
    assert files.array("nothing").shape == (0, 3)
    assert [entry.name for entry in tmp_path.iterdir()] == ["a"]


@pytest.mark.parametrize("before", [None, 1])
def test_an_interrupted_writer_changes_nothing(tmp_path, before):
    if before:
        write(tmp_path / "a", before)
    listing = {path for path in tmp_path.rglob("*") if path.name != ".lock"}
    with pytest.raises(KeyboardInterrupt), write_folder(tmp_path / "a", "thing") as draft:
        draft.files.write_array("numbers", np.array([2]))
        raise KeyboardInterrupt
    assert {path for path in tmp_path.rglob("*") if path.name != ".lock"} == listing


def test_a_reader_keeps_what_it_opened(tmp_path):
    write(tmp_path / "a", 1)
    reader = open_folder(tmp_path / "a", "thing")
    write(tmp_path / "a", 2, extend=True)
    write(tmp_path / "a", 3)
    assert reader.files.array("numbers").tolist() == [1]
    assert open_folder(tmp_path / "a", "thing").about == {"value": 3}


def test_replacing_spares_the_users_own_files(tmp_path):
    write(tmp_path / "a", 1)
    mine = [tmp_path / "a" / "notes.txt", tmp_path / "a" / "gen-z" / "tags.txt"]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    write(tmp_path / "a", 2)
    assert [path.read_text() for path in mine] == ["mine", "mine"]


@pytest.mark.parametrize("name", ["thesis.txt", "manifest.json"])
def test_another_folder_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(TagsenseError, match="exists and is not a tagsense thing"):
        write(tmp_path, 1)
    assert [entry.name for entry in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda file: file.unlink(), r"numbers\.npy is missing: mend it"),
        (lambda file: file.write_bytes(b"cut"), r"numbers\.npy is damaged.*mend it"),
        (lambda file: file.write_bytes(bytes(file.stat().st_size)), r"numbers\.npy is damaged.*mend it"),
        (lambda file: (file.parents[1] / "manifest.json").write_text("{"), r"manifest\.json is damaged"),
        (lambda file: (file.parents[1] / "manifest.json").unlink(), r"manifest\.json is missing"),
    ],
)
def test_damage_is_named_and_writing_again_mends_it(tmp_path, harm, message):
    write(tmp_path / "a", 1)
    harm(tmp_path / "a" / "gen-1" / "numbers.npy")
    with pytest.raises(TagsenseError, match=message):
        open_folder(tmp_path / "a", "thing", "mend it").files.array("numbers")
    write(tmp_path / "a", 2)
    assert open_folder(tmp_path / "a", "thing").files.array("numbers").tolist() == [2]


def test_a_newer_format_is_named_and_not_overwritten(tmp_path):
    write(tmp_path / "a", 1)
    manifest = tmp_path / "a" / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(TagsenseError, match="newer tagsense"):
        write(tmp_path / "a", 2, extend=True)


def test_cached_arrays_are_computed_once_and_again_when_damaged(tmp_path):
    values = iter([1, 2])

    def get():
        return cached_arrays("x", lambda: {"a": np.array([next(values)])}, tmp_path)["a"].tolist()

    assert get() == get() == [1]
    next(tmp_path.glob("x/*/a.npy")).write_bytes(b"")
    assert get() == get() == [2]


def test_other_code_computes_its_arrays_afresh(tmp_path, monkeypatch):
    cached_arrays("x", lambda: {"a": np.array([1])}, tmp_path)
    monkeypatch.setattr("tagsense.base.cache.source_hash", lambda: "0123abcd")
    assert cached_arrays("x", lambda: {"a": np.array([2])}, tmp_path)["a"].tolist() == [2]
    assert [path.name for path in (tmp_path / "x").iterdir()] == ["0123abcd"]
