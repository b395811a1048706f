"""How well a linker agrees with people: on the entities in posts, and on how related two pages are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.evaluation.segmentation import folded_words
from tagsense.linking.linker import Linker
from tagsense.tables.reading import read_table

Pairs = set[tuple[int, str]]


@dataclass(frozen=True)
class LinkingScore:
    """Micro averages over (post, title) pairs."""

    precision: float
    recall: float
    f1: float
    gold: int
    found: int


def read_linked_posts(source: Any, encoding: str | None = None) -> pl.DataFrame:
    """Columns `text` and `entities`: a list of titles or, in a sheet, titles separated by `|`."""
    posts = read_table(source, ["text", "entities"], encoding=encoding)
    titles = pl.col("entities")
    if posts["entities"].dtype == pl.String:
        if posts["entities"].str.contains(r"^\[").any():  # no title holds a square bracket
            raise TagsenseError("write the titles in `entities` as A|B, or as a list in a JSON Lines file")
        titles = titles.str.split("|")
    return posts.select(pl.col("text").fill_null(""), titles.cast(pl.List(pl.String)).fill_null([]))


def title_pairs(rows: Iterable[tuple[int, str | None]]) -> Pairs:
    plain = ((post, folded_words(title or "")) for post, title in rows)
    return {(post, title) for post, title in plain if title}


def gold_pairs(entities: Sequence[Sequence[str]]) -> Pairs:
    return title_pairs((post, title) for post, titles in enumerate(entities) for title in titles)


def micro_f1(gold: Pairs, found: Pairs) -> LinkingScore:
    right = len(gold & found)
    precision, recall = right / max(len(found), 1), right / max(len(gold), 1)
    return LinkingScore(precision, recall, 2 * right / max(len(gold) + len(found), 1), len(gold), len(found))


def score_linking(linker: Linker, posts: pl.DataFrame) -> LinkingScore:
    """`posts` is as `read_linked_posts` gives them."""
    gold = gold_pairs(posts["entities"].to_list())
    if not gold:
        raise TagsenseError("no post has a title in `entities`, so there is nothing to score against")
    return micro_f1(gold, title_pairs(linker.link_many(posts["text"]).select("post", "title").iter_rows()))


def relatedness_spearman(linker: Linker, ratings: Iterable[tuple[str, str, float]]) -> tuple[float, int]:
    """Spearman's correlation with ratings of pairs of titles, and how many pairs had both their pages."""
    find = linker.kb.find
    rows = [(rated, linker.relatedness(a, b)) for a, b, rated in ratings if None not in (find(a), find(b))]
    table = pl.DataFrame(rows, {"rated": pl.Float64, "measured": pl.Float64}, orient="row")
    return float(table.select(pl.corr("rated", "measured", method="spearman")).item()), len(rows)
