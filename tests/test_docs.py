"""The manual runs, and covers every command and name."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from importlib import import_module
from pathlib import Path

import pytest
import typer

import tagsense
from tagsense.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def commands(group=None, prefix=""):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name
)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in BLOCK.findall(text_of(page)):
        if language == "python":
            exec(code, names)
            continue
        for line in filter(None, code.replace("\\\n", "").splitlines()):
            assert not re.search(r"\s#\w", re.sub(r"'[^']*'|\"[^\"]*\"", "", line)), (
                f"unquoted hashtag: {line}"
            )
            words = shlex.split(line, comments=True)
            if words[0] == "tagsense" and not {"|", ">", "<"} & set(words):
                result = cli(*words[1:])
                assert result.status == 0, f"{line}: {result.err}"
            else:
                subprocess.run(line, shell=True, check=True, env=with_scripts_on_path())


def with_scripts_on_path():
    return os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(target))
            assert anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings]


def test_every_command_has_an_example_and_is_in_the_reference():
    reference = text_of(ROOT / "docs" / "reference.md")
    for name, command in commands():
        assert f"tagsense {name}" in command.help, name
        assert f"`{name}" in reference, name


def test_every_exported_name_exists_and_is_in_the_reference():
    reference = text_of(ROOT / "docs" / "reference.md")
    for name in tagsense.__all__:
        assert getattr(tagsense, name).__name__ == name
        assert f"`{name}" in reference, name


def test_the_papers_page_names_real_functions():
    named = re.findall(r"`([a-z_.]+):(\w+)`", text_of(ROOT / "docs" / "papers.md"))
    assert len(named) > 30
    assert [name for module, name in named if not hasattr(import_module(f"tagsense.{module}"), name)] == []
