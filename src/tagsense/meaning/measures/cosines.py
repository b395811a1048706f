"""The measures that are a cosine of sparse vectors: CosText, CosLLDA, CosEntity and ExpCosEntity."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array

from tagsense.base.arrays import in_blocks
from tagsense.base.cache import Arrays
from tagsense.base.counts import column_counts, squared
from tagsense.base.progress import track
from tagsense.base.workers import Workers
from tagsense.meaning.measures.measure import Measure, verdicts

BLOCK = 256  # hashtags whose vectors are held at once

SHORTLIST = 200  # a guess


class Cosine(Measure):
    """The cosine of `transform(counts)`. The transform is linear and symmetric, so a query can take it twice
    and the other hashtags not at all."""

    @property
    def counts(self) -> csr_array:
        return self.graph.weights

    def transform(self, counts: csr_array) -> csr_array:
        return counts

    def vectors(self, rows: np.ndarray) -> csr_array:
        """Of length 1, or empty."""
        vectors = self.transform(self.counts[rows].astype(np.float32))
        vectors.data /= np.repeat(np.maximum(_lengths(vectors), 1e-30), np.diff(vectors.indptr))
        return vectors

    @cached_property
    def knows(self) -> np.ndarray:
        return np.diff(self.counts.indptr) > 0

    def across(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        parts = [self._towards(rows, block) for block in in_blocks(columns, BLOCK)]
        return np.hstack(parts)

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        def scores(pairs: np.ndarray) -> np.ndarray:
            return (self.vectors(first[pairs]) * self.vectors(second[pairs])).sum(axis=1)

        with Workers() as workers:
            parts = list(workers.map(scores, in_blocks(np.arange(len(first)), BLOCK)))
        return np.concatenate(parts).clip(0, 1)

    def candidates(self, row: int, n: int) -> tuple[np.ndarray, np.ndarray]:
        """A hashtag's score does not say how sure it is, so ties go to the more used."""
        rows = self.graph.by_use
        return rows, self._towards(slice(None), np.array([row]))[rows, 0]

    def _towards(self, rows: np.ndarray | slice, columns: np.ndarray) -> np.ndarray:
        queries = self.transform(self.vectors(columns)).T.toarray()
        counts = self.counts if isinstance(rows, slice) else self.counts[rows]
        return (counts @ queries / self._norms[rows, None]).clip(0, 1).round(6)

    @cached_property
    def _norms(self) -> np.ndarray:
        return self.graph.cached(f"{type(self).__name__}-norms", self._measure_norms)["norms"]

    def _measure_norms(self) -> Arrays:
        def lengths(rows: np.ndarray) -> np.ndarray:
            return _lengths(self.transform(self.counts[rows].astype(np.float32)))

        norms, blocks = np.zeros(len(self.knows)), in_blocks(np.flatnonzero(self.knows), BLOCK)
        with Workers() as workers:
            found = track(workers.map(lengths, blocks), "Preparing the measure", len(blocks))
            norms[self.knows] = np.concatenate(list(found))
        return {"norms": np.maximum(norms, 1e-30)}


class CosEntity(Cosine):
    tau = 0.02


class ExpCosEntity(Cosine):
    tau = 0.31

    def transform(self, counts: csr_array) -> csr_array:
        """W + W R: each entity also gives its weight to its related entities."""
        return counts + counts @ self.graph.relatedness

    def verdicts(self, first: np.ndarray, second: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Section 7.1: a related pair is weakly so if CosPPR does not agree."""
        from tagsense.meaning.measures.pagerank import CosPPR

        related = scores >= self.tau
        agreed = np.zeros(len(scores), bool)
        agreed[related] = CosPPR(self.graph).between(first[related], second[related]) >= CosPPR.tau
        return verdicts(related, agreed)


class CosText(Cosine):
    """TF-IDF over each hashtag's meta-document. A word counts once in a post."""

    tau = 0.03
    evidence = "word in its posts"

    @property
    def counts(self) -> csr_array:
        return self.graph.tag_word

    def transform(self, counts: csr_array) -> csr_array:
        return counts @ self._idf

    @cached_property
    def _idf(self) -> csr_array:
        documents = self.counts.shape[0]
        holding = np.maximum(column_counts(self.counts), 1)
        return diags_array(np.log(documents / holding).astype(np.float32), format="csr")


class CosLLDA(Cosine):
    tau = 0.04
    evidence = "word in its posts"

    @cached_property
    def counts(self) -> csr_array:
        return self.graph.cached_matrix("labeled-lda", self._train)

    def _train(self) -> csr_array:
        from tagsense.meaning.measures.labeled_lda import labeled_lda

        return labeled_lda(self.graph)


def _lengths(vectors: csr_array) -> np.ndarray:
    return np.sqrt(squared(vectors).sum(axis=1))


class Reranked(Measure):
    """Too costly to score against every hashtag, so it reranks those that ExpCosEntity puts first."""

    def candidates(self, row: int, n: int) -> tuple[np.ndarray, np.ndarray]:
        rows, _ = self._shortlister.nearest(row, max(SHORTLIST, 2 * n))
        return rows, self.across(np.array([row]), rows)[0]

    @cached_property
    def _shortlister(self) -> Measure:
        return ExpCosEntity(self.graph)
