"""What marks each group off from the others, with the author as the unit."""

import numpy as np
import polars as pl
from scipy.special import erfc, xlogy

from tagsense.base.counts import incidence
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.graph.graph import Graph
from tagsense.studies.groups import Groups
from tagsense.studies.terms import Terms
from tagsense.studies.uses import example_ids, posts_and_authors, uses, voices

FEWEST_AUTHORS = 5  # with four a side, even all against none is barely significant
Z_95 = 1.959964


def contrast(graph: Graph, by: str, n: int, tag: int | None = None) -> pl.DataFrame:
    """Each group's `n` most marked hashtags; or, given a hashtag's number, the terms used with it."""
    groups = Groups.by(graph, by)
    if tag is None:
        group, item_post = groups.of_post, graph.tag_post
    else:
        terms, posts = Terms(graph), graph.tag_post[[tag]].indices
        group = np.full_like(groups.of_post, -1)
        group[posts] = groups.of_post[posts]
        item_post = terms.counts(incidence(posts, posts, (len(graph.posts),) * 2)).T.tocsr()
    if len(np.unique(group[group >= 0])) < 2:
        which = "the posts" if tag is None else f"the posts with #{graph.hashtags['hashtag'][tag]}"
        raise TagsenseError(f"{which} have fewer than two values of {by}, so there is nothing to contrast")
    unit, unit_of_post = _units(graph, groups, group)
    table = uses(graph, item_post, group=group).rename({"row": "item"})
    table = table.with_columns(unit=unit_of_post[table["post"].to_numpy()])
    found = _marked(table)
    if tag is not None:
        found = found.filter(~terms.is_own(np.full(len(found), tag), found["item"].to_numpy()))
        found = found.filter(pl.int_range(pl.len()).over("group") < 3 * n)
        found = terms.without_parts(found.with_columns(row="group", term="item"))
    found = found.filter(pl.int_range(pl.len()).over("group") < n).with_row_index("place")
    if found.is_empty():
        warn(f"No difference between the values of {by} stands out from chance.")

    shown = table.filter(pl.col("item").is_in(found["item"].implode()))
    overall = shown.group_by("item").agg(posts_and_authors())
    own = shown.join(found.select("item", "group", "place"), on=["item", "group"])
    # An author can be in several groups, as with languages. They then count for their own row's only.
    found = (
        found.join(own.group_by("place").agg(posts_and_authors()), on="place")
        .join(overall, on="item", suffix="_overall")
        .sort("place")
    )
    members = incidence(own["place"].to_numpy(), own["post"].to_numpy(), (len(found), len(graph.posts)))
    hashtags = graph.hashtags["hashtag"].gather(found["item"] if tag is None else [tag] * len(found))
    return found.select(
        groups.names.gather(found["group"]),
        hashtags,
        *([] if tag is None else [terms.names.gather(found["item"]).alias("word")]),
        pl.col("score", "ratio", "low", "high").round(3),
        *("q", "posts", "authors"),
        other_posts=pl.col("posts_overall") - pl.col("posts"),
        other_authors=pl.col("authors_overall") - pl.col("authors"),
        unit=pl.lit(unit),
        post_ids=example_ids(graph, members),
    )


def rate_ratio(
    count: np.ndarray, other: np.ndarray, exposure: np.ndarray, other_exposure: np.ndarray
) -> dict[str, np.ndarray]:
    """Compare two Poisson rates, given their sum.

    `score` is the signed root of Dunning's (1993) G², a z-score. `low` and `high` are Wilson's (1927) 95%
    interval for the ratio. Half a count is added to each side, so that a zero has a finite ratio.
    """
    both, scale = count + other, other_exposure / exposure
    expected = both / (1 + scale)
    g2 = 2 * (xlogy(count, count / expected) + xlogy(other, other / (both - expected)))
    share, trials = (count + 0.5) / (both + 1), both + 1
    centre = (share * trials + Z_95**2 / 2) / (trials + Z_95**2)
    margin = Z_95 * np.sqrt(trials * share * (1 - share) + Z_95**2 / 4) / (trials + Z_95**2)
    shares = {"ratio": share, "low": centre - margin, "high": centre + margin}
    ratios = {name: each / (1 - each) * scale for name, each in shares.items()}
    return {"score": np.sign(count - expected) * np.sqrt(g2.clip(0)), **ratios}


def benjamini_hochberg(p: np.ndarray, tests: int) -> np.ndarray:
    """q-values. Tests beyond those given count as p = 1."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * tests / np.arange(len(p), 0, -1))
    return q.clip(max=1)


def _marked(table: pl.DataFrame) -> pl.DataFrame:
    """Each group's items whose interval lies above 1, most marked first. A unit counts once for an item."""
    counts = table.group_by("item", "group").agg(count=pl.col("unit").n_unique().cast(pl.Int64))
    count = pl.col("count")
    counts = counts.with_columns(
        other=count.sum().over("item") - count,
        exposure=count.sum().over("group"),
        other_exposure=count.sum() - count.sum().over("group"),
    ).filter(count + pl.col("other") >= 3, pl.col("other_exposure") > 0)
    found = counts.with_columns(**rate_ratio(*(each.to_numpy() for each in counts.drop("item", "group"))))
    one_sided = erfc(found["score"].to_numpy() / np.sqrt(2)) / 2
    found = found.with_columns(
        q=benjamini_hochberg(one_sided, found["item"].n_unique() * found["group"].n_unique())
    )
    found = found.filter(pl.col("low") > 1, count > 1)
    return found.sort(["group", "score", "item"], descending=[False, True, False])


def _units(graph: Graph, groups: Groups, group: np.ndarray) -> tuple[str, np.ndarray]:
    """What counts once: an author or, where there are too few to compare, an author's day."""
    voice, chosen = voices(graph), group >= 0
    if not graph.post_authors[chosen].any():
        warn("These posts name no authors, so each counts as one. One busy account can then mark a group.")
        return "post", voice
    sizes = pl.DataFrame({"group": group, "voice": voice}).filter(chosen).unique()["group"].unique_counts()
    if (sizes >= FEWEST_AUTHORS).sum() >= 2:
        return "author", voice
    warn(
        f"No two values of {groups.column} have {FEWEST_AUTHORS} authors each, so an author counts once a "
        "day. The result describes these accounts, and not others like them."
    )
    times = graph.post_times
    days = np.where(np.isnat(times), -1 - np.arange(len(times)), times.astype("datetime64[D]").view(np.int64))
    pairs = pl.DataFrame({"voice": voice, "day": days})
    return "author-day", pairs.select(pl.struct(pl.all()).rank("dense")).to_series().to_numpy()
