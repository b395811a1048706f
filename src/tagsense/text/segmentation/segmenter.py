"""Split hashtags into words."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series
from tagsense.base.errors import TagsenseError
from tagsense.base.workers import Workers
from tagsense.text.frequencies import checked_language
from tagsense.text.hashtags import fold_all
from tagsense.text.segmentation.corpus import Corpus
from tagsense.text.segmentation.lattice import ANY_MARGIN, NO_PATH, Paths, search
from tagsense.text.segmentation.lexicons import lexicon_for
from tagsense.text.segmentation.model import UNIT
from tagsense.text.segmentation.written import Written

BEAM = 3
MARGIN = 4 * UNIT
NAME_BONUS = 3 * UNIT
MOST_SPLITS = 1000
WEIGHED_SPLITS = 16
SMALL_BATCH, LARGE_BATCH = 2048, 16384


@dataclass(frozen=True)
class Split:
    words: list[str]
    score: float
    """The probability that this split is the right one."""


class Segmenter:
    """Splits tags into pieces that keep their case and rejoin to the tag, less its sign and underscores.

    `spellings` (columns `spelling`, without a sign, and `count`) are a corpus's own tags. `names` says
    how surely, from 0 to 1, each folded phrase is a name. Threads may share one segmenter.
    """

    def __init__(
        self,
        lang: str = "en",
        *,
        spellings: pl.DataFrame | None = None,
        names: Callable[[pl.Series], np.ndarray] | None = None,
    ) -> None:
        self.lang = checked_language(lang)
        self._names = names
        self._corpus = None if spellings is None else Corpus(spellings)
        self._lexicon = self._corpus.extend(lexicon_for(lang)) if self._corpus else lexicon_for(lang)

    def segment(self, tag: str) -> list[str]:
        written = Written.one(tag)
        paths = self._search(written, BEAM, MARGIN)
        return written.words(paths.starts[paths.scores.argmax()])

    def segment_many(self, tags: pl.Series | Iterable[str], *, workers: int | None = None) -> pl.Series:
        """A list of words for each tag. A large batch is shared among `workers` threads (all cores)."""
        column = as_series(tags)
        if len(column) <= SMALL_BATCH:
            return self._segment_batch(column)
        with Workers(workers) as pool:
            size = min(LARGE_BATCH, max(SMALL_BATCH, len(column) // pool.count + 1))
            batches = (column.slice(first, size) for first in range(0, len(column), size))
            return pl.concat(pool.map(self._segment_batch, batches))

    def n_best(self, tag: str, n: int = 5) -> list[Split]:
        """The likeliest splits, best first."""
        if not 1 <= n <= MOST_SPLITS:
            raise TagsenseError(f"the number of splits must be from 1 to {MOST_SPLITS}, not {n}")
        written = Written.one(tag)
        (scores,), starts = self._search(written, max(n, WEIGHED_SPLITS), ANY_MARGIN)
        odds = np.exp((scores - scores.max()) / UNIT)
        ranks = np.argsort(-scores, kind="stable")[: min(n, np.count_nonzero(scores > NO_PATH))]
        return [Split(written.words(starts[rank]), float(odds[rank] / odds.sum())) for rank in ranks]

    def _segment_batch(self, tags: pl.Series) -> pl.Series:
        written = Written.many(tags)
        paths = self._search(written, BEAM, MARGIN)
        starts = paths.starts[0]
        if self._names:
            best = np.repeat(paths.scores.argmax(axis=1), np.diff(written.letters.offsets))
            starts = np.choose(best, paths.starts)
        return written.word_lists(starts)

    def _search(self, written: Written, width: int, margin: int) -> Paths:
        letters = self._corpus.respell(written.letters) if self._corpus else written.letters
        paths = search(letters, self._lexicon, width, margin)
        if self._names:
            _favour_names(written, paths, self._names)
        return paths


def _favour_names(written: Written, paths: Paths, names: Callable[[pl.Series], np.ndarray]) -> None:
    """Raise the score of splits that spell a name. Only those that could then win are looked up."""
    scores = paths.scores.T[:BEAM]
    close = scores > scores[0] - NAME_BONUS
    close[0] = close[1]
    if close.any():
        sureness = names(fold_all(written.phrases(paths.starts, close)))
        scores[close] += (NAME_BONUS * np.sqrt(sureness)).astype(np.int64)


def segment(tag: str, lang: str = "en") -> list[str]:
    """`segment("#NASAMoonLanding")` is `["NASA", "Moon", "Landing"]`."""
    return Segmenter(lang).segment(tag)
