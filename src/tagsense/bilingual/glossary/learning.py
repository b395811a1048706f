"""Learn a hashtag glossary from posts and their translations."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.glossary.audit import Audit
from tagsense.bilingual.glossary.entries import LONGEST_TERM, Entry, Glossary, sheet_entries
from tagsense.bilingual.glossary.tag_links import TagLinks
from tagsense.bilingual.glossary.updating import update_sheet
from tagsense.bilingual.pairs import Pairs, read_pairs
from tagsense.bilingual.sheets import language_pair


def learn_glossary(
    pairs: Pairs,
    source_lang: str,
    target_lang: str,
    output: str | Path | None = None,
    *,
    encoding: str | None = None,
    sheet_encoding: str | None = None,
) -> Glossary:
    """Learn from aligned posts, side-by-side sheets and term lists.

    With `output`, write the glossary there, keeping the edits in the sheet that it replaces.
    `encoding` is that of the pairs, and `sheet_encoding` that of the sheet, as a spreadsheet saved it.
    """
    return learn(pairs, source_lang, target_lang, output, encoding=encoding, sheet_encoding=sheet_encoding)[0]


def audit_hashtags(
    pairs: Pairs,
    source_lang: str,
    target_lang: str,
    glossary: Glossary | Mapping[str, str] | str | Path | None = None,
    *,
    encoding: str | None = None,
) -> Audit:
    """How the pairs' hashtags were translated, held against `glossary` or else their own usage."""
    learned, found = learn(pairs, source_lang, target_lang, encoding=encoding)
    if glossary is not None:
        learned = Glossary([*Glossary.read(glossary, source_lang, target_lang), *learned])
    return Audit.of(found, learned)


def learn(
    pairs: Pairs,
    source_lang: str,
    target_lang: str,
    output: str | Path | None = None,
    *,
    encoding: str | None = None,
    sheet_encoding: str | None = None,
) -> tuple[Glossary, TagLinks]:
    languages = language_pair(source_lang, target_lang)
    rows = read_pairs(pairs, *languages, encoding=encoding)
    if rows.is_empty():
        raise TagsenseError("there is no pair of posts to learn from")
    inputs = {Path(file).resolve() for file in rows["file"].unique()}
    if output is not None and Path(output).resolve() in inputs:
        raise TagsenseError(f"{output} is an input of this command: write the glossary to another file")
    is_term = _is_term_list().over("file")
    terms = [
        replace(entry, from_list=True)
        for (file,), sheet in rows.filter(is_term).group_by("file", maintain_order=True)
        for entry in sheet_entries(sheet, file)
        if entry.target
    ]
    found = TagLinks.of(rows.filter(~is_term), *languages)
    learned = Glossary(_entries(found.uses), languages).under(terms)
    if not learned:
        raise TagsenseError(f"none of the {rows.height:,} pairs has a hashtag in its {source_lang} post")
    return (learned if output is None else update_sheet(learned, Path(output), sheet_encoding)), found


def _is_term_list() -> pl.Expr:
    """Nearly every cell is a lone tag or has none, and few read like sentences."""
    cells = pl.col("source", "target")
    lone = ~cells.str.contains(r".[#＃]|^[#＃]\S+\s") & (cells.str.count_matches(r"\S+") <= LONGEST_TERM)
    sentence = pl.col("source").str.contains(r"[.!?]$|://")
    return (pl.all_horizontal(lone).mean() >= 0.9) & (sentence.mean() < 0.3)


def _entries(uses: pl.DataFrame) -> Iterator[Entry]:
    """A tag's target is its commonest whole counterpart, as usually spelled; the newest breaks a tie."""
    targets = (
        uses.drop_nulls("use_target")
        .group_by("hashtag", "plain_target")
        .agg(
            target=_usual("spelling_target"),
            count=pl.len(),
            sure=pl.col("score").sum(),
            weight=pl.when(kind="part").then(0.4).otherwise(1.0).sum(),
            newest=pl.col("use").max(),
        )
        .filter(pl.col("weight") >= 0.8)  # one half-tagging is a slip, not a choice
        .sort("weight", "newest", descending=True)
        .group_by("hashtag")
        .agg("target", "count", pl.col("sure").first())
    )
    sources = uses.group_by("hashtag", maintain_order=True).agg(
        source=_usual("spelling"), posts=pl.len(), dropped=pl.col("use_target").null_count()
    )
    rows = sources.join(targets, on="hashtag", how="left", maintain_order="left").drop("hashtag")
    for source, posts, dropped, names, counts, sure in rows.iter_rows():
        (target, count), *others = zip(names or [None], counts or [0], strict=True)
        confidence = (sure or 0) / (posts + 1)
        yield Entry(source, target, count, confidence, posts, dropped, tuple(others), edited=False)


def _usual(column: str) -> pl.Expr:
    """The commonest spelling; of several, the one with most accents and capitalised words."""
    modes = pl.col(column).mode()
    return modes.sort_by(modes.str.len_bytes(), modes.str.count_matches(r"\p{Lu}\p{Ll}"), modes).last()
