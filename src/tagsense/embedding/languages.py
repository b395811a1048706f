"""Keep a tag's language, and the small words of that language, from passing for its meaning."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.linalg import principal_axes, unit
from tagsense.text.frequencies import zipf

_LEAST_TAGS = 10
_LEAST_SHARE = 0.01
_HALF_WEIGHT_ZIPF = 5.5


def main_languages(tag_languages: pl.Series) -> list[str]:
    """The commonest language among these tags, and any other that has a fair share of them."""
    counts = dict(tag_languages.drop_nulls().value_counts().sort(tag_languages.name).iter_rows())
    enough = min(max(_LEAST_TAGS, _LEAST_SHARE * len(tag_languages)), max(counts.values(), default=0))
    return [lang for lang, count in counts.items() if count >= enough]


def word_weights(words: pl.Series, languages: list[str]) -> np.ndarray:
    """Near 0 for the likes of "les" and "und". The static vectors know only English's small words as such."""
    commonness = np.zeros(len(words), np.float32)
    for lang in set(languages) - {"en"}:
        commonness = np.maximum(commonness, zipf(words, lang))
    return 1 / (1 + 10 ** (commonness - _HALF_WEIGHT_ZIPF))


def language_axes(bags: csr_array, table: np.ndarray, tag_languages: pl.Series) -> np.ndarray:
    """The directions (columns) in which the main languages' tags differ on average."""
    languages = main_languages(tag_languages)
    if len(languages) < 2:
        return np.zeros((table.shape[1], 0), np.float32)
    vectors = unit(bags @ table)
    means = np.array([vectors[tag_languages.eq_missing(lang).to_numpy()].mean(axis=0) for lang in languages])
    return principal_axes(means - means.mean(axis=0), len(languages) - 1)[0]


def without(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return vectors - vectors @ axes @ axes.T if axes.size else vectors
