"""One row of a glossary: what it holds, how counts add up, and how it stands in a sheet."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, cast, get_args

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.bilingual.sheets import Languages, Sheet
from tagsense.bilingual.wording import as_tag, letters, plain
from tagsense.text.normalize import SIGNS, fold, key
from tagsense.text.tokens import Kind, split

EntryKind = Literal["hashtag", "handle", "link", "term"]
Cells = Mapping[str, str | None]

LONGEST_TERM = 12  # words; a longer cell is a post
FINGERPRINT = 6  # letters
MOST_FINGERPRINTS = 5000  # an Excel cell holds 32,767 characters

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
    "entry": pl.String,
    "fingerprints": pl.String,
}

_DATE = re.compile(r"\d+[-/.]\w+([-/.]\d+)?( [\d:]+)?|\w{3,4}\.?-\d\d")  # a spreadsheet's reading of `May10`
_FORMULA_ERROR = re.compile(r"#(NAME|NOM)\?|#(REF|VALUE|VALEUR|NUM|NULL|DIV/0)!")
_NOTHING = re.compile(r"(?i)#?n/a|n\.a\.?|s/o|s\.o\.?|tbd|\W*")
_REMARK = re.compile(r"(?<=.)\([^()]*\)")
_CHOICES = re.compile(r" / |[;|]")
ADDRESS_KINDS: dict[Kind, EntryKind] = {Kind.MENTION: "handle", Kind.URL: "link", Kind.EMAIL: "link"}


@dataclass(frozen=True)
class Entry:
    """A hashtag, handle, link or term, and what translators do with it. Hashtags have no sign here."""

    source: str
    target: str | None
    """None if it has no counterpart; the same as `source` if translators keep it."""
    count: int = 0
    """Pairs of posts in which `source` became `target`."""
    posts: int = 0
    """Pairs whose source post has it."""
    dropped: int = 0
    """Those in which it had no counterpart."""
    alternatives: tuple[tuple[str, int], ...] = ()
    """Its other counterparts, with their counts."""
    edited: bool = True
    """Whether a person, and not the counts, chose `target`."""
    from_list: bool = False
    """Whether they chose it in a term list, whose next edition may change it."""
    kind: EntryKind = "hashtag"
    fingerprints: frozenset[str] = frozenset()
    """A hash of each pair that is counted, so that none is counted again."""

    @property
    def key(self) -> tuple[EntryKind, str]:
        return self.kind, entry_key(self.kind, self.source)

    @property
    def confidence(self) -> float:
        return 1.0 if self.edited else self.count / (self.posts + 1)

    @property
    def is_firm(self) -> bool:
        """Typed in or seen twice. Only such an entry overrules what a person wrote."""
        return self.target is not None and (self.edited or self.count > 1)

    @property
    def choices(self) -> list[tuple[str, int]]:
        """Every counterpart that was seen, with its count."""
        return [(name, n) for name, n in [(self.target, self.count), *self.alternatives] if name and n]


def as_written(entry: Entry, name: str) -> str:
    """A source or counterpart as it stands in a post."""
    return f"#{name}" if entry.kind == "hashtag" else name


def is_same(entry: Entry, first: str, second: str) -> bool:
    return plain(entry_key(entry.kind, first)) == plain(entry_key(entry.kind, second))


def with_choice(entry: Entry, target: str | None, *, from_list: bool = False) -> Entry:
    """The same counts under a person's choice."""
    others = tuple(choice for choice in entry.choices if not is_same(entry, choice[0], target or ""))
    count = sum(n for _, n in entry.choices) - sum(n for _, n in others)
    return replace(entry, target=target, count=count, alternatives=others, edited=True, from_list=from_list)


