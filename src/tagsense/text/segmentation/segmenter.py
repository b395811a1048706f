"""Split hashtags into words."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

import numpy as np
import polars as pl
import regex

from tagsense.text.frequencies import word_list

_SHAPES = regex.compile(r"\d+|\p{Lu}+(?!\p{Ll})|\p{Lu}?[^\p{Lu}\d_]+")


class Segmenter:
    """Splits hashtags into the likeliest run of words."""

    def __init__(
        self,
        lang: str = "en",
        *,
        spellings: pl.DataFrame | None = None,
        names: Callable[[pl.Series], np.ndarray] | None = None,
    ) -> None:
        self.lang = lang
        self._zipf = dict(word_list(lang).iter_rows())

    def segment(self, tag: str) -> list[str]:
        return [word for run in _SHAPES.findall(tag.lstrip("#@")) for word in self._split(run)]

    def segment_many(self, tags: pl.Series | Iterable[str]) -> pl.Series:
        return pl.Series("words", [self.segment(tag) for tag in tags], dtype=pl.List(pl.String))

    def _split(self, run: str) -> list[str]:
        if run.lower() in self._zipf or run.isdigit() or not self._zipf:
            return [run]
        best: list[tuple[float, int]] = [(0.0, 0)]
        for end in range(1, len(run) + 1):
            best.append(
                max(
                    (best[at][0] + self._zipf.get(run[at:end].lower(), 1.3 * (at - end)) - 10, at)
                    for at in range(max(0, end - 20), end)
                )
            )
        words, end = [], len(run)
        while end:
            words.append(run[best[end][1] : end])
            end = best[end][1]
        return words[::-1]


def all_splits(tag: str, vocabulary: Collection[str]) -> Iterator[list[str]]:
    """Every split of a tag into a vocabulary's words and numbers."""
    tag = tag.lstrip("#@")
    if not tag:
        yield []
    for end in range(len(tag), 0, -1):
        if tag[:end].casefold() in vocabulary or tag[:end].isdigit():
            for rest in all_splits(tag[end:], vocabulary):
                yield [tag[:end], *rest]


_segmenter = cache(Segmenter)


def segment(tag: str, lang: str = "en") -> list[str]:
    return _segmenter(lang).segment(tag)
