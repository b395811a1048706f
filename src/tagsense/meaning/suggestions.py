"""Hashtags for a draft post, ranked by a few kinds of evidence from the analysed posts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import cast

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series, rows_in_sorted
from tagsense.base.linalg import largest, softmax
from tagsense.embedding.projection import corpus_size
from tagsense.embedding.space import Space
from tagsense.embedding.terms import commonest
from tagsense.text.sites import Site
from tagsense.text.tokens import find_hashtags

# Fitted by training/meaning.py: the weights of `Proposals.evidence`, for a tiny corpus and for a vast one.
WEIGHTS = np.array([[0.71, 5.17, 0.43, 0.47], [0.29, 2.53, 0.69, 0.48]])

_SUGGESTED_TAGS = 50_000  # only the most-used tags are ever proposed
_SHORTLIST = 50
_PRIOR_POSTS = 30  # a guess: how many of the corpus's posts a tag's word frequencies are smoothed with


@dataclass(frozen=True)
class Proposals:
    rows: np.ndarray
    evidence: np.ndarray
    """For each: log posts, dense cosine with the draft, word likelihood, log votes."""


class Suggester:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._graph = graph = space.graph
        self._rows = commonest(graph.hashtags, _SUGGESTED_TAGS)
        self._word_tag = graph.cached_matrix("word-tag", lambda: graph.tag_word[self._rows].T.tocsr())
        self._posts = space.posts[self._rows]

    def suggest(self, text: str, n: int = 5) -> pl.DataFrame:
        """hashtag, score, posts: none that the draft has already, and none if it has no words.

        A score is the tag's probability among the tags considered, so scores add up to 1 at most.
        """
        found = self.proposals(self.words([text])[0], max(n, _SHORTLIST))
        fresh = ~np.isin(
            found.rows,
            self._graph.rows(
                tag.text for tag in find_hashtags(text, site=cast(Site, self._graph.manifest.site))
            ),
        )
        logits = found.evidence[fresh] @ (corpus_size(self._space.posts) @ WEIGHTS)
        scores = softmax(logits) if len(logits) else logits
        best = largest(scores, n)
        chosen = self._graph.hashtags[found.rows[fresh][best]]
        return chosen.select("hashtag", pl.Series("score", scores[best].round(4)), "posts")

    def words(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's words, read as the analysed posts were."""
        found = self._graph.read_words(as_series(texts))
        words = found.vocabulary.gather(found.word).to_list()
        return [words[start:end] for start, end in pairwise(found.offsets)]

    def proposals(self, words: Sequence[str], count: int = _SHORTLIST) -> Proposals:
        """The tags that are among the `count` best by some kind of evidence."""
        if not words:
            return Proposals(np.zeros(0, np.int64), np.zeros((0, WEIGHTS.shape[1])))
        vector = self._space.place_many([words])[0]
        likelihood, votes = self._word_evidence(words)
        near = self._space.core[largest(self._space.core_vectors @ vector, count)]
        lists = [largest(likelihood, count), largest(votes, count), np.searchsorted(self._rows, near)]
        tags = np.unique(np.concatenate(lists))
        rows = self._rows[tags]
        cosines = self._space.vectors[rows] @ vector
        evidence = [np.log(self._posts[tags]), cosines, likelihood[tags], np.log(votes[tags] + 1e-3)]
        return Proposals(rows, np.column_stack(evidence))

    def _word_evidence(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """By tag: the smoothed log-likelihood ratio of the words, and the sum of P(tag | word)."""
        vocabulary = self._graph.words
        known = np.unique(rows_in_sorted(vocabulary["word"], as_series(words)))
        known = known[known >= 0]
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