def with_counts(entry: Entry, new: Entry, *, overlapping: bool = False) -> Entry:
    """With the counts of more pairs. A tie goes to the present target, and a person's choice stays.

    `overlapping` says that `new` has counted this entry's pairs too.
    """
    add = max if overlapping else lambda old, more: old + more
    choices = entry.choices
    for name, count in new.choices:
        at = next((at for at, (old, _) in enumerate(choices) if is_same(entry, old, name)), None)
        if at is None:
            choices.append((name, count))
        else:
            choices[at] = name if count > choices[at][1] else choices[at][0], add(choices[at][1], count)
    ranked: list[tuple[str, int]] = sorted(choices, key=lambda choice: -choice[1])
    total = replace(
        entry,
        target=ranked[0][0] if ranked else None,
        count=ranked[0][1] if ranked else 0,
        alternatives=tuple(ranked[1:]),
        posts=add(entry.posts, new.posts),
        dropped=add(entry.dropped, new.dropped),
        fingerprints=entry.fingerprints | new.fingerprints,
    )
    return with_choice(total, entry.target, from_list=entry.from_list) if entry.edited else total


def sheet_cells(entry: Entry, languages: Languages | None) -> dict[str, str | int | float | None]:
    """The row, under `COLUMNS`. `learned` repeats it, so that an edit shows when the sheet comes back."""
    learned = f" {as_written(entry, entry.target)}" if entry.target else ""
    return {
        "source": key(entry.source) if entry.kind == "hashtag" else entry.source,
        "target": entry.target,
        "count": entry.count,
        "confidence": round(entry.confidence, 3),
        "posts": entry.posts,
        "dropped": entry.dropped,
        "alternatives": " ".join(f"{as_written(entry, name)} ({n})" for name, n in entry.alternatives)
        or None,
        "edited": "list" if entry.from_list else "yes" if entry.edited else None,
        "learned": f"{as_written(entry, entry.source)} >{learned}",
        "languages": ">".join(languages) if languages else None,
        "entry": entry.kind,
        "fingerprints": "".join(sorted(entry.fingerprints)[:MOST_FINGERPRINTS]) or None,
    }


def entry_key(kind: EntryKind, text: str) -> str:
    """What all spellings have in common. A link's scheme, `www.` and last slash make no difference."""
    if kind == "link":
        host, _, rest = re.sub(r"(?i)^(https?://)?(www\.)?", "", text).partition("/")
        return f"{host.lower()}/{rest}".rstrip("/")
    return key(text) if kind == "hashtag" else letters(text) if kind == "term" else fold(text)


def sheet_entries(sheet: Sheet) -> list[Entry]:
    """The entries of a glossary or a term list, in the sheet's own direction."""
    columns = {name: column for name in COLUMNS if (column := sheet.column(name)) is not None}
    columns |= {"source": sheet.table[sheet.sides[0]], "target": sheet.table[sheet.sides[1]]}
    if sheet.sides[0].lower() == "hashtag":
        columns["entry"] = pl.repeat("hashtag", sheet.table.height, eager=True)
    rows = pl.DataFrame(columns).iter_rows(named=True)
    entries = [entry for row in rows for entry in row_entries(row, sheet.name)]
    warn_of_conflicts(entries, sheet.name)
    return entries


def warn_of_conflicts(entries: Iterable[Entry], name: str) -> None:
    chosen: dict[tuple[str, str], str] = {}
    for entry in entries:
        if entry.edited and entry.target:
            first = chosen.setdefault(entry.key, entry.target)
            if not is_same(entry, first, entry.target):
                source, first, second = (as_written(entry, it) for it in (entry.source, first, entry.target))
                warn(f"{name} gives {source} both {first} and {second}: the first is used")


