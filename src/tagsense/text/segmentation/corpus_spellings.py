"""Evidence from a corpus's spellings: `#NBAFinals` splits `#nbafinals`, and makes `NBA` a word."""

from functools import cache

import numpy as np
import polars as pl

from tagsense.base.arrays import find_sorted, ranges
from tagsense.text.segmentation.crf import UNIT
from tagsense.text.segmentation.letters import (
    ALWAYS_CUT,
    CASE_CHANGE,
    NEVER_CUT,
    NUMBER_EDGE,
    Letters,
    gaps_like,
)
from tagsense.text.segmentation.viterbi import (
    EMPTY,
    WORD,
    Lexicon,
    bloom_filter,
    hash_table,
    keys_of,
    read_only,
    word_rows,
)

# Guesses.
LEAST_SHARE = 0.05  # of a tag's uses, so that one joker's #TheRapist leaves #therapist alone
SHORTEST_WORD = 3
# In nats, guessed: the score of a word that one tag delimits, and its gain with the log of such tags.
ONCE_MARKED = -10.0
GAIN = 1.0


class CorpusSpellings:
    """`spellings` has a row for each `spelling` of a tag, without its sign, and its `count` of uses."""

    def __init__(self, spellings: pl.DataFrame) -> None:
        spellings = spellings.sort("spelling")
        self._tags = tags = Letters.of(spellings["spelling"])
        self._examples = (
            pl.DataFrame({"key": keys_of(tags), "count": spellings["count"]})
            .with_columns(first=tags.offsets[:-1], size=np.diff(tags.offsets), marked=_marked(tags))
            .filter("marked", pl.col("count") >= LEAST_SHARE * pl.col("count").sum().over("key"))
            .sort("key", "count", descending=[False, True], maintain_order=True)
            .filter(pl.col("key").is_first_distinct())
        )

    def respell(self, tags: Letters) -> Letters:
        """Give each tag without capitals or underscores those of its commonest spelling that has them."""
        if self._examples.is_empty():
            return tags
        plain = np.flatnonzero(~_marked(tags))
        rows, found = find_sorted(self._examples["key"].to_numpy(), keys_of(tags)[plain])
        examples = self._examples[rows[found]]
        sizes, gaps = examples["size"].to_numpy(), tags.gaps.copy()
        _, places = ranges(tags.offsets[plain[found]], sizes)
        _, copied = ranges(examples["first"].to_numpy(), sizes)
        gaps[places] = np.where(gaps[places] == NEVER_CUT, NEVER_CUT, self._tags.gaps[copied])
        return tags._replace(gaps=gaps)

    def extend(self, lexicon: Lexicon) -> Lexicon:
        """The lexicon with the words that capitals and underscores delimit, where that raises their score."""
        listed = lexicon.words[lexicon.words["key"] != EMPTY]
        if not len(listed):  # a language without a list has no scale to score words on
            return lexicon
        _, places = ranges(self._examples["first"].to_numpy(), self._examples["size"].to_numpy())
        offsets = np.append(np.flatnonzero(_word_starts()[self._tags.gaps[places]]), len(places))
        pieces = self._tags._replace(letters=self._tags.letters[places], offsets=offsets)
        keys, counts = np.unique(keys_of(pieces)[np.diff(offsets) >= SHORTEST_WORD], return_counts=True)
        marked = word_rows(keys, UNIT * (ONCE_MARKED + GAIN * np.log(counts))[:, None])
        rows, old = find_sorted(listed["key"], keys)
        listed["scores"][rows[old]] = np.maximum(listed["scores"][rows[old]], marked["scores"][old])
        words = hash_table(np.concatenate([listed, marked[~old]], dtype=WORD))
        return read_only(lexicon._replace(words=words, bloom=lexicon.bloom | bloom_filter(keys)))


@cache
def _marks() -> np.ndarray:
    marks = gaps_like(CASE_CHANGE)
    marks[ALWAYS_CUT] = True
    return marks


def _word_starts() -> np.ndarray:
    return _marks() | gaps_like(NUMBER_EDGE)


def _marked(tags: Letters) -> np.ndarray:
    """Whether each tag shows, by case or underscores, where a second word starts."""
    return tags.count_marked(_marks()[tags.gaps]) > 1
