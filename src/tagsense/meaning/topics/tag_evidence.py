"""What the names of topics say about a hashtag: by its posts, its own words and the hashtags like it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tagsense.base.arrays import ranges, rows_in_sorted
from tagsense.base.cache import Arrays
from tagsense.base.counts import squared
from tagsense.embedding.encoders import Encoder
from tagsense.embedding.space import Space
from tagsense.embedding.terms import commonest
from tagsense.meaning.query import Query
from tagsense.meaning.topics import name_evidence
from tagsense.meaning.topics.name_evidence import NameEvidence
from tagsense.meaning.topics.prediction import fitted_weights

FEATURES = (*name_evidence.FEATURES, "own_words", "shared_words", "signature")

# Bounds on time. Seeds are sought among the most used hashtags, and so many have their own words encoded.
TYPICAL_TAGS, ENCODED_TAGS = 3000, 20_000
# Chosen on the tuning labels.
_STRONGEST_SEEDS = 15
_SHARED_WORDS_PRIOR = 0.01


class TagEvidence:
    def __init__(self, space: Space, encoder: Encoder, topics: Sequence[str]) -> None:
        self._space, self._encoder, graph = space, encoder, space.graph
        self._typical = rows = commonest(graph.hashtags, TYPICAL_TAGS)
        weights = np.log(space.posts[rows] + 0.5)
        self.names = NameEvidence(
            encoder, topics, space.text_vectors(rows), space.vectors[rows], weights, _STRONGEST_SEEDS
        )
        # For each word, how much of its use is by each topic's seeds; the last column is all its use.
        self._votes = np.column_stack([self.names.seeds, weights])
        self._word_votes = squared(space.placed.vectors.tfidf[rows]).T @ self._votes
        self._own_words = graph.cached(f"tag-texts-{encoder.fingerprint}", self._encode_own_words)
        self._posts_by_author = pl.Series("author", graph.post_authors).value_counts(name="written")

    def log_odds(self, tags: Query) -> np.ndarray:
        """Against "no topic". NaN for a hashtag that the encoder cannot read."""
        features, is_read = self.features(tags)
        odds = features @ fitted_weights("hashtags", FEATURES, self._encoder)
        odds[tags.unseen] = features[tags.unseen] @ fitted_weights("unseen_hashtags", FEATURES, self._encoder)
        return np.where(is_read[:, None], odds, np.nan)

    def features(self, tags: Query) -> tuple[np.ndarray, np.ndarray]:
        """Hashtags by topics by `FEATURES`, and whether the encoder can read each hashtag."""
        space = self._space
        texts = space.text_vectors(tags.rows) * tags.in_corpus[:, None]
        if len(unseen := np.flatnonzero(tags.unseen)):
            words = tags.take(unseen).words(space.graph)
            texts[unseen] = self._encoder.encode([" ".join(each) for each in words])
        places = rows_in_sorted(pl.Series(self._own_words["rows"]), pl.Series(tags.rows, dtype=pl.Int64))
        own_words = self.names.cosines(
            np.where(places[:, None] < 0, texts, self._own_words["vectors"][places])
        )
        signature = np.broadcast_to(self._signature(tags)[:, None], own_words.shape)
        own = np.stack([own_words, self._shared_words(tags), signature], axis=-1)
        by_names = self.names.features(texts, tags.vectors(space))
        return np.concatenate([by_names, own], axis=-1), texts.any(axis=1)

    def _shared_words(self, tags: Query) -> np.ndarray:
        """The share of seeds among the other hashtags whose posts use the same rare words.

        This finds what the encoder does not know, such as a bill's or a new disease's name.
        """
        words = squared(self._space.placed.vectors.tfidf[tags.rows])
        places = rows_in_sorted(pl.Series(self._typical), pl.Series(tags.rows, dtype=pl.Int64))
        own_votes = self._votes[places] * (squared(words).sum(axis=1) * (places >= 0))[:, None]
        votes = (words @ self._word_votes - own_votes).clip(0) * tags.in_corpus[:, None]
        return np.sqrt(votes[:, :-1] / (votes[:, -1:] + _SHARED_WORDS_PRIOR))

    def _signature(self, tags: Query) -> np.ndarray:
        """Near 1 for a hashtag that one author puts on all their posts, such as their town or their motto.

        Its square is the probability that two of its posts have one author, whose next post has it too.
        """
        graph = self._space.graph
        uses, sizes = graph.tag_post, tags.posts(self._space).astype(np.int64)
        tag, places = ranges(uses.indptr[tags.rows], sizes)
        counts = (
            pl.DataFrame({"tag": tag, "author": graph.post_authors[uses.indices[places]]})
            .group_by("tag", "author")
            .len()
            .filter(pl.col("len") > 1, pl.col("author") != 0)
            .join(self._posts_by_author, "author")
            .sort("tag", "author")
        )
        tag, used = counts["tag"].to_numpy(), counts["len"].to_numpy().astype(np.float64)
        shares = (used / sizes[tag]) ** 2 * (used - 1) / counts["written"].to_numpy()
        return np.sqrt(np.bincount(tag, shares, len(sizes)))

    def _encode_own_words(self) -> Arrays:
        rows = commonest(self._space.graph.hashtags, ENCODED_TAGS)
        return {"rows": rows, "vectors": self._space.encode_names(rows)}
