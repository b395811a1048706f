"""All the posts as numbered words in order, and how each word is written."""

from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.arrays import offsets_of, ranges, rows_in_sorted
from tagsense.base.cache import Arrays
from tagsense.base.counts import incidence
from tagsense.base.workers import Workers
from tagsense.graph.graph import Graph
from tagsense.graph.shards import Shard
from tagsense.text.frequencies import zipf
from tagsense.text.words import SHOUTED, TAG

PROSE_BONUS, SHORT_POST = 0.5, 3  # guesses: the first is added to a cosine, the second is in words


class CorpusWords:
    """Post `i` has the words `word[offsets[i]:offsets[i + 1]]`, which are rows of `graph.words`."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        kept = graph.cached("corpus-words", self._read)
        self.offsets, self.word, self.flags = kept["offsets"], kept["word"], kept["flags"]
        self.vocabulary = graph.words["word"]
        self.plain_uses = kept["plain_uses"]
        """How often each word stands outside hashtags and mentions."""
        self.uppercase_uses = kept["uppercase_uses"]
        """How many of those uses are all in capitals."""
        self.prose = kept["prose"]
        """For each post, a small bonus for being a sentence and not a row of hashtags: 0 to `PROSE_BONUS`."""

    def rows(self, words: pl.Series) -> np.ndarray:
        """Each case-folded word's row, or -1."""
        return rows_in_sorted(self.vocabulary, words)

    def holding(self, posts: np.ndarray, but: int) -> csr_array:
        """These posts by the words that they hold, leaving out uses that have the flag `but`."""
        post, places = ranges(self.offsets[posts], self.offsets[posts + 1] - self.offsets[posts])
        kept = self.flags[places] & but == 0
        return incidence(post[kept], self.word[places[kept]], (len(posts), len(self.vocabulary)))

    def zipf(self, words: pl.Series) -> np.ndarray:
        """Each case-folded word's Zipf frequency in the main language or in English, whichever is higher."""

        def listed(words: pl.Series) -> np.ndarray:
            return np.max([zipf(words, lang) for lang in {self.graph.lang, "en"}], axis=0)

        rows = self.rows(words)
        known = self.graph.cached("word-zipf", lambda: {"zipf": np.append(listed(self.vocabulary), 0)})
        found = known["zipf"][rows]
        if (rows < 0).any():
            found[rows < 0] = listed(words.filter(rows < 0))
        return found

    @cached_property
    def posts(self) -> np.ndarray:
        """How many posts hold each word."""
        return self.graph.words["posts"].to_numpy().clip(1)

    @cached_property
    def idf(self) -> np.ndarray:
        return np.log1p(len(self.graph.posts) / self.posts).astype(np.float32)

    def _read(self) -> Arrays:
        known = self.graph.words["word"]

        def of_shard(shard: Shard) -> tuple[np.ndarray, ...]:
            words = self.graph.shard_words(shard)
            word = rows_in_sorted(known, words.vocabulary).astype(np.int32)[words.word]
            offsets, flags = words.offsets, words.flags
            if not (kept := word >= 0).all():  # a hashtag of format 1 may be split otherwise today
                offsets, word, flags = offsets_of(kept)[offsets], word[kept], flags[kept]
            is_plain = flags & TAG == 0
            lengths = np.diff(offsets)
            prose = PROSE_BONUS * np.diff(offsets_of(is_plain)[offsets]) / (lengths + SHORT_POST)
            uses = word[is_plain], word[flags & (TAG | SHOUTED) == SHOUTED]
            counts = np.stack([np.bincount(each, minlength=len(known)) for each in uses])
            return counts, lengths, word, flags, prose.astype(np.float32)

        parts, uses = [], np.zeros((2, len(known)), np.int64)
        with Workers() as workers:
            for counts, *columns in workers.map(of_shard, self.graph.posts.shards):
                uses += counts
                parts.append(columns)
        lengths, word, flags, prose = map(np.concatenate, zip(*parts, strict=True))
        return {
            "offsets": offsets_of(lengths),
            "word": word,
            "prose": prose,
            "flags": flags,
            "plain_uses": uses[0],
            "uppercase_uses": uses[1],
        }
