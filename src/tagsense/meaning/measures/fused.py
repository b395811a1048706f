"""The default measure, over the space that `analyze` fitted."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tagsense.base.arrays import in_blocks, offsets_of
from tagsense.base.linalg import largest
from tagsense.base.workers import map_after_first
from tagsense.embedding.similarity import RELATED, STRONGLY_RELATED, Vectors
from tagsense.embedding.space import Space
from tagsense.meaning.measures.measure import CANDIDATES_PER_SEED, Measure, rocchio, verdicts
from tagsense.meaning.query import Query

Neighbours = tuple[np.ndarray, np.ndarray]

# Guesses. To be listed, a hashtag with one post competes with this share of its score, and from six with all.
_LEAST_WEIGHT = 0.55
_FULL_WEIGHT_POSTS = 6
_OUTSIDE_CORE = 500  # candidates from each source
_PAIRS_AT_ONCE = 4096
_QUERIES_AT_ONCE = 64


class Fused(Measure):
    tau = RELATED
    evidence = "word that can be read"
    unseen = "placed by its own words"

    def __init__(self, space: Space) -> None:
        super().__init__(space.graph)
        self.space = space

    @cached_property
    def knows(self) -> np.ndarray:
        return np.asarray(self.space.vectors.any(axis=1))

    def across(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self._across(self._tags[rows], self._tags[columns])

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        blocks = zip(in_blocks(first, _PAIRS_AT_ONCE), in_blocks(second, _PAIRS_AT_ONCE), strict=True)
        return np.concatenate([self._between(self._tags[a], self._tags[b]) for a, b in blocks])

    def candidates(self, row: int, n: int) -> Neighbours:
        return next(self._nearest(self._tags[np.array([row])], n))

    def nearest_many(self, rows: np.ndarray, n: int) -> list[Neighbours]:
        """`nearest` for each row, several times quicker."""
        blocks = in_blocks(np.asarray(rows, np.int64), _QUERIES_AT_ONCE)
        found = map_after_first(lambda block: list(self._nearest(self._tags[block], n)), blocks)
        return [each for block in found for each in block]

    def verdicts(self, first: np.ndarray, second: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return verdicts(scores >= RELATED, scores >= STRONGLY_RELATED)

    def known(self, tags: Query) -> np.ndarray:
        return np.asarray(tags.vectors(self.space).any(axis=1))

    def dense_vectors(self, tags: Query) -> np.ndarray:
        return tags.vectors(self.space)

    def pair_scores(self, first: Query, second: Query) -> np.ndarray:
        scores = []
        for block in in_blocks(np.arange(len(first.rows)), _PAIRS_AT_ONCE):
            a, b = self._placed(first.take(block)), self._placed(second.take(block))
            scores.append(np.where(a.dense.any(axis=1) & b.dense.any(axis=1), self._between(a, b), np.nan))
        return np.concatenate(scores, dtype=np.float64)

    def similarities(self, tags: Query) -> np.ndarray:
        placed = self._placed(tags)
        return self._across(placed, placed)

    def related(self, tags: Query, seeds: int, n: int) -> Neighbours:
        placed = self._placed(tags)
        if len(placed) == 1:
            return next(self._nearest(placed, n))
        found = self._nearest(placed[:seeds], max(n, CANDIDATES_PER_SEED))
        rows = np.setdiff1d(np.concatenate([rows for rows, _ in found]), tags.rows)
        return self._listed(rows, rocchio(self._across(placed, self._tags[rows]).T, seeds), n)

    def _placed(self, tags: Query) -> Vectors:
        if tags.in_corpus.all():
            return self._tags[tags.rows]
        seen, unseen = np.flatnonzero(tags.in_corpus), np.flatnonzero(~tags.in_corpus)
        by_words = self.space.place_words(tags.take(unseen).words(self.graph))
        return Vectors.stack([self._tags[tags.rows[seen]], by_words])[np.argsort(np.append(seen, unseen))]

    def _nearest(self, queries: Vectors, n: int) -> Iterator[Neighbours]:
        """Every hashtag of the core is scored, and a shortlist of the others."""
        if not len(queries):
            return
        shortlists = [self._shortlist(queries, at, n) for at in range(len(queries))]
        lengths = np.array([len(rows) for rows in shortlists])
        repeated = queries[np.repeat(np.arange(len(queries)), lengths)]
        outside = np.split(
            self._between(repeated, self._tags[np.concatenate(shortlists)]), offsets_of(lengths)[1:-1]
        )
        inside = self._across(queries, self._core)
        for at, shortlist in enumerate(shortlists):
            rows, scores = np.append(self._core.rows, shortlist), np.append(inside[at], outside[at])
            yield self._listed(rows, scores * (rows != queries.rows[at]), n)

    def _listed(self, rows: np.ndarray, scores: np.ndarray, n: int) -> Neighbours:
        listed = largest(scores * self._listing_weights[rows], n)
        listed = listed[largest(scores[listed], int((scores[listed] > 0).sum()))]
        return rows[listed], scores[listed]

    def _shortlist(self, queries: Vectors, at: int, n: int) -> np.ndarray:
        """Of the hashtags outside the core that share a centroid or a post with a query, the nearest."""
        if n * 10 > len(self._core) or len(self._core) == len(self._tags):
            return np.flatnonzero(self._is_outside)
        by_cell, cells = self._outside_by_cell
        start, end = np.searchsorted(cells, queries.cells[at] + np.arange(2, dtype=cells.dtype))
        rows = by_cell[start:end][:_OUTSIDE_CORE]
        if (row := queries.rows[at]) >= 0:
            together = self.graph.tag_tag
            span = slice(*together.indptr[row : row + 2])
            posted_with = together.indices[span]
            counts = together.data[span] * self._is_outside[posted_with]
            rows = np.union1d(
                rows, posted_with[largest(counts, min(_OUTSIDE_CORE, int(np.count_nonzero(counts))))]
            )
        cosines = self._tags.dense[rows] @ (queries.dense[at] * self.space.similarity.dense_weights)
        return rows[largest(cosines * self._listing_weights[rows], 2 * n + 10)]

    def _across(self, first: Vectors, second: Vectors) -> np.ndarray:
        return self.space.similarity.across(self.graph, first, second)

    def _between(self, first: Vectors, second: Vectors) -> np.ndarray:
        return self.space.similarity.between(self.graph, first, second)

    @property
    def _tags(self) -> Vectors:
        return self.space.placed.vectors

    @cached_property
    def _core(self) -> Vectors:
        return self._tags[self.space.core]

    @cached_property
    def _listing_weights(self) -> np.ndarray:
        """A rare hashtag may be near by chance."""
        return np.interp(np.log(self.space.posts), (0, np.log(_FULL_WEIGHT_POSTS)), (_LEAST_WEIGHT, 1))

    @cached_property
    def _is_outside(self) -> np.ndarray:
        return np.bincount(self.space.core, minlength=len(self._tags)) == 0

    @cached_property
    def _outside_by_cell(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows by cell and then by use, and their cells."""
        rows = self.graph.by_use[self._is_outside[self.graph.by_use]]
        rows = rows[np.argsort(self._tags.cells[rows], kind="stable")]
        return rows, self._tags.cells[rows]
