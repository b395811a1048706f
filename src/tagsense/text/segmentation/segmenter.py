"""Split hashtags into words."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series
from tagsense.base.errors import TagsenseError
from tagsense.base.workers import Workers
from tagsense.text.languages import checked_language
from tagsense.text.normalize import fold_all
from tagsense.text.segmentation.corpus_spellings import CorpusSpellings
from tagsense.text.segmentation.crf import UNIT, lexicon_for
from tagsense.text.segmentation.guessing import prefer_other_languages
from tagsense.text.segmentation.letters import Letters, TagText
from tagsense.text.segmentation.viterbi import (
    ANY_MARGIN,
    NO_PATH,
    Paths,
    blank_lexicon,
    keys_of,
    read_only,
    search,
    word_rows,
)

# Chosen by cross-validation: a wider search finds no more right splits.
BEAM = 3
MARGIN = 4 * UNIT
NAME_BONUS = 3 * UNIT
MOST_SPLITS = 1000
NORMALISING_SPLITS = 16
SMALL_BATCH, LARGE_BATCH = 2048, 16384


@dataclass(frozen=True)
class Split:
    """One way to split a tag."""

    words: list[str]
    score: float
    """The probability that this split is the right one."""


class Segmenter:
    """Splits tags into words that keep their case and rejoin to the tag, less its sign and underscores.

    Threads may share one segmenter.

    Args:
        lang: The language of the tags. By default, each tag's is chosen from its script and letters.
        spellings: A corpus's own tags, with the columns `spelling` (without a sign) and `count`.
        names: Gives the probability that each case-folded phrase is a name.

    Example:
        >>> Segmenter("fr").segment("#fêtedelété")
        ['fête', 'de', 'l', 'été']
    """

    def __init__(
        self,
        lang: str | None = None,
        *,
        spellings: pl.DataFrame | None = None,
        names: Callable[[pl.Series], np.ndarray] | None = None,
    ) -> None:
        self.lang = None if lang is None else checked_language(lang)
        self._names = names
        self._corpus = None if spellings is None else CorpusSpellings(spellings)
        lexicon = lexicon_for(lang or "en")
        self._lexicon = self._corpus.extend(lexicon) if self._corpus else lexicon

    def segment(self, tag: str) -> list[str]:
        """Split one tag.

        Args:
            tag: A hashtag or a mention, with or without its sign.

        Returns:
            Its words.

        Example:
            >>> Segmenter().segment("#nbafinals")
            ['nba', 'finals']
        """
        written = TagText.one(tag)
        paths = self._search(written, BEAM, MARGIN)
        return written.words(paths.starts[paths.scores.argmax()])

    def segment_many(self, tags: pl.Series | Iterable[str], *, workers: int | None = None) -> pl.Series:
        """Split many tags, far faster than a loop over `segment`.

        Args:
            tags: A list or a column of tags.
            workers: How many threads to use. By default, one a core.

        Returns:
            A column with a list of words for each tag.

        Example:
            >>> Segmenter().segment_many(["#nbafinals", "@green_apple"]).to_list()
            [['nba', 'finals'], ['green', 'apple']]
        """
        column = as_series(tags)
        if len(column) <= SMALL_BATCH:
            return self._segment_batch(column)
        with Workers(workers) as pool:
            size = min(LARGE_BATCH, max(SMALL_BATCH, len(column) // pool.count + 1))
            batches = (column.slice(first, size) for first in range(0, len(column), size))
            return pl.concat(pool.map(self._segment_batch, batches))

    def n_best(self, tag: str, n: int = 5) -> list[Split]:
        """The likeliest splits of one tag.

        Args:
            tag: A hashtag or a mention.
            n: How many splits, at most 1,000.

        Returns:
            The splits, best first.

        Example:
            >>> [split.words for split in Segmenter().n_best("#therapist", 2)]
            [['therapist'], ['the', 'rapist']]
        """
        if not 1 <= n <= MOST_SPLITS:
            raise TagsenseError(f"the number of splits must be from 1 to {MOST_SPLITS}, not {n}")
        written = TagText.one(tag)
        (scores,), starts = self._search(written, max(n, NORMALISING_SPLITS), ANY_MARGIN)
        odds = np.exp((scores - scores.max()) / UNIT)
        ranks = np.argsort(-scores, kind="stable")[: min(n, np.count_nonzero(scores > NO_PATH))]
        return [Split(written.words(starts[rank]), float(odds[rank] / odds.sum())) for rank in ranks]

    def _segment_batch(self, tags: pl.Series) -> pl.Series:
        written = TagText.many(tags)
        paths = self._search(written, BEAM, MARGIN)
        starts = paths.starts[0]
        if self._names:
            best = np.repeat(paths.scores.argmax(axis=1), np.diff(written.letters.offsets))
            starts = np.choose(best, paths.starts)
        return written.word_lists(starts)

    def _search(self, written: TagText, width: int, margin: int) -> Paths:
        letters = self._corpus.respell(written.letters) if self._corpus else written.letters
        paths = search(letters, self._lexicon, width, margin)
        if self.lang is None:
            prefer_other_languages(letters, paths, margin)
        if self._names:
            _favour_names(written, paths, self._names)
        return paths


def _favour_names(written: TagText, paths: Paths, names: Callable[[pl.Series], np.ndarray]) -> None:
    """Raise the score of splits that spell a name. Only those that could then win are looked up."""
    scores = paths.scores.T[:BEAM]
    close = scores > scores[0] - NAME_BONUS
    close[0] = close[1]
    if close.any():
        probabilities = names(fold_all(written.phrases(paths.starts, close)))
        scores[close] += (NAME_BONUS * np.sqrt(probabilities)).astype(np.int64)


def segment(tag: str, lang: str | None = None) -> list[str]:
    """Split a hashtag into words. For many tags, make a `Segmenter`.

    Args:
        tag: A hashtag or a mention, with or without its sign.
        lang: Its language. By default, it is chosen from the tag's script and letters.

    Returns:
        Its words, in their own case.

    Example:
        >>> segment("#NASAMoonLanding")
        ['NASA', 'Moon', 'Landing']
    """
    return Segmenter(lang).segment(tag)


_UNKNOWN = -1  # for each letter outside the vocabulary's words; all else scores 0


class Vocabulary:
    """Gotti, Langlais and Farzindar's segmentation (section 3.3): every split into known words and numbers.

    Args:
        words: The known words. Case is ignored.

    Example:
        >>> vocabulary = Vocabulary(["hockey", "hoc", "key", "day"])
    """

    def __init__(self, words: pl.Series | Iterable[str]) -> None:
        letters = Letters.of(as_series(words))
        known = word_rows(np.unique(keys_of(letters)), scores=0)
        lexicon = blank_lexicon(known)
        lexicon.letter_scores[:] = _UNKNOWN
        lexicon.letter_scores[ord("0") : ord("9") + 1] = 0
        self._lexicon = read_only(lexicon)

    def can_split(self, tags: pl.Series | Iterable[str]) -> np.ndarray:
        """Which tags have a split.

        Args:
            tags: A list or a column of tags.

        Returns:
            A Boolean for each.

        Example:
            >>> Vocabulary(["hockey", "day"]).can_split(["#HockeyDay", "#HockeyNight"]).tolist()
            [True, False]
        """
        return search(TagText.many(tags).letters, self._lexicon, 1, margin=0).scores[:, 0] == 0

    def all_splits(self, tag: str) -> Iterator[list[str]]:
        """Every split of one tag.

        Args:
            tag: A hashtag or a mention.

        Returns:
            The splits, found as they are asked for, since a long tag can have very many.

        Example:
            >>> list(Vocabulary(["hockey", "hoc", "key", "day"]).all_splits("#HockeyDay"))
            [['Hockey', 'Day'], ['Hoc', 'key', 'Day']]
        """
        written, given = TagText.one(tag), 0
        while True:
            paths = search(written.letters, self._lexicon, 4 * given + 8, margin=0)
            for score, starts in zip(paths.scores[0, given:], paths.starts[given:], strict=True):
                if score != 0:
                    return
                yield written.words(starts)
            given = len(paths.starts)
