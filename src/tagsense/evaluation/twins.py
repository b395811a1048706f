"""The twin test: give one author's uses of a hashtag a meaningless name, and see if its twin is found."""

from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np
import polars as pl

from tagsense.text.hashtags import key
from tagsense.text.sites import DEFAULT_SITE
from tagsense.text.tokens import find_hashtags

POSTS = 10_000
TWINS = 300
TWIN_POSTS = 3
LEAST_POSTS = 5
NAME_LETTERS = 8


@dataclass(frozen=True)
class Twins:
    posts: pl.DataFrame
    real: list[str]
    """The hashtags that were given a twin."""
    twins: list[str]
    """The twins' names, in the same order."""


def plant_twins(posts: pl.DataFrame, seed: int) -> Twins:
    """Rename each chosen hashtag in a few of one author's posts, and remove it from their others.

    A post with no author, or in a corpus by one author, counts as by an author of its own.
    """
    random = np.random.default_rng(seed)
    author = pl.col("author") if posts["author"].n_unique() > 1 else pl.lit(None)
    uses = (
        posts.with_row_index("row")
        .select("row", "hashtags", author=pl.coalesce(author, pl.format("\0{}", "row")).rank("dense"))
        .explode("hashtags")
        .drop_nulls()
        .group_by("hashtags")
        .agg("row", "author")
        .filter(pl.col("row").list.len() > LEAST_POSTS)
        .sort("hashtags")
    )
    renamed = np.zeros(len(posts), bool)
    edits: dict[int, dict[str, str]] = {}
    names: dict[str, str] = {}
    for tag, listed, writers in uses[random.permutation(len(uses))].iter_rows():
        rows, authors = np.array(listed), np.array(writers)
        free = np.unique(authors[~renamed[rows]])
        able = [each for each in free if (authors != each).sum() >= LEAST_POSTS]
        if not able or len(names) == TWINS:
            continue
        own = rows[authors == random.choice(able)]
        chosen = random.permutation(own[~renamed[own]])[:TWIN_POSTS]
        renamed[chosen] = True
        names[tag] = "".join(random.choice(list(ascii_lowercase), NAME_LETTERS))
        for row in own.tolist():
            edits.setdefault(row, {})[tag] = names[tag] if row in chosen else ""
    sites = posts.get_column("site", default=pl.repeat(DEFAULT_SITE, len(posts), eager=True))
    texts = [_edited(posts["text"][row], sites[row], each) for row, each in edits.items()]
    edited = posts["text"].clone().scatter(list(edits), texts) if edits else posts["text"]
    return Twins(posts.with_columns(edited).drop("hashtags"), list(names), list(names.values()))


def _edited(text: str, site: str, names: dict[str, str]) -> str:
    """With each of these hashtags renamed, or removed if its new name is empty."""
    for tag in reversed(find_hashtags(text, site=site)):
        if (name := names.get(key(tag.text))) is not None:
            closing = "#" if tag.text[-1] == "#" else ""
            text = text[: tag.start] + (name and f"#{name}{closing}") + text[tag.end :]
    return text


def reciprocal_ranks(scores: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each row of scores, one over the rank of the column that is right. Ties count against it."""
    return 1 / (scores >= scores[np.arange(len(right)), right, None]).sum(axis=1)
