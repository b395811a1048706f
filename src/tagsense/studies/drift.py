"""Which hashtags changed meaning: kernel change-point detection (after Arlot, Celisse and Harchaoui 2019)."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.counts import incidence, row_numbers
from tagsense.base.progress import counted, inform, track
from tagsense.embedding.space import Space
from tagsense.meaning.query import Query
from tagsense.studies.keyness import Terms
from tagsense.studies.periods import short_period, study_periods
from tagsense.studies.uses import example_ids, known_rows, posts_and_authors, uses

# Chosen on hashtags planted in posts by the US Congress, and by reading the results for the real ones.
FEWEST_A_SIDE = 8
MOST_POSTS = 200
POSTS_A_PERIOD = 3
MARGIN = 3
"""The standard errors taken off a score, so that a rare hashtag cannot lead by chance."""
SIGNIFICANT = 4
_BATCH_POSTS = 20_000


class Change(NamedTuple):
    before: int
    """The number of posts before it."""
    z: float
    score: float


def drift(space: Space, tags: pl.Series | None, n: int | None) -> pl.DataFrame:
    """One row for each of `tags`; or else the `n` hashtags that changed most."""
    graph = space.graph
    rows = None if tags is None else known_rows(graph, tags)
    periods = study_periods(graph.post_times, short_period(graph.post_times))
    every = uses(graph, graph.tag_post, period=periods.of_post, time=graph.post_times.view(np.int64))
    if rows is not None:
        every = every.filter(pl.col("row").is_in(rows.tolist()))
    every = every.filter(pl.len().over("row") >= 2 * FEWEST_A_SIDE).sort("row", "time", "post")
    terms, sample = Terms(graph), _sample(every)
    found = pl.DataFrame(
        list(_changes(space, terms, sample)),
        {"row": pl.Int32, "period": pl.Int32, "z": pl.Float64, "score": pl.Float64},
        orient="row",
    ).sort(["score", "row"], descending=[True, False])
    changed = found.filter(pl.col("z") >= SIGNIFICANT).slice(0, n if rows is None else None)
    if changed.is_empty() or (rows is not None and len(found) < len(set(rows))):
        tested = f"{counted(len(found), 'hashtag')} could be tested, and {len(changed):,} changed clearly"
        inform(f"{tested}. A test needs {FEWEST_A_SIDE} posts before a date, and as many from then on.")
    described = changed.select("row", date=periods.starts.gather(changed["period"]))
    described = described.hstack(_sides(terms, every, sample, changed))
    asked = changed.select("row") if rows is None else pl.DataFrame({"row": rows.astype(np.int32)})
    scores = found.select("row", pl.col("score").round(3), pl.col("z").round(1))
    for part in (scores, described):
        asked = asked.join(part, on="row", how="left", maintain_order="left")
    rows = asked["row"].to_numpy()
    query = Query.of_rows(graph, rows) if tags is None else Query(tags.rename("hashtag"), rows)
    sides = pl.col(r"^.*_(before|after)$")
    return asked.select(query.hashtags, "score", "date", "before", "after", "z", sides, query.hints(graph))


def change_point(similarity: np.ndarray, may_cut: np.ndarray) -> Change | None:
    """Where a run of posts divides best, given their similarities. `may_cut[k]` allows a cut before post k.

    The statistic is the unbiased squared maximum mean discrepancy (Gretton et al. 2012): the mean
    similarity within each side, less twice that across them. `z` is its ratio to its standard error
    under shuffling. `score` is its lower bound, as a share of the similarity within the sides.
    """
    n = len(similarity)
    before = np.flatnonzero(may_cut[: n - FEWEST_A_SIDE + 1])
    before = before[before >= FEWEST_A_SIDE]
    if not len(before):
        return None
    after, earlier = n - before, np.tril(similarity, -1)
    to_earlier, to_later = earlier.sum(axis=1, dtype=float), earlier.sum(axis=0, dtype=float)
    total, sums = to_earlier.sum(), to_earlier + to_later
    among_first, among_second = to_earlier.cumsum()[before - 1], total - to_later.cumsum()[before - 1]
    pairs_first, pairs_second = before * (before - 1) / 2, after * (after - 1) / 2
    within = among_first / pairs_first + among_second / pairs_second
    discrepancy = within - 2 * (total - among_first - among_second) / (before * after)
    # The variance of the similarities once each post's own mean is taken out (Székely and Rizzo 2014).
    squares = (
        np.square(earlier, dtype=float).sum() - sums @ sums / (n - 2) + 2 * total**2 / ((n - 1) * (n - 2))
    )
    variance = max(squares / (n * (n - 3) / 2), 1e-9)
    error = np.sqrt(variance * (1 / pairs_first + 1 / pairs_second + 4 / (before * after)))
    best = np.argmax(discrepancy / error)
    score = max((discrepancy[best] - MARGIN * error[best]) / max(within[best], 1e-9), -1)
    return Change(int(before[best]), discrepancy[best] / error[best], score)


def _sample(every: pl.DataFrame) -> pl.DataFrame:
    """Posts spread evenly over each hashtag's life, so that neither a busy day nor a busy author rules."""
    once = every.filter(pl.struct("row", "period", "author_key").is_first_distinct())
    size, place = pl.len().over("row"), pl.int_range(pl.len()).over("row")
    # A hashtag of few days keeps more of each.
    allowed = pl.max_horizontal(POSTS_A_PERIOD, MOST_POSTS // 2 // pl.col("period").n_unique().over("row"))
    once = once.filter(pl.int_range(pl.len()).over("row", "period") < allowed)
    return once.filter((size >= 2 * FEWEST_A_SIDE) & (place * MOST_POSTS % size < MOST_POSTS))


def _changes(space: Space, terms: Terms, sample: pl.DataFrame) -> Iterator[tuple[int, int, float, float]]:
    """The row, first period after the change, z and score of each hashtag that can be tested."""
    batches = sample.with_row_index().with_columns(batch=pl.col("index").first().over("row") // _BATCH_POSTS)
    for batch in track(batches.partition_by("batch"), "Comparing"):
        rows, periods = batch["row"].to_numpy(), batch["period"].to_numpy()
        posts = batch["post"].to_numpy()
        by_words, vectors = _word_similarities(terms, rows, posts), space.post_vectors(posts)
        starts = np.flatnonzero(np.diff(rows, prepend=-1, append=-1))
        may_cut = np.diff(periods, prepend=-1) != 0
        for start, end in pairwise(starts):
            own = slice(start, end)
            # Vectors see that AirPods are like a MacBook; words see what the vectors have never met.
            similarity = by_words[own, own].toarray() + (vectors[own] @ vectors[own].T).clip(0)
            if change := change_point(similarity, may_cut[own]):
                yield rows[start], periods[start + change.before], change.z, change.score


def _word_similarities(terms: Terms, rows: np.ndarray, posts: np.ndarray) -> csr_array:
    """The root of the TF-IDF cosine of each two posts of one hashtag. The root plays down copied posts."""
    words = terms.graph.post_word[posts]
    post = row_numbers(words)
    # Each hashtag gets columns of its own, so that one product gives all the hashtags' blocks.
    pairs, column = np.unique(
        rows[post].astype(np.int64) * words.shape[1] + words.indices, return_inverse=True
    )
    tag, word = np.divmod(pairs, words.shape[1])
    weights = (terms.idf[word] * ~terms.is_own(tag, word))[column]
    lengths = np.sqrt(np.bincount(post, weights**2, len(posts))).clip(1e-9)
    unit = csr_array(((weights / lengths[post]).astype(np.float32), column, words.indptr))
    unit.eliminate_zeros()
    return (unit @ unit.T).sqrt()


def _sides(terms: Terms, every: pl.DataFrame, sample: pl.DataFrame, changed: pl.DataFrame) -> pl.DataFrame:
    """For each change, the words, counts and example posts of the time before and the time after."""
    graph, tags = terms.graph, changed["row"].to_numpy()
    cuts = changed.select("row", cut="period").with_row_index("place")
    place = (2 * pl.col("place") + (pl.col("period") >= pl.col("cut"))).alias("place")
    every, sample = (each.join(cuts, on="row").with_columns(place) for each in (every, sample))
    posts = sample["post"].to_numpy()
    members = incidence(sample["place"].to_numpy(), posts, (2 * len(tags), len(graph.posts)))
    tag_post = incidence(sample["row"].to_numpy(), posts, graph.tag_post.shape)
    sides = every.group_by("place").agg(posts_and_authors()).sort("place").drop("place")
    sides = sides.with_columns(post_ids=example_ids(graph, members))
    words = terms.marking(members, np.repeat(tags, 2), tag_post)
    return pl.DataFrame(
        column.gather_every(2, offset).alias(f"{name}{side}")
        for name, column in {"": words, **{f"{each.name}_": each for each in sides}}.items()
        for offset, side in enumerate(("before", "after"))
    )
