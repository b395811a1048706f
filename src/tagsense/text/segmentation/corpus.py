"""What a corpus's own spellings say: `#NBAFinals` splits `#nbafinals`, and shows that `NBA` is a word."""

from functools import cache

import numpy as np
import polars as pl

from tagsense.text.segmentation.lattice import (
    EMPTY,
    WORD,
    Lexicon,
    hash_table,
    keys_of,
    read_only,
    sieve,
    word_rows,
)
from tagsense.text.segmentation.letters import APART, BOUND, CASE_CHANGE, NUMBER_EDGE, Letters, gaps_like
from tagsense.text.segmentation.model import UNIT

LEAST_SHARE = 0.05  # of a tag's uses, so that one joker's #TheRapist leaves #therapist alone
SHORTEST_WORD = 3
# In nats: the score of a word that one tag marks out, and its gain with the logarithm of such tags.
ONCE_MARKED = -10.0
GAIN = 1.0


class Corpus:
    """`spellings` has a row for each `spelling` of a tag, without its sign, and its `count` of uses."""

    def __init__(self, spellings: pl.DataFrame) -> None:
        spellings = spellings.sort("spelling")
        self._tags = tags = Letters.of(spellings["spelling"])
        self._models = (
            pl.DataFrame({"key": keys_of(tags), "count": spellings["count"]})
            .with_columns(first=tags.offsets[:-1], size=np.diff(tags.offsets), marked=_marked(tags))
            .filter("marked", pl.col("count") >= LEAST_SHARE * pl.col("count").sum().over("key"))
            .sort("key", "count", descending=[False, True], maintain_order=True)
            .filter(pl.col("key").is_first_distinct())
        )

    def respell(self, tags: Letters) -> Letters:
        """Give each tag that marks no word the gaps of its commonest spelling that does."""
        if self._models.is_empty():
            return tags
        known, keys = self._models["key"].to_numpy(), keys_of(tags)
        plain = np.flatnonzero(~_marked(tags))
        rows = np.searchsorted(known, keys[plain]).clip(max=len(known) - 1)
        found = known[rows] == keys[plain]
        models = self._models[rows[found]]
        sizes, gaps = models["size"].to_numpy(), tags.gaps.copy()
        places, lent = _runs(tags.offsets[plain[found]], sizes), _runs(models["first"].to_numpy(), sizes)
        gaps[places] = np.where(gaps[places] == BOUND, BOUND, self._tags.gaps[lent])
        return tags._replace(gaps=gaps)

    def extend(self, lexicon: Lexicon) -> Lexicon:
        """With the words that the corpus marks out, where that makes them likelier than they were."""
        listed = lexicon.words[lexicon.words["key"] != EMPTY]
        if not len(listed):  # a language without a list has no scale to score words on
            return lexicon
        places = _runs(self._models["first"].to_numpy(), self._models["size"].to_numpy())
        offsets = np.append(np.flatnonzero(_word_starts()[self._tags.gaps[places]]), len(places))
        pieces = self._tags._replace(letters=self._tags.letters[places], offsets=offsets)
        keys, counts = np.unique(keys_of(pieces)[np.diff(offsets) >= SHORTEST_WORD], return_counts=True)
        marked = word_rows(keys, UNIT * (ONCE_MARKED + GAIN * np.log(counts))[:, None])
        rows = np.searchsorted(listed["key"], keys).clip(max=len(listed) - 1)
        old = listed["key"][rows] == keys
        listed["scores"][rows[old]] = np.maximum(listed["scores"][rows[old]], marked["scores"][old])
        words = hash_table(np.concatenate([listed, marked[~old]], dtype=WORD))
        return read_only(lexicon._replace(words=words, sieve=lexicon.sieve | sieve(keys)))


@cache
def _marks() -> np.ndarray:
    marks = gaps_like(CASE_CHANGE)
    marks[APART] = True
    return marks


def _word_starts() -> np.ndarray:
    return _marks() | gaps_like(NUMBER_EDGE)


def _marked(tags: Letters) -> np.ndarray:
    """Whether each tag shows, by case or underscores, where a second word starts."""
    return np.diff(np.searchsorted(np.flatnonzero(_marks()[tags.gaps]), tags.offsets)) > 1


def _runs(firsts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges that start at `firsts`, end to end."""
    return np.arange(sizes.sum()) + np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes)
