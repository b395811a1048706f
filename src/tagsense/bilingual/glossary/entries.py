"""A team's hashtags and their counterparts in another language."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from string import digits
from typing import Any

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.bilingual.sheets import Sheet, language_pair, read_sides, sheet_name
from tagsense.bilingual.wording import as_tag, plain
from tagsense.text.hashtags import key

LONGEST_TERM = 12  # words; a longer cell is a post
_DIGITS = re.compile(r"\d+")
# What a spreadsheet makes of a tag like `May10`.
_DATE = re.compile(r"\d+[-/.]\w+([-/.]\d+)?( [\d:]+)?|\w{3,4}\.?-\d\d")
_FORMULA_ERROR = re.compile(r"#(NAME|NOM)\?|#(REF|VALUE|VALEUR|NUM|NULL|DIV/0)!")
_NOTHING = re.compile(r"(?i)#?n/a|n\.a\.?|s/o|s\.o\.?|tbd")
_REMARK = re.compile(r"(?<=.)\([^()]*\)")
_CHOICES = re.compile(r" / |[;|]")


@dataclass(frozen=True)
class Entry:
    """One tag and what translators do with it. Tags are spelled as usual, without the sign."""

    source: str
    target: str | None
    """None if the tag has no counterpart; the tag itself if translators keep it."""
    count: int = 0
    """Pairs of posts in which `source` became `target`."""
    confidence: float = 1.0
    posts: int = 0
    """Pairs whose source post has the tag."""
    dropped: int = 0
    """Those in which it had no counterpart."""
    alternatives: tuple[tuple[str, int], ...] = ()
    """Its other counterparts, with their counts."""
    edited: bool = True
    """Whether a person, and not the counts, chose `target`."""
    from_list: bool = False
    """Whether they chose it in a term list, whose next edition may change it."""


class Glossary:
    """Looks up a hashtag's counterpart, whatever its case, accents and sign.

    >>> Glossary({"#StanleyCup": "#CoupeStanley"}).reversed().get("#coupestanley")
    'StanleyCup'
    """

    def __init__(
        self, entries: Mapping[str, str] | Iterable[Entry] = (), languages: tuple[str, str] | None = None
    ) -> None:
        if isinstance(entries, Mapping):
            entries = [
                Entry(as_tag(source), as_tag(target or "") or None) for source, target in entries.items()
            ]
        self.languages = languages
        self.listed = sorted(entries, key=lambda entry: (0, 0) if entry.edited else (1, -entry.count))
        self._entries: dict[str, Entry] = {}
        for entry in self.listed:
            self._entries.setdefault(key(entry.source), entry)

    @classmethod
    def read(
        cls,
        sheet: "Sheet | Mapping[str, str] | Glossary",
        source_lang: str | None = None,
        target_lang: str | None = None,
        *,
        encoding: str | None = None,
    ) -> "Glossary":
        """Read a glossary or a two-column term list, turned to run from `source_lang` if need be."""
        languages = language_pair(source_lang, target_lang) if source_lang and target_lang else None
        if isinstance(sheet, Glossary):
            return sheet.reversed() if languages and sheet.languages == languages[::-1] else sheet
        if isinstance(sheet, Mapping):
            return cls(sheet, languages)
        table, backwards = read_sides(sheet, languages, encoding)
        entries = sheet_entries(table, sheet_name(sheet))
        if not any(entry.target for entry in entries):
            warn(f"{sheet_name(sheet)} gives no hashtag a counterpart")
        if backwards and languages:
            return cls(entries, languages[::-1]).reversed()
        return cls(entries, languages)

    def entry(self, tag: str) -> Entry | None:
        return self._entries.get(key(tag)) or self._unaccented.get(plain(key(tag)))

    def get(self, tag: str) -> str | None:
        """The tag's counterpart, without the sign, or None if it has none here."""
        entry = self.entry(tag)
        return entry.target if entry else None

    def by_analogy(self, tag: str) -> str | None:
        """A guess for a tag that differs from a listed one only in its numbers.

        `#IWD2027` gives `JIF2027` where `#IWD2026` has `JIF2026`, or `#IWD` has `JIF`.
        """
        pattern = self._numbered.get(_DIGITS.sub("0", plain(key(tag))))
        if pattern:
            numbers = iter(_DIGITS.findall(tag))
            return _DIGITS.sub(lambda _: next(numbers), pattern)
        stem = tag.rstrip(digits)
        listed = self.get(stem)
        return listed + tag[len(stem) :] if listed and not _DIGITS.search(listed) else None

    def reversed(self) -> "Glossary":
        """The glossary for the other direction. Of several sources, the edited or commonest wins."""
        entries = []
        for entry in self.listed:
            if entry.target:
                entries.append(
                    Entry(entry.target, entry.source, entry.count, entry.confidence, edited=entry.edited)
                )
            if not entry.edited:
                entries += [
                    Entry(other, entry.source, count, count / (entry.posts + 1), edited=False)
                    for other, count in entry.alternatives
                ]
        return Glossary(entries, self.languages[::-1] if self.languages else None)

    def under(self, edits: Iterable[Entry]) -> "Glossary":
        """This glossary with people's choices laid over it. The counts stay this glossary's."""
        chosen: dict[tuple[str, str | None], Entry] = {}
        for edit in edits:
            counted = self._entries.get(key(edit.source), edit)
            choices = [(counted.target, counted.count), *counted.alternatives]
            others = tuple((tag, n) for tag, n in choices if tag and n and key(tag) != key(edit.target or ""))
            count = sum(n for _, n in choices) - sum(n for _, n in others)
            chosen[key(edit.source), edit.target] = Entry(
                edit.source,
                edit.target,
                count,
                1.0,
                counted.posts,
                counted.dropped,
                others,
                True,
                edit.from_list,
            )
        sources = {source for source, _ in chosen}
        rest = [entry for entry in self.listed if key(entry.source) not in sources]
        return Glossary([*chosen.values(), *rest], self.languages)

    def to_frame(self) -> pl.DataFrame:
        """The rows of the sheet, most used first."""
        entries = [entry for entry in self.listed if entry.edited or entry is self.entry(entry.source)]
        entries.sort(key=lambda entry: (-entry.posts, key(entry.source)))
        return pl.DataFrame([_row(entry, self.languages) for entry in entries], COLUMNS, orient="row")

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def __contains__(self, tag: str) -> bool:
        return self.get(tag) is not None

    def __repr__(self) -> str:
        return f"<Glossary of {len(self):,} hashtags>"

    @cached_property
    def _unaccented(self) -> dict[str, Entry]:
        return {plain(entry.source): entry for entry in [*self][::-1]}

    @cached_property
    def _numbered(self) -> dict[str, str]:
        return {
            _DIGITS.sub("0", plain(entry.source)): entry.target
            for entry in [*self][::-1]
            if entry.target and [] != _DIGITS.findall(entry.source) == _DIGITS.findall(entry.target)
        }


