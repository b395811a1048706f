"""`Glossary`: looks up what a hashtag, handle, link or term becomes."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from string import digits
from typing import TypeAlias

import polars as pl
import regex

from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import whole_file
from tagsense.base.progress import warn
from tagsense.bilingual.glossary.entries import (
    COLUMNS,
    Entry,
    EntryKind,
    as_written,
    entry_key,
    row_entries,
    sheet_cells,
    sheet_entries,
    warn_of_conflicts,
)
from tagsense.bilingual.sheets import Languages, Sheet, SheetLike, language_pair
from tagsense.bilingual.wording import Span, plain
from tagsense.tables.arguments import FilePath

OneGlossary: TypeAlias = "SheetLike | Mapping[str, str] | Glossary"
GlossaryLike: TypeAlias = "OneGlossary | Sequence[OneGlossary]"

_DIGITS = re.compile(r"\d+")
_APOSTROPHE = re.compile("['’]")
_DEEPL_PHRASE_BYTES = 1024


class Glossary:
    """A team's hashtags, handles, links and set terms, and their counterparts in another language.

    Iterating gives each `Entry`.

    Args:
        entries: Sources with their counterparts, or entries.
        languages: The source and the target language, if known.

    Example:
        >>> Glossary({"#StanleyCup": "#CoupeStanley"}).reversed().get("#coupestanley")
        'StanleyCup'
    """

    def __init__(
        self, entries: Mapping[str, str] | Iterable[Entry] = (), languages: tuple[str, str] | None = None
    ) -> None:
        if isinstance(entries, Mapping):
            rows = ({"source": source, "target": target} for source, target in entries.items())
            entries = [replace(it, edited=True) for row in rows for it in row_entries(row, "the glossary")]
        self.languages = languages
        self._ranked = sorted(entries, key=_rank)
        self._entries: dict[tuple[EntryKind, str], Entry] = {}
        for entry in self._ranked:
            self._entries.setdefault(entry.key, entry)

    @classmethod
    def read(
        cls,
        sheet: GlossaryLike,
        source_lang: str | None = None,
        target_lang: str | None = None,
        *,
        encoding: str | None = None,
    ) -> "Glossary":
        """Read glossaries or two-column term lists, turned round if they run the other way.

        Args:
            sheet: A file, frame, mapping or glossary, or a list of them, which all apply. Where they
                differ, a typed entry wins over a learned one, and then the first typed or the commonest.
            source_lang: The language to translate from.
            target_lang: The language to translate into.
            encoding: The files' encoding, if it is not UTF-8.

        Returns:
            One glossary.

        Example:
            >>> Glossary.read(["glossary.csv", {"@GCHealth": "@GCSante"}], "en", "fr").get("@gchealth")
            '@GCSante'
        """
        languages = language_pair(source_lang, target_lang) if source_lang and target_lang else None
        if isinstance(sheet, Glossary):
            return sheet.reversed() if languages and sheet.languages == languages[::-1] else sheet
        if isinstance(sheet, Mapping):
            return cls(sheet, languages)
        if isinstance(sheet, Sequence) and not isinstance(sheet, str):
            parts = [cls.read(one, source_lang, target_lang, encoding=encoding) for one in sheet]
            entries = [entry for part in parts for entry in part]
            warn_of_conflicts(entries, "the list of glossaries")
            return cls(entries, languages)
        return glossary_in(Sheet.read(sheet, languages, encoding), languages)

    def entry(self, text: str, kind: EntryKind | None = None) -> Entry | None:
        """Look up an entry, whatever its case and accents.

        Args:
            text: A hashtag with or without its sign, a handle, a link or a term of several words.
            kind: Which of these it is, where its shape does not say.

        Returns:
            The entry, or None.

        Example:
            >>> Glossary({"#water": "#eau"}).entry("Water").target
            'eau'
        """
        kind = kind or ("handle" if text[:1] == "@" else "term" if " " in text.strip() else None)
        kind = kind or ("link" if "." in text else "hashtag")
        found = entry_key(kind, text)
        return self._entries.get((kind, found)) or (
            self._tags.get(plain(found)) if kind == "hashtag" else None
        )

    def get(self, tag: str) -> str | None:
        """Look up a counterpart.

        Args:
            tag: A hashtag, a handle, a link or a term, as for `entry`.

        Returns:
            Its counterpart (a hashtag without its sign), or None.

        Example:
            >>> Glossary({"#water": "#eau"}).get("#Water")
            'eau'
        """
        entry = self.entry(tag)
        return entry.target if entry else None

    def by_analogy(self, tag: str) -> str | None:
        """Guess the counterpart of a hashtag that differs from a listed one only in its numbers.

        Args:
            tag: The hashtag.

        Returns:
            The guess, or None.

        Example:
            >>> Glossary({"#IWD2026": "#JIF2026"}).by_analogy("#IWD2027")
            'JIF2027'
        """
        pattern = self._numbered.get(_DIGITS.sub("0", plain(entry_key("hashtag", tag))))
        if pattern:
            numbers = iter(_DIGITS.findall(tag))
            return _DIGITS.sub(lambda _: next(numbers), pattern)
        stem = tag.rstrip(digits)
        listed = self.get(stem)
        return listed + tag[len(stem) :] if listed and not _DIGITS.search(listed) else None

    def terms_in(self, text: str) -> list[tuple[Span, Entry]]:
        """Find the set terms in a post.

        Args:
            text: The post.

        Returns:
            Each term's start and end, with its entry.

        Example:
            >>> [span for span, _ in Glossary({"flu shot": "vaccin"}).terms_in("Get your flu shot")]
            [(9, 17)]
        """
        matches = self._terms.finditer(text) if self._terms else ()
        return [(match.span(), entry) for match in matches if (entry := self.entry(match[0], "term"))]

    def reversed(self) -> "Glossary":
        """Turn the glossary round. Of several sources for one target, the typed or the commonest wins.

        Returns:
            The glossary for the other direction.

        Example:
            >>> Glossary({"#water": "#eau"}).reversed().get("#eau")
            'water'
        """
        entries = []
        for entry in self._ranked:
            turned = [(entry.target, entry.count)] if entry.edited else entry.choices
            entries += [
                Entry(name, entry.source, count, entry.posts, edited=entry.edited, kind=entry.kind)
                for name, count in turned
                if name
            ]
        return Glossary(entries, self.languages[::-1] if self.languages else None)

    def to_frame(self) -> pl.DataFrame:
        """List the entries as the sheet does: hashtags first, and the most used first.

        Returns:
            A row for each entry.

        Example:
            >>> Glossary({"#water": "#eau"}).to_frame().select("source", "target").rows()
            [('water', 'eau')]
        """
        return pl.DataFrame([sheet_cells(entry, self.languages) for entry in in_sheet_order(self)], COLUMNS)

    def write_deepl(self, path: FilePath) -> None:
        """Write the entries as DeepL takes a glossary: source and target, with no header.

        Learned entries that were seen only once are left out.

        Args:
            path: A `.tsv` or `.csv` file.

        Example:
            >>> Glossary({"#water": "#eau"}).write_deepl("deepl.tsv")
        """
        suffix = Path(path).suffix.lower()
        if suffix not in (".tsv", ".csv"):
            raise TagsenseError(f"{path}: end the name of a glossary for DeepL in .tsv or .csv")
        if Path(path).is_file() and re.search(rb"learned\W+languages", Path(path).read_bytes()):
            raise TagsenseError(f"{path} is a glossary, which would lose its counts: write to another file")
        rows = [
            [as_written(it, it.source), as_written(it, it.target)] for it in self if it.target and it.is_firm
        ]
        rows = [[regex.sub(r"\p{Cc}", "", phrase) for phrase in row] for row in rows]
        kept = [row for row in rows if max(len(phrase.encode()) for phrase in row) <= _DEEPL_PHRASE_BYTES]
        if len(kept) < len(rows):
            warn(f"{path}: left out {len(rows) - len(kept):,} entries that are too long for DeepL")
        with whole_file(Path(path)) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            if suffix == ".csv":
                csv.writer(file, lineterminator="\n").writerows(kept)
            else:
                file.writelines("\t".join(row) + "\n" for row in kept)

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def __contains__(self, tag: str) -> bool:
        return self.get(tag) is not None

    def __repr__(self) -> str:
        return f"<Glossary of {len(self):,} entries>"

    @cached_property
    def _tags(self) -> dict[str, Entry]:
        return {plain(entry.source): entry for entry in [*self][::-1] if entry.kind == "hashtag"}

    @cached_property
    def _numbered(self) -> dict[str, str]:
        return {
            _DIGITS.sub("0", source): entry.target
            for source, entry in sorted(self._tags.items(), key=lambda item: _rank(item[1]), reverse=True)
            if entry.target
            and _DIGITS.search(source)
            and _DIGITS.findall(source) == _DIGITS.findall(entry.target)
        }

    @cached_property
    def _terms(self) -> re.Pattern[str] | None:
        """A typed term matches in any case. A learned one is a name, and needs its capitals."""
        terms = sorted(
            (it for it in self if it.kind == "term" and it.is_firm), key=lambda it: -len(it.source)
        )
        patterns = (
            f"(?{'i' * it.edited}:{_APOSTROPHE.sub(_APOSTROPHE.pattern, re.escape(it.source))})"
            for it in terms
        )
        edge = r"[^\W\u0e00-\u0e7f\u3040-\u9fff]"  # Thai, Japanese and Chinese have no spaces
        return re.compile(rf"(?<!{edge})(?<![#@/-])(?:{'|'.join(patterns)})(?!{edge})") if terms else None


def glossary_in(sheet: Sheet, languages: Languages | None) -> Glossary:
    entries = sheet_entries(sheet)
    if not any(entry.target for entry in entries):
        warn(f"{sheet.name} gives nothing a counterpart")
    if sheet.backwards and languages:
        return Glossary(entries, languages[::-1]).reversed()
    return Glossary(entries, languages)


def in_sheet_order(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.kind != "hashtag", entry.kind, -entry.posts, entry.key))


def _rank(entry: Entry) -> tuple[int, int]:
    """Typed in the glossary, then from a term list, then learned."""
    return (int(entry.from_list), 0) if entry.edited else (2, -entry.count)
