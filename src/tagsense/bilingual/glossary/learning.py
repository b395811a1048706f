"""Learn a glossary from posts and their translations, adding to what was learned before."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from unicodedata import normalize

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import check_output, protecting
from tagsense.bilingual.glossary.audit import Audit, audit_of
from tagsense.bilingual.glossary.entries import (
    FINGERPRINT,
    LONGEST_TERM,
    MOST_FINGERPRINTS,
    Entry,
    entry_key,
    is_same,
    with_choice,
    with_counts,
)
from tagsense.bilingual.glossary.lookup import Glossary, GlossaryLike, glossary_in
from tagsense.bilingual.glossary.name_links import term_uses, twin_uses
from tagsense.bilingual.glossary.tag_links import TagLinks
from tagsense.bilingual.glossary.updating import GlossaryFile
from tagsense.bilingual.pairs import PairsLike, pairs_of, read_sheets
from tagsense.bilingual.sheets import Languages, Sheet, language_pair
from tagsense.bilingual.wording import Language, plain
from tagsense.tables.arguments import FilePath

Entries = Mapping[tuple[str, str], Entry]

_HALF_TAGGED = 0.4  # of a sighting: one half-tagging is a slip, and two are a choice
_SAME_PAIRS = 0.9  # see `_covers`


def learn_glossary(
    pairs: PairsLike,
    source_lang: str,
    target_lang: str,
    output: FilePath | None = None,
    *,
    encoding: str | None = None,
    sheet_encoding: str | None = None,
) -> Glossary:
    """Learn how a team translates its hashtags, handles, links and names.

    Args:
        pairs: What `align` gave, side-by-side sheets, TMX files, term lists or glossaries; or a list
            of (post, translation).
        source_lang: The posts' language.
        target_lang: The translations' language.
        output: A `.csv` or `.xlsx` file. If it exists, the new pairs are added to its counts, and all
            that people did to it stays.
        encoding: The encoding of `pairs`, if it is not UTF-8.
        sheet_encoding: That of `output`, as a spreadsheet saved it.

    Returns:
        The glossary, with what `output` already held.

    Example:
        >>> learn_glossary([("Drink #water", "Buvez de l'#eau")], "en", "fr").get("#water")
        'eau'
    """
    return learn(pairs, language_pair(source_lang, target_lang), output, encoding, sheet_encoding)[0]


def audit_hashtags(
    pairs: PairsLike,
    source_lang: str,
    target_lang: str,
    glossary: "GlossaryLike | None" = None,
    *,
    encoding: str | None = None,
) -> Audit:
    """Count how hashtags were carried over (Gotti, Langlais and Farzindar 2014), and list the slips.

    Args:
        pairs: As for `learn_glossary`.
        source_lang: The posts' language.
        target_lang: The translations' language.
        glossary: What to hold the pairs against. By default, their own commonest usage.
        encoding: The files' encoding, if it is not UTF-8.

    Returns:
        The paper's tables, and `findings`.

    Example:
        >>> audit_hashtags([("Drink #water", "Buvez")], "en", "fr").findings["finding"].to_list()
        ['lost']
    """
    learned, links = learn(pairs, language_pair(source_lang, target_lang), None, encoding)
    if glossary is not None:
        given = Glossary.read(glossary, source_lang, target_lang, encoding=encoding)
        learned = Glossary([*(replace(entry, edited=True) for entry in given), *learned])
    return audit_of(links, learned)


def learn(
    pairs: PairsLike,
    languages: Languages,
    output: FilePath | None = None,
    encoding: str | None = None,
    sheet_encoding: str | None = None,
) -> tuple[Glossary, TagLinks]:
    """`learn_glossary`, with the links between hashtags that an audit needs."""
    with protecting():
        sheets = read_sheets(pairs, languages, encoding)
        if output is not None and any(Path(it.name).resolve() == Path(output).resolve() for it in sheets):
            raise TagsenseError(f"{output} is an input of this run: write the glossary to another file")
    if output is not None:
        check_output(Path(output), update=True)
    file = None if output is None else GlossaryFile(Path(output).expanduser(), languages, sheet_encoding)
    lists = [sheet for sheet in sheets if _is_term_list(sheet)]
    rows = pairs_of([sheet for sheet in sheets if not any(sheet is other for other in lists)])
    if rows.is_empty() and not lists:
        raise TagsenseError("there is no pair of posts to learn from")
    listed = Glossary([entry for sheet in lists for entry in glossary_in(sheet, languages)])
    links = TagLinks.of(rows, *languages)
    entries = {entry.key: entry for entry in listed if not entry.edited} | (file.entries if file else {})
    entries |= _updated(entries, _uses(links, languages))
    for term in [*(file.tags_of_terms if file else ()), *listed]:
        entry = entries.get(term.key, replace(term, edited=False))
        if term.edited and term.target and (entry.from_list or not entry.edited):
            entries[term.key] = with_choice(entry, term.target, from_list=True)
    if not entries:
        raise TagsenseError(f"none of the {rows.height:,} pairs has a hashtag in its {languages[0]} post")
    return Glossary(file.write(entries) if file else entries.values(), languages), links


def _is_term_list(sheet: Sheet) -> bool:
    """Nearly every cell is a lone tag or has none, and few read like sentences."""
    cells = pl.DataFrame({"source": sheet.table[sheet.sides[0]], "target": sheet.table[sheet.sides[1]]})
    both = pl.col("source", "target")
    lone = ~both.str.contains(r"^[^/]+[#＃]|^[#＃]\S+\s") & (both.str.count_matches(r"\S+") <= LONGEST_TERM)
    sentence = pl.col("source").str.contains(r"[.!?]$|\s.*(://|@)|(://|@).*\s")
    is_list = cells.drop_nulls().select((pl.all_horizontal(lone).mean() >= 0.9) & (sentence.mean() < 0.3))
    return sheet.column("learned") is not None or bool(is_list.item())


def _uses(links: TagLinks, languages: Languages) -> pl.DataFrame:
    """Each use of a hashtag, handle, link or name in a source post, with what it became."""
    tags = links.uses.select(
        "pair",
        kind=pl.lit("hashtag"),
        source="spelling",
        target="spelling_target",
        weight=pl.when(kind="part").then(_HALF_TAGGED).otherwise(1.0),
    )
    others = twin_uses(links.pairs), term_uses(links.pairs, *map(Language, languages))
    uses = pl.concat([tags, *others], how="diagonal_relaxed").sort("pair", maintain_order=True)
    pairs = links.pairs.select("source", "target", "copy")
    fingerprints = {pair: _fingerprint(*pairs.row(pair)) for pair in uses["pair"].unique()}
    named = uses.select("kind", "source", "target").rows()
    return uses.with_columns(
        pl.col("weight").fill_null(1.0),
        fingerprint=pl.col("pair").replace_strict(fingerprints, return_dtype=pl.String),
        key=pl.Series([entry_key(kind, source) for kind, source, _ in named], dtype=pl.String),
        target_key=pl.Series([it and plain(entry_key(kind, it)) for kind, _, it in named], dtype=pl.String),
    )


def _fingerprint(source: str, target: str, copy: int) -> str:
    """Letters only, which a spreadsheet leaves alone. What saving a sheet may change does not count."""
    text = " ".join([*source.split(), "\0", *target.split(), str(copy)])
    text = normalize("NFC", text).replace("’", "'")
    digest = blake2b(text.encode(errors="replace"), digest_size=FINGERPRINT).digest()
    return "".join(chr(ord("a") + byte % 26) for byte in digest)


def _updated(earlier: Entries, uses: pl.DataFrame) -> dict[tuple[str, str], Entry]:
    """The entries that these uses add or change."""
    overlapping = _covers(uses, earlier)
    if not overlapping:
        named = uses.select("kind", "key", "fingerprint").iter_rows()
        is_new = [_is_new(fingerprint, earlier.get((kind, key))) for kind, key, fingerprint in named]
        uses = uses.filter(pl.Series(is_new, dtype=pl.Boolean))
    entries: dict[tuple[str, str], Entry] = {}
    for entry in _entries(uses):
        if old := earlier.get(entry.key):
            entries[entry.key] = with_counts(old, entry, overlapping=overlapping)
        elif entry.kind == "hashtag" or not all(is_same(entry, entry.source, it) for it, _ in entry.choices):
            entries[entry.key] = entry  # a handle or link that is only ever kept needs no row
    return entries


def _is_new(fingerprint: str, entry: Entry | None) -> bool:
    """A full cell holds the lowest fingerprints. From then on only pairs below its highest are counted."""
    if entry is None:
        return True
    seen = entry.fingerprints
    return fingerprint not in seen and (len(seen) < MOST_FINGERPRINTS or fingerprint < max(seen))


def _covers(uses: pl.DataFrame, earlier: Entries) -> bool:
    """Whether these are the pairs that a glossary without fingerprints was learned from.

    They are taken to be if they use nearly each of its hashtags at least as often as it has counted.
    """
    counts = {(kind, key): count for kind, key, count in uses.group_by("kind", "key").len().iter_rows()}
    counted = [entry for entry in earlier.values() if entry.posts and entry.kind == "hashtag"]
    unrecorded = [
        entry for entry in counted if 2 * len(entry.fingerprints) < min(entry.posts, MOST_FINGERPRINTS)
    ]
    covered = sum(counts.get(entry.key, 0) >= entry.posts - len(entry.fingerprints) for entry in unrecorded)
    return 2 * len(unrecorded) > len(counted) and covered >= _SAME_PAIRS * len(unrecorded)


def _entries(uses: pl.DataFrame) -> Iterator[Entry]:
    """The target is the commonest whole counterpart, as usually spelled; the newest breaks a tie."""
    targets = (
        uses.with_row_index("use")
        .drop_nulls("target")
        .group_by("kind", "key", "target_key")
        .agg(_usual("target"), pl.col("weight").sum(), pl.col("use").max(), count=pl.len())
        .filter(pl.col("weight") > _HALF_TAGGED)
        .sort("weight", "use", descending=True)
        .group_by("kind", "key")
        .agg("target", "count")
    )
    sources = uses.group_by("kind", "key", maintain_order=True).agg(
        _usual("source"), "fingerprint", posts=pl.len(), dropped=pl.col("target").null_count()
    )
    rows = sources.join(targets, on=["kind", "key"], how="left", maintain_order="left").drop("key")
    for kind, source, seen, posts, dropped, names, counts in rows.iter_rows():
        (target, count), *others = zip(names or [None], counts or [0], strict=True)
        yield Entry(source, target, count, posts, dropped, tuple(others), False, False, kind, frozenset(seen))


def _usual(column: str) -> pl.Expr:
    """The commonest spelling; of several, the one with most accents and capitalised words."""
    modes = pl.col(column).mode()
    return modes.sort_by(modes.str.len_bytes(), modes.str.count_matches(r"\p{Lu}\p{Ll}"), modes).last()
