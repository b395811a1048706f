"""Pair each post of a feed with its translation."""

from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import protecting
from tagsense.base.progress import inform
from tagsense.bilingual.alignment.by_content import align_by_content
from tagsense.bilingual.alignment.by_time import Matches, align_by_time
from tagsense.bilingual.alignment.feeds import read_feeds
from tagsense.bilingual.glossary.updating import check_not_a_glossary
from tagsense.bilingual.sheets import Languages, language_pair
from tagsense.bilingual.stems import Bags
from tagsense.bilingual.tmx import is_tmx, write_tmx
from tagsense.posts.reader import PostsLike, ReadOptions
from tagsense.tables.arguments import FilePath
from tagsense.tables.writing import write_table
from tagsense.text.sites import Site


def align(
    source: PostsLike,
    target: PostsLike | None = None,
    *,
    source_lang: str,
    target_lang: str,
    method: Literal["content", "time"] = "content",
    gap: float = 1800.0,
    keep_replies: bool = False,
    unmatched: bool = False,
    output: FilePath | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
    author_column: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    site: Site | None = None,
) -> pl.DataFrame:
    """Pair each post of a feed with its translation in the twin feed.

    Args:
        source: A feed of dated posts: a path or a frame.
        target: Its twin. Without one, `source` is split by language.
        source_lang: The language of `source`.
        target_lang: The language of `target`.
        method: `time` is the paper's, which uses the timestamps alone.
        gap: With `method="time"`, the cost of leaving a post out, in seconds.
        keep_replies: Pair replies to other accounts too.
        unmatched: Add a row for each post that has no partner.
        output: A file to write the pairs to: a table, or a `.tmx` translation memory.
        text_column: The column of posts, if it is not found.
        id_column: The column of ids.
        date_column: The column of dates.
        author_column: The column of authors.
        date_format: `dmy`, `mdy` or a strftime pattern, for dates that can be read two ways.
        encoding: The files' encoding, if it is not UTF-8.
        site: The site that the posts are from, as for `read_posts`.

    Returns:
        The pairs, oldest first: `source_id`, `target_id`, `source`, `target`, `score` and `created_at`.

    Example:
        >>> align("feed.en.csv", "feed.fr.csv", source_lang="en", target_lang="fr", output="pairs.csv")
    """
    if method not in ("content", "time"):
        raise TagsenseError(f"the method is content or time, not {method!r}")
    if not 0 < gap < np.inf:
        raise TagsenseError("the gap must be a number of seconds above 0")
    languages = language_pair(source_lang, target_lang)
    options = ReadOptions(text_column, id_column, date_column, author_column, date_format, encoding, site)
    with protecting():
        first, second = read_feeds(source, target, languages, options, keep_replies)
        pairs = _rows(first, second, _matches(first, second, languages, method, gap), unmatched)
        check_not_a_glossary(output)
        if output is not None and is_tmx(output):
            write_tmx(pairs.select("source", "target").iter_rows(), output, source_lang, target_lang)
        elif output is not None:
            write_table(pairs, Path(output))
    return pairs


def _matches(
    first: pl.DataFrame, second: pl.DataFrame, languages: Languages, method: str, gap: float
) -> Matches:
    times = [feed["created_at"].dt.epoch("ms").to_numpy() / 1000 for feed in (first, second)]
    if method == "time":
        found = align_by_time(times[0], times[1], gap)
    else:
        found = align_by_content(times[0], times[1], Bags.of(first["text"], second["text"]))
    paired = len(found.score)
    inform(
        f"{paired:,} pairs; without a partner: {first.height - paired:,} in {languages[0]}, "
        f"{second.height - paired:,} in {languages[1]}"
    )
    return found


def _rows(first: pl.DataFrame, second: pl.DataFrame, found: Matches, unmatched: bool) -> pl.DataFrame:
    how: Literal["full", "inner"] = "full" if unmatched else "inner"
    pairs = pl.DataFrame(
        {"row": found.source, "other": found.target, "score": found.score.astype(float).round(4)}
    )
    source = first.select("created_at", source_id="id", source="text", row=pl.int_range(pl.len()))
    target = second.select(later="created_at", target_id="id", target="text", other=pl.int_range(pl.len()))
    return (
        pairs.join(source, on="row", how=how, coalesce=True)
        .join(target, on="other", how=how, coalesce=True)
        .with_columns(pl.coalesce("created_at", "later"))
        .sort("created_at", "row", "other")
        .select("source_id", "target_id", "source", "target", "score", "created_at")
    )
