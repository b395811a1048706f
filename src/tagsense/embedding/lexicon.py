"""What is kept of the corpus's words, so that any other text can be placed as its tags were."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from tagsense.base.counts import incidence
from tagsense.base.files import Files
from tagsense.embedding.languages import without
from tagsense.embedding.static import static_vectors
from tagsense.text.hashtags import fold


@dataclass(frozen=True)
class Lexicon:
    words: pl.Series  # sorted
    weights: np.ndarray
    usage: np.ndarray
    language_axes: np.ndarray

    def sums(self, texts: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        """The wording and the usage of each list of words. A word that is new has no usage."""
        folded = pl.Series([fold(word) for words in texts for word in words], dtype=pl.String)
        distinct = folded.unique().sort()
        owners = np.repeat(np.arange(len(texts)), [len(words) for words in texts])
        bags = incidence(owners, distinct.search_sorted(folded).to_numpy(), (len(texts), len(distinct)))
        bags = bags.astype(np.float32)

        rows = self.words.search_sorted(distinct).to_numpy()
        known = np.flatnonzero(rows < self.words.search_sorted(distinct, side="right").to_numpy())
        static = static_vectors(distinct.to_list())
        static[known] *= self.weights[rows[known], None]
        return without(bags @ static, self.language_axes), bags[:, known] @ self.usage[rows[known]]

    def write(self, files: Files) -> None:
        files.write_table("words", pl.DataFrame({"word": self.words, "weight": self.weights}))
        files.write_array("usage", self.usage)
        files.write_array("language_axes", self.language_axes)

    @classmethod
    def read(cls, files: Files) -> Lexicon:
        words = files.table("words").rechunk()
        return cls(
            words["word"], words["weight"].to_numpy(), files.array("usage"), files.array("language_axes")
        )
