"""Which columns of a team's sheet hold which language."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from os import PathLike, fspath
from pathlib import Path

import langcodes
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform
from tagsense.bilingual.tmx import is_tmx, read_tmx
from tagsense.bilingual.wording import locale_of, plain, split_by_case
from tagsense.tables.arguments import FilePath, FrameLike
from tagsense.tables.reading import read_grid, read_placed_table
from tagsense.text.detection import detect_languages
from tagsense.text.languages import language_code
from tagsense.text.tokens import tokenize

SheetLike = FilePath | FrameLike
Languages = tuple[str, str]

_SIDE_NAMES = ({"source", "src", "original"}, {"target", "tgt", "cible", "translation", "traduction"})
# The second is how `translate` heads its rows, and the third `counterparts`.
_SIDE_HEADINGS = (list(_SIDE_NAMES), [{"text", "post"}, _SIDE_NAMES[1]], [{"hashtag"}, {"counterpart"}])
_OTHER_HEADINGS = {"hashtag", "tag", "term", "terme", "text", "texte", "post", "tweet", "date", "id", "notes"}
_COMMON_LANGUAGES = ("ar", "de", "en", "es", "fr", "it", "ja", "nl", "pt", "ru", "zh")
_SAMPLE = 300  # rows that are enough to tell a column's language


def language_pair(source_lang: str, target_lang: str) -> Languages:
    """The two codes, bare: `fr-CA` gives `fr`. Variants of one language keep their regions."""
    source, target = language_code(source_lang), language_code(target_lang)
    if source == target:
        source, target = (lang.strip().lower().replace("_", "-") for lang in (source_lang, target_lang))
    if source == target:
        raise TagsenseError(f"both languages are {source}")
    return source, target


def numbered_row(row: int) -> str:
    return f"row {row + 1}"


@dataclass(frozen=True)
class Sheet:
    """A table with a column for each of two languages."""

    name: str
    table: pl.DataFrame
    sides: tuple[str, str]
    """The headings of the source and the target column, in the sheet's own direction."""
    backwards: bool = False
    """Whether that direction is the reverse of the one asked for."""
    has_header: bool = True
    place: Callable[[int], str] = numbered_row
    """Where the user finds the row at an index."""

    @classmethod
    def read(cls, sheet: SheetLike, languages: Languages | None, encoding: str | None = None) -> "Sheet":
        """The sides are found by their headings or, failing that, by the language of their cells."""
        name = fspath(sheet) if isinstance(sheet, str | PathLike) else "the table"
        if languages and is_tmx(sheet):
            return cls(name, read_tmx(Path(name), languages), languages)
        codes, has_header = list(languages or ()), True
        table, place = read_headed(sheet, codes, encoding)
        if table.width < 2:
            raise TagsenseError(f"{name} needs two columns, one for each language")
        stated = _stated_direction(table, codes, name)
        if codes and (named := _headed(table, [language_names(code, *codes) for code in stated or codes])):
            return cls(name, table, (named[0], named[1]), stated == codes[::-1], place=place)
        found = next(filter(None, (_headed(table, names) for names in _SIDE_HEADINGS)), [])
        if guessed := not found:
            if isinstance(sheet, str | PathLike) and not any(map(_is_heading, table.columns)):
                grid, has_header = read_grid(sheet, encoding=encoding), False
                columns = {f"column {number + 1}": pl.String for number in range(len(grid[0]))}
                table = pl.DataFrame(grid, columns, orient="row")
            found = _by_cells(table, codes)
        if not found or any(_is_other_language(heading, codes) for heading in found):
            raise TagsenseError(
                f"cannot tell which columns of {name} to read ({', '.join(table.columns)}): "
                f"head two of them {' and '.join(codes or ('source', 'target'))}"
            )
        if guessed and table.width > 2:
            inform(f"{name} has no headings for its languages, so {' and '.join(found)} were read as those")
        backwards = bool(codes) and (stated or _direction(table, found, codes)) == codes[::-1]
        return cls(
            name, table, (found[0], found[1]), backwards, has_header, place if has_header else numbered_row
        )

    @property
    def asked_sides(self) -> tuple[str, str]:
        """`sides` in the direction that was asked for."""
        return self.sides[::-1] if self.backwards else self.sides

    def column(self, heading: str) -> pl.Series | None:
        return _column(self.table, heading)


def read_headed(
    sheet: SheetLike, codes: list[str], encoding: str | None
) -> tuple[pl.DataFrame, Callable[[int], str]]:
    """A table whose header is the row that names these languages, if one does, and its rows' places."""
    known = set().union(*(language_names(code, *codes) for code in codes), *_SIDE_NAMES)
    return read_placed_table(sheet, (), sorted(known), encoding, as_written=True)


def language_column(table: pl.DataFrame, code: str, other: str) -> str | None:
    """The column that is headed with a language's name or code."""
    return next(iter(_headed(table, [language_names(code, other)])), None)


def _column(table: pl.DataFrame, heading: str) -> pl.Series | None:
    return next((column for column in table if column.name.strip().lower() == heading), None)


@cache
def language_names(code: str, *spoken: str) -> frozenset[str]:
    """A language's codes, and its name in itself, in English and in the `spoken` languages."""
    bare = language_code(code)
    if bare != code:  # variants of one language differ only in their codes
        return frozenset({code})
    names = {locale_of(lang).languages.get(code, code) for lang in ("en", code, *spoken)}
    words = (max(plain(name).split(), key=len) for name in names)
    return frozenset({code, langcodes.get(code).to_alpha3(), *words})


def _words(heading: str) -> set[str]:
    """The words, and a code such as `pt-br` whole too."""
    whole = plain(heading).strip().replace("_", "-")
    return {*re.findall(r"[^\W_]+", whole), *re.findall(r"^[a-z]{2}-[a-z]{2}$", whole)}


def _is_heading(cell: str) -> bool:
    if "#" in cell or not (words := _words(cell)):
        return False
    return words <= _OTHER_HEADINGS.union(
        *_SIDE_NAMES, *(language_names(code, "fr") for code in _COMMON_LANGUAGES)
    )


def _is_other_language(heading: str, codes: list[str]) -> bool:
    others = set(_COMMON_LANGUAGES) - set(map(language_code, codes))
    return (
        bool(codes)
        and heading.isalpha()
        and any(plain(heading) in language_names(it, *codes) for it in others)
    )


def _headed(table: pl.DataFrame, names: list[frozenset[str]] | list[set[str]]) -> list[str]:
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
    return found if len(set(found)) == len(names) else []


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
    words = pl.select(split_by_case(pl.lit(cells.head(_SAMPLE))).str.join(" ").str.to_lowercase())
    return detect_languages(tokenize(words.to_series()), among=codes).item()


def _direction(table: pl.DataFrame, sides: list[str], codes: list[str]) -> list[str | None]:
    differing = table[sides[0]] != table[sides[1]]
    return [_language(table[side].filter(differing), codes) for side in sides]


def _stated_direction(table: pl.DataFrame, codes: list[str], name: str) -> list[str]:
    """A glossary's own column `languages`, as in `en>fr`."""
    column = _column(table, "languages")
    stated = [] if column is None else column.str.extract(r"^([\w-]+>[\w-]+)$").drop_nulls().to_list()
    if not (stated and codes):
        return []
    written = list(language_pair(*stated[0].split(">")))
    if sorted(written) != sorted(codes):
        raise TagsenseError(f"{name} is for {' and '.join(written)}, not {' and '.join(codes)}")
    return written