def row_entries(row: Cells, name: str) -> Iterator[Entry]:
    """The row's entry, if it has a source. A term that a person typed is followed by its hashtag."""
    if not (row["source"] or "").strip():
        return
    was_source, _, was_target = (part.strip() for part in _unguarded(row.get("learned")).partition(" >"))
    source, target = _cleaned(row["source"], was_source, name), _cleaned(row["target"], was_target, name)
    if not source:
        raise TagsenseError(f"{name}: {row['source']!r} is no hashtag, handle, link or term")
    kind = _kind(row, source, target, was_source)
    if kind == "hashtag":
        source, target, was_source, was_target = map(as_tag, (source, target, was_source, was_target))
        if target.isdigit():
            raise TagsenseError(f"{name}: #{target}, given for #{source}, is no hashtag: it needs a letter")
    elif target and _token_kind(target) != _token_kind(source):
        raise TagsenseError(f"{name}: {target!r}, given for {source}, is no {kind}")
    if entry_key(kind, source) == entry_key(kind, was_source):
        entry = _counted(row, Entry(was_source, was_target or None, edited=False, kind=kind))
        if target != was_target or key(row.get("edited") or "") not in ("", "no", "false", "0"):
            from_list = row.get("edited") == "list" and target == was_target
            entry = with_choice(entry, target or None, from_list=from_list)
    else:
        entry = Entry(source, target or None, edited=bool(target), kind=kind)  # a blank is still to be filled
    yield entry
    if kind == "term" and entry.edited and as_tag(target) and not as_tag(target).isdigit():
        yield Entry(as_tag(source), as_tag(target), from_list=True)


def _kind(row: Cells, source: str, target: str, was_source: str) -> EntryKind:
    if kind := _token_kind(source):
        return kind
    if source[0] in SIGNS or target[:1] in tuple(SIGNS):
        return "hashtag"
    if (stated := fold(row.get("entry") or "")) in ("hashtag", "term"):
        return cast(EntryKind, stated)
    if stated and stated not in get_args(EntryKind):
        raise TagsenseError(f"the entry {source} is a {stated}: write hashtag, handle, link or term")
    if was_source.startswith("#"):
        return "hashtag"
    if " " in source + target:
        return "term"
    # In a glossary, hashtags stand without their sign. In a term list, a plain word is a term.
    plain_words = all(word.isalpha() and word[1:] == word[1:].lower() for word in (source, target))
    return "term" if plain_words and "learned" not in row and key(source) != key(target) else "hashtag"


def _token_kind(cell: str) -> EntryKind | None:
    tokens = split(cell) if "@" in cell or "." in cell else []
    return ADDRESS_KINDS.get(tokens[0].kind) if tokens and " " not in cell else None


def _counted(row: Cells, entry: Entry) -> Entry:
    alternatives = re.findall(r"\s*#?(.+?) \((\d+)\)", _unguarded(row.get("alternatives")))
    count, posts, dropped = (_number(row.get(column)) for column in ("count", "posts", "dropped"))
    return replace(
        entry,
        count=max(count, entry.target is not None and not row.get("edited")),
        posts=posts,
        dropped=dropped,
        alternatives=tuple((other, int(count)) for other, count in alternatives),
        fingerprints=frozenset(re.findall(f"[a-z]{{{FINGERPRINT}}}", row.get("fingerprints") or "")),
    )


def _cleaned(cell: str | None, written: str, name: str) -> str:
    """A cell without a translator's remarks and second choices."""
    cell = _unguarded(cell)
    if written and _DATE.fullmatch(cell):
        return written
    if _FORMULA_ERROR.fullmatch(cell):
        raise TagsenseError(f"{name}: a cell holds the spreadsheet's error {cell}: type it again")
    if _NOTHING.fullmatch(cell):
        return ""
    if _token_kind(cell):
        return cell
    if len(cell.split()) > LONGEST_TERM or "#" in cell[1:]:
        raise TagsenseError(
            f"{name}: {cell[:50]!r} is not one hashtag or term; "
            "if the sheet holds posts, learn a glossary from it with `tagsense glossary`"
        )
    first, *others = _CHOICES.split(_REMARK.sub("", cell))
    if any(others):
        warn(f"{name}: of {cell!r}, the first is used")
    return " ".join(first.split())


def _unguarded(cell: str | None) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking `@name` for a formula."""
    return re.sub("^'(?=@)", "", (cell or "").strip())


def _number(cell: str | None) -> int:
    """A count, however the spreadsheet spelled it."""
    return int(re.sub(r"\D", "", re.sub(r"[.,]\d\d?$", "", cell or "")) or 0)