COLUMNS = {
    "source": pl.String,
    "target": pl.String,
    "count": pl.Int64,
    "confidence": pl.Float64,
    "posts": pl.Int64,
    "dropped": pl.Int64,
    "alternatives": pl.String,
    "edited": pl.String,
    "learned": pl.String,
    "languages": pl.String,
}


def _row(entry: Entry, languages: tuple[str, str] | None) -> tuple[Any, ...]:
    # `learned` repeats the row as it was written, so that an edit shows when the sheet comes back.
    return (
        key(entry.source),
        entry.target,
        entry.count,
        round(entry.confidence, 3),
        entry.posts,
        entry.dropped,
        " ".join(f"#{other} ({count})" for other, count in entry.alternatives) or None,
        "list" if entry.from_list else "yes" if entry.edited else None,
        f"#{entry.source} > #{entry.target}" if entry.target else f"#{entry.source} >",
        ">".join(languages) if languages else None,
    )


def sheet_entries(table: pl.DataFrame, name: str) -> list[Entry]:
    """An entry for each row that has a source. A tag listed twice keeps its first counterpart."""
    entries = [sheet_entry(row, name) for row in table.iter_rows(named=True) if (row["source"] or "").strip()]
    chosen: dict[str, str] = {}
    for entry in entries:
        if entry.edited and entry.target:
            first = chosen.setdefault(key(entry.source), entry.target)
            if key(first) != key(entry.target):
                warn(f"{name} gives #{entry.source} both #{first} and #{entry.target}: the first is used")
    return entries


def sheet_entry(row: dict[str, str | None], name: str) -> Entry:
    was_source, _, was_target = (as_tag(part) for part in (row.get("learned") or "").partition(">"))
    source = _tag_in(row["source"], was_source, name)
    if not source:
        raise TagsenseError(f"{name}: {row['source']!r} is no hashtag")
    target = _tag_in(row["target"], was_target, name)
    if target.isdigit():
        raise TagsenseError(f"{name}: #{target}, given for #{source}, is no hashtag: it needs a letter")
    same_source = key(source) == key(was_source)
    entry = Entry(was_source if same_source else source, target or None)
    if not same_source:
        return replace(entry, edited=bool(target))  # a blank in a new row is one still to be filled
    alternatives = re.findall(r"#(\S+) \((\d+)\)", row.get("alternatives") or "")
    edited = target != was_target or key(row.get("edited") or "") not in ("", "no", "false", "0")
    return replace(
        entry,
        count=int(_number(row.get("count"))),
        confidence=1.0 if edited else _number(row.get("confidence")),
        posts=int(_number(row.get("posts"))),
        dropped=int(_number(row.get("dropped"))),
        alternatives=tuple((other, int(count)) for other, count in alternatives),
        edited=edited,
        from_list=row.get("edited") == "list" and target == was_target,
    )


def _tag_in(cell: str | None, written: str, name: str) -> str:
    cell = (cell or "").strip()
    if written and _DATE.fullmatch(cell):
        return written
    if _FORMULA_ERROR.fullmatch(cell):
        raise TagsenseError(f"{name}: a cell holds the spreadsheet's error {cell}: type its hashtag again")
    if _NOTHING.fullmatch(cell):
        return ""
    if len(cell.split()) > LONGEST_TERM or cell.count("#") > 1 or "#" in cell[1:]:
        raise TagsenseError(
            f"{name}: {cell[:50]!r} is not one hashtag or term; "
            "if the sheet holds posts, learn a glossary from it with `tagsense glossary`"
        )
    first, *others = _CHOICES.split(_REMARK.sub("", cell))
    if any(others):
        warn(f"{name}: of {cell!r}, the first is used")
    return as_tag(first)


def _number(cell: str | None) -> float:
    """A count or a share, however the spreadsheet spelled it. These are for information only."""
    found = re.search(r"\d+([.,]\d+)?", cell or "")
    return float(found[0].replace(",", ".")) if found else 0.0
