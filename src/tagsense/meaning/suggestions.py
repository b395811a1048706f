"""Hashtags for a draft post, ranked by a few kinds of evidence from the analysed posts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.cache import Arrays
from tagsense.base.linalg import largest, softmax
from tagsense.embedding.space import Space
from tagsense.embedding.terms import commonest
from tagsense.text.segmentation.segmenter import Segmenter
from tagsense.text.tokens import find_hashtags, tokenize
from tagsense.text.words import read_words

# Fitted by training/meaning.py: the weights of `Candidates.evidence`, for a tiny corpus and for a vast one.
WEIGHTS = np.array([[0.68, 5.28, 0.43, 0.51], [0.29, 2.95, 0.67, 0.5]])

_SUGGESTED_TAGS = 50_000  # only the most-used tags are ever proposed
_SHORTLIST = 50
_PRIOR_POSTS = 30  # how many of the corpus's posts a tag's word frequencies are smoothed with


@dataclass(frozen=True)
class Candidates:
    rows: np.ndarray
    evidence: np.ndarray
    """For each: log posts, fused relatedness to the draft, word likelihood, log votes."""


class Suggester:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._graph = space.graph
        index = self._graph.kept("suggestions-1", self._index_by_word)
        self._rows = index["rows"]
        shape = (len(index["indptr"]) - 1, len(self._rows))
        self._word_tag = csr_array((index["counts"], index["tags"], index["indptr"]), shape=shape)
        self._posts = self._graph.hashtags["posts"].to_numpy()[self._rows]

    def suggest(self, text: str, n: int = 5) -> pl.DataFrame:
        """hashtag, score, posts: none that the draft has already, and none if it has no words.

        A score is the tag's share of the odds among the tags considered, so scores add up to 1 at most.
        """
        found = self.candidates(self.words([text])[0], max(n, _SHORTLIST))
        fresh = ~np.isin(found.rows, self._graph.rows(tag.text for tag in find_hashtags(text)))
        odds = found.evidence[fresh] @ (self._space.maturity_mix @ WEIGHTS)
        scores = softmax(odds) if len(odds) else odds
        best = largest(scores, n)
        chosen = self._graph.hashtags[found.rows[fresh][best]]
        return chosen.select("hashtag", pl.Series("score", scores[best].round(4)), "posts")

    def words(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's words, with its hashtags and mentions read as words, as in the analysis."""
        found = read_words(tokenize(texts), lambda tags: self._segmenter.segment_many(tags))
        words = found.vocabulary.gather(found.word).to_list()
        return [words[start:end] for start, end in pairwise(found.offsets)]

    def candidates(self, words: Sequence[str], count: int = _SHORTLIST) -> Candidates:
        """The tags that are among the `count` best by some kind of evidence."""
        if not words:
            return Candidates(np.zeros(0, np.int64), np.zeros((0, WEIGHTS.shape[1])))
        vector = self._space.place(words)
        likelihood, votes = self._word_evidence(words)
        near = self._space.core[largest(self._space.core_vectors @ vector, count)]
        lists = [largest(likelihood, count), largest(votes, count), np.searchsorted(self._rows, near)]
        tags = np.unique(np.concatenate(lists))
        rows = self._rows[tags]
        cosines = self._space.vectors[rows] @ vector
        evidence = [np.log(self._posts[tags]), cosines, likelihood[tags], np.log(votes[tags] + 1e-3)]
        return Candidates(rows, np.column_stack(evidence))

    def _word_evidence(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """By tag: the smoothed log-likelihood ratio of the words, and the sum of P(tag | word)."""
        vocabulary = self._graph.words
        known = vocabulary["word"].is_in(list(words)).arg_true().to_numpy()
        counts = self._word_tag[known]
        word_posts = np.repeat(vocabulary["posts"].to_numpy()[known], np.diff(counts.indptr))
        expected = word_posts * (_PRIOR_POSTS / len(self._graph.posts))

        def by_tag(values: np.ndarray) -> np.ndarray:
            return np.bincount(counts.indices, values, len(self._rows))

        likelihood = by_tag(np.log1p(counts.data / expected)) - len(known) * np.log1p(
            self._posts / _PRIOR_POSTS
        )
        # Words of one post are far from independent, so a long one's evidence is damped.
        return likelihood / np.sqrt(len(known) + 1), by_tag(counts.data / (word_posts + 2))

    def _index_by_word(self) -> Arrays:
        rows = commonest(self._graph.hashtags, _SUGGESTED_TAGS)
        matrix = self._graph.tag_word[rows].T.tocsr()
        return {"rows": rows, "counts": matrix.data, "tags": matrix.indices, "indptr": matrix.indptr}

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(self._graph.lang)
