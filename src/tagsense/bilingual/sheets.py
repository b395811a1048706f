"""Which columns of a team's sheet hold which language."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.wording import plain
from tagsense.tables.reading import read_grid, read_table
from tagsense.text.frequencies import checked_language

Sheet = str | Path | pl.DataFrame | Any  # Any: a pandas frame

# What people write above a column, without accents. Other languages are told by their words.
_LANGUAGE_NAMES = {
    "ar": "arabic arabe",
    "cy": "welsh cymraeg",
    "de": "german deutsch allemand",
    "en": "english eng anglais ingles englisch engels saesneg",
    "es": "spanish espanol espagnol castellano",
    "fr": "french fra francais frances franzosisch frans",
    "it": "italian italiano italien",
    "ja": "japanese japonais",
    "nl": "dutch nederlands neerlandais",
    "pt": "portuguese portugues portugais",
    "ru": "russian russe",
    "zh": "chinese chinois",
}
_SIDE_NAMES = ({"source", "src", "original"}, {"target", "tgt", "cible", "translation", "traduction"})
_OTHER_HEADINGS = {"hashtag", "tag", "term", "terme", "text", "texte", "post", "tweet", "date", "id", "notes"}
_SAMPLE = 300  # rows that are enough to tell a column's language


def language_pair(source_lang: str, target_lang: str) -> tuple[str, str]:
    """The two codes, bare: `fr-CA` gives `fr`. Languages that share one keep their regions."""
    given = [checked_language(lang.strip()).lower().replace("_", "-") for lang in (source_lang, target_lang)]
    if given[0] == given[1]:
        raise TagsenseError(f"both languages are {given[0]}")
    source, target = (lang.split("-")[0] for lang in given)
    return (source, target) if source != target else (given[0], given[1])


def sheet_name(sheet: Sheet) -> str:
    return str(sheet) if isinstance(sheet, str | Path) else "the table"


def read_sides(
    sheet: Sheet, languages: tuple[str, str] | None, encoding: str | None = None
) -> tuple[pl.DataFrame, bool]:
    """The sheet with its two sides named `source` and `target`, and whether they run backwards.

    The sides are found by their headings or, failing that, by the language of their cells.
    """
    codes = list(languages or ())
    language_names = [{code, *_LANGUAGE_NAMES.get(code, "").split()} for code in codes]
    table = read_table(sheet, optional=sorted(set().union(*language_names, *_SIDE_NAMES)), encoding=encoding)
    if table.width < 2:
        raise TagsenseError(f"{sheet_name(sheet)} needs two columns, one for each language")
    if named := _headed(table, language_names):
        return _renamed(table, named), False
    found = _headed(table, list(_SIDE_NAMES))
    if not found:
        if isinstance(sheet, str | Path) and not any(map(_is_heading, table.columns)):
            grid = read_grid(sheet, encoding=encoding)
            columns = {f"column {number + 1}": pl.String for number in range(len(grid[0]))}
            table = pl.DataFrame(grid, columns, orient="row")
        found = _by_cells(table, codes)
    if not found or any(_is_other_language(heading, codes) for heading in found):
        raise TagsenseError(
            f"cannot tell which columns of {sheet_name(sheet)} to read ({', '.join(table.columns)}): "
            f"head two of them {' and '.join(codes or ('source', 'target'))}"
        )
    table = _renamed(table, found)
    return table, bool(codes) and _runs_backwards(table, codes, sheet_name(sheet))


def _words(heading: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", plain(heading)))


def _is_heading(cell: str) -> bool:
    known = _OTHER_HEADINGS.union(*_SIDE_NAMES, _LANGUAGE_NAMES, " ".join(_LANGUAGE_NAMES.values()).split())
    return "#" not in cell and bool(_words(cell)) and _words(cell) <= known


def _is_other_language(heading: str, codes: list[str]) -> bool:
    wanted = {code.partition("-")[0] for code in codes}
    others = (f"{code} {names}" for code, names in _LANGUAGE_NAMES.items() if code not in wanted)
    return bool(codes) and plain(heading) in " ".join(others).split()


def _headed(table: pl.DataFrame, names: list[set[str]]) -> list[str]:
    """One column for each set of names, or none. Of `source_id` and `source`, the barer one."""

    def merit(name: str) -> tuple[bool, bool, int]:
        cells = table[name].str
        return len(_words(name)) == 1, cells.contains("#").any(), int(cells.len_chars().sum())

    found = []
    for accepted in names:
        headed = [name for name in table.columns if _words(name) & accepted and len(_words(name)) <= 3]
        headed = [name for name in headed if "#" not in name[:1] and not _words(name) & {"id", "url"}]
        if not headed:
            return []
        found.append(max(headed, key=merit))
    return found if len(set(found)) == 2 else []


def _by_cells(table: pl.DataFrame, codes: list[str]) -> list[str]:
    """The only two columns with words in them, or the one in each language that has most text."""
    worded = [name for name in table.columns if table[name].head(_SAMPLE).str.contains(r"\p{L}{2}").any()]
    if len(worded) == 2 or table.width == 2:
        return worded if len(worded) == 2 else table.columns
    worded.sort(key=lambda name: -table[name].str.len_chars().sum())
    spoken = {name: _language(table[name], codes) for name in worded} if codes else {}
    found = [next((name for name in spoken if spoken[name] == code), "") for code in codes]
    return found if all(found) else []


def _language(cells: pl.Series, codes: list[str]) -> str | None:
    from tagsense.text.detection import detect_languages
    from tagsense.text.tokens import tokenize

    words = cells.head(_SAMPLE).str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2").str.replace_all("[#_]", " ")
    return detect_languages(tokenize(words.str.join(" ").str.to_lowercase()), among=codes).item()


def _renamed(table: pl.DataFrame, sides: list[str]) -> pl.DataFrame:
    names = {"source": "own source", "target": "own target", sides[0]: "source", sides[1]: "target"}
    return table.rename(names, strict=False)


def _runs_backwards(table: pl.DataFrame, codes: list[str], name: str) -> bool:
    stated = (
        table.get_column("languages", default=pl.Series(dtype=pl.String))
        .str.extract(r"^([\w-]+>[\w-]+)$")
        .drop_nulls()
    )
    if stated.is_empty():
        differing = table.filter(pl.col("source") != pl.col("target"))
        return [_language(differing[side], codes) for side in ("target", "source")] == codes
    if sorted(stated[0].split(">")) != sorted(codes):
        raise TagsenseError(f"{name} is for {stated[0].replace('>', ' and ')}, not {' and '.join(codes)}")
    return bool(stated[0].split(">") != codes)
