"""What marks each group off from the others, with the author as the unit."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtr

from tagsense.base.counts import incidence
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.graph.graph import Graph
from tagsense.studies.groups import Groups
from tagsense.studies.keyness import Terms
from tagsense.studies.uses import author_keys, example_ids, first_of_each, posts_and_authors, uses

Z_95 = 1.959964
FALSE_DISCOVERIES = 0.05  # the conventional rate
FEWEST_AUTHORS = 5  # with four a side, even all against none is barely significant
MOST_STRATA = 5  # Cochran (1968): five strata remove nine tenths of a confounder's bias
_UNITS_A_STRATUM = 40  # a guess


class _Units(NamedTuple):
    """What counts once for an item. A unit lies within one group."""

    name: str
    of_post: np.ndarray
    group: np.ndarray
    stratum: np.ndarray
    """By its number of posts, so that a group is not marked by everything for being busier."""


def contrast(graph: Graph, by: str, n: int, tag: int | None = None) -> pl.DataFrame:
    """Each group's `n` most marked hashtags; or, given a hashtag's number, the terms used with it."""
    groups = Groups.by(graph, by)
    group, item_post, which = groups.of_post, graph.tag_post, "the posts"
    if tag is not None:
        terms, posts = Terms(graph), graph.tag_post[[tag]].indices
        group = np.full_like(group, -1)
        group[posts] = groups.of_post[posts]
        item_post = terms.counts(incidence(posts, posts, (len(group), len(group)))).T.tocsr()
        which = f"the posts with #{graph.hashtags['hashtag'][tag]}"
    if np.count_nonzero(np.bincount(group + 1)[1:]) < 2:
        raise TagsenseError(f"{which} have fewer than two values of {by}, so there is nothing to contrast")
    units = _units(graph, groups, group)
    table = uses(graph, item_post, group=group, unit=units.of_post).rename({"row": "item"})
    found = _marked(table, units)
    sizes = np.bincount(units.group, minlength=len(groups.names))
    if len(small := groups.names.filter((sizes > 0) & (sizes < FEWEST_AUTHORS))):
        names = ", ".join(small.head(10)) + (" and others" if len(small) > 10 else "")
        warn(f"Too small to list, with under {FEWEST_AUTHORS} {units.name}s: {names}.")
        found = found.filter(sizes[found["group"].to_numpy()] >= FEWEST_AUTHORS)
    if tag is not None:
        found = found.filter(~terms.is_own(np.full(len(found), tag), found["item"].to_numpy()))
        found = terms.without_parts(first_of_each(found, "group", 3 * n), "group", "item")
    found = first_of_each(found, "group", n).with_row_index("place")
    if found.is_empty():
        warn(f"No difference between the values of {by} stands out from chance.")
    elif doubtful := int((found["q"] > FALSE_DISCOVERIES).sum()):
        warn(
            f"Among so many tests, {doubtful:,} of these may be chance: their q is above {FALSE_DISCOVERIES}."
        )

    own = table.join(found.select("item", "group", "place"), on=["item", "group"])
    members = incidence(own["place"].to_numpy(), own["post"].to_numpy(), (len(found), len(group)))
    found = found.join(own.group_by("place").agg(posts_and_authors()), on="place").sort("place")
    return found.select(
        groups.names.gather(found["group"]),
        graph.hashtags["hashtag"].gather(found["item"] if tag is None else np.full(len(found), tag)),
        *([] if tag is None else [terms.names.gather(found["item"]).alias("word")]),
        pl.col("score", "odds_ratio", "low", "high").round(2),
        *("q", "posts", "authors", "share", "other_share"),
        unit=pl.lit(units.name),
        post_ids=example_ids(graph, members),
    )


def mantel_haenszel(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> dict[str, np.ndarray]:
    """Tests and odds ratios of 2 x 2 tables, a row for each question and a column for each stratum.

    `a` and `b` count a group's users and non-users, `c` and `d` the others'. `score` is the z of Mantel
    and Haenszel (1959). The 95% interval is by Robins, Breslow and Greenland (1986). For the ratio and its
    interval, half a count is added to each cell, divided among the strata, so that both are finite.
    """
    n = a + b + c + d
    variance = ((a + b) * (c + d) * (a + c) * (b + d) / np.maximum(n * n * (n - 1), 1)).sum(axis=1)
    excess = ((a * d - b * c) / np.maximum(n, 1)).sum(axis=1)
    score = excess / np.sqrt(np.where(variance > 0, variance, np.inf))

    a, b, c, d = (cell + 0.5 / a.shape[1] for cell in (a, b, c, d))
    n = a + b + c + d
    p, q, r, s = (a + d) / n, (b + c) / n, a * d / n, b * c / n
    all_r, all_s = r.sum(axis=1, keepdims=True), s.sum(axis=1, keepdims=True)
    error = np.sqrt(((p / all_r + q / all_s) * (r / all_r + s / all_s)).sum(axis=1) / 2)
    ratio, margin = (all_r / all_s)[:, 0], np.exp(Z_95 * error)
    return {"score": score, "odds_ratio": ratio, "low": ratio / margin, "high": ratio * margin}


def benjamini_hochberg(p: np.ndarray, tests: int) -> np.ndarray:
    """q-values. Tests beyond those given count as p = 1."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * tests / np.arange(len(p), 0, -1))
    return q.clip(max=1)


