"""The exported names are typed and documented, and importing them disturbs nothing."""

import inspect
import re
import subprocess
import sys

import pytest

from tools import python_reference

FUNCTIONS = dict(python_reference.public_functions())

SCRIPT = """
from pathlib import Path

import polars as pl

import tagsense

analysis: tagsense.Analysis = tagsense.analyze(["a loaf #bread"], lang="en", rho=0.1)
card: tagsense.Explanation = analysis.explain("#bread", n=3)
meaning: str | None = card.definition.meaning
verdict: str = analysis.compare("#bread", "#cake").verdict
rows: pl.DataFrame = analysis.filter(since="2026").classify(topics=["food"], always=True)
width: int = analysis.vectors().shape[1]
titles: list[str] = [link.title for link in analysis.linker().link("Obama")]
links: list[tagsense.Annotation] = tagsense.link("Obama")
words: list[str] = tagsense.segment("#NASAMoonLanding")
posts: pl.DataFrame = tagsense.read_posts(Path("posts.csv"), text_column="body")
one: str = tagsense.translate("Hello", "en", "fr").translation
many: pl.DataFrame = tagsense.translate(Path("drafts.csv"), "en", "fr")
findings: pl.DataFrame = tagsense.check("week.xlsx", "en", "fr")
errors: tuple[type[Exception], ...] = (tagsense.TagsenseError, tagsense.UnknownHashtagError)
version: str = tagsense.__version__
"""


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_has_explicit_types_and_a_full_docstring(name):
    signature, docstring = inspect.signature(FUNCTIONS[name]), inspect.getdoc(FUNCTIONS[name]) or ""
    parameters = [each for each in signature.parameters.values() if each.name not in ("self", "cls")]
    assert [each.name for each in parameters if each.kind is each.VAR_KEYWORD] == []
    assert not re.search(
        r"\bAny\b|_empty", str([each.annotation for each in parameters] + [signature.return_annotation])
    )
    assert [each.name for each in parameters if not re.search(rf"^    {each.name}:", docstring, re.M)] == []
    assert "Example:" in docstring


def test_the_python_reference_is_up_to_date():
    written = python_reference.PAGE.read_text(encoding="utf-8")
    assert written == python_reference.page(), "run python tools/python_reference.py"


@pytest.mark.slow
def test_a_users_script_passes_strict_type_checking(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "script.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
def test_importing_changes_no_process_wide_setting():
    code = """
import csv, logging, os, sys
import numpy, polars, numba, scipy.sparse, sklearn  # what these change is theirs
def settings():
    root = logging.root
    return csv.field_size_limit(), dict(os.environ), sys.getrecursionlimit(), root.level, [*root.handlers]
before = settings()
from tagsense import *
assert settings() == before
"""
    subprocess.run([sys.executable, "-c", code], check=True)