def _marked(table: pl.DataFrame, units: _Units) -> pl.DataFrame:
    """Each group's items whose interval lies above 1, most marked first."""
    item, unit = table.select("item", "unit").unique().to_numpy().T.astype(np.int64)
    groups, strata = units.group.max() + 1, units.stratum.max() + 1

    def by_stratum(keys: np.ndarray, stratum: np.ndarray) -> np.ndarray:
        size = (keys.max(initial=-1) + 1) * strata
        return np.bincount(keys * strata + stratum, minlength=size).reshape(-1, strata).astype(float)

    pairs, pair = np.unique(item * groups + units.group[unit], return_inverse=True)
    users, all_users = by_stratum(pair, units.stratum[unit]), by_stratum(item, units.stratum[unit])
    sizes = by_stratum(units.group, units.stratum)
    tested = users.sum(axis=1) > 1
    (item, group), a = np.divmod(pairs[tested], groups), users[tested]
    c, others = all_users[item] - a, sizes.sum(axis=0) - sizes[group]
    found = mantel_haenszel(a, sizes[group] - a, c, others - c)
    tests = np.count_nonzero(all_users.sum(axis=1) > 1) * np.count_nonzero(sizes.any(axis=1))
    return (
        pl.DataFrame({"item": item.astype(np.int32), "group": group.astype(np.int32), **found})
        .with_columns(
            q=benjamini_hochberg(ndtr(-found["score"]), int(tests)),
            share=a.sum(axis=1) / sizes[group].sum(axis=1),
            other_share=c.sum(axis=1) / others.sum(axis=1),
        )
        .filter(pl.col("low") > 1, pl.col("score") > Z_95)
        .join(table.group_by("item", "group").len("uses"), on=["item", "group"])
        .sort(["group", "score", "uses", "item"], descending=[False, True, True, False])
    )


def _units(graph: Graph, groups: Groups, group: np.ndarray) -> _Units:
    """Authors or, where there are too few to compare, each author's days."""
    chosen = group >= 0
    every = pl.DataFrame({"group": groups.of_post, "author_key": author_keys(graph)})
    name, posts = "author", every.filter(chosen)
    authors = every.filter(groups.of_post >= 0).unique()["group"].unique_counts()
    if not graph.post_authors[chosen].any():
        name = "post"
        warn("These posts name no authors, so each counts as one. One busy account can then mark a group.")
    elif (authors >= FEWEST_AUTHORS).sum() < 2:
        name, times = "author-day", graph.post_times[chosen]
        days = times.astype("datetime64[D]").view(np.int64)
        posts = posts.with_columns(day=np.where(np.isnat(times), -1 - np.arange(len(days)), days))
        warn(
            f"No two values of {groups.column} have {FEWEST_AUTHORS} authors each, so an author counts "
            "once a day. The result describes these accounts, and not others like them."
        )
    units = posts.group_by(pl.all(), maintain_order=True).len().with_row_index("unit")
    of_post = np.full(len(group), -1)
    of_post[chosen] = posts.join(units, on=posts.columns, how="left", maintain_order="left")["unit"]
    strata = np.clip(len(units) // _UNITS_A_STRATUM, 1, MOST_STRATA)
    quantile = (units["len"].rank("min").to_numpy().astype(np.int64) - 1) * strata // len(units)
    stratum = np.unique(quantile, return_inverse=True)[1]
    return _Units(name, of_post, units["group"].to_numpy().astype(np.int64), stratum)
