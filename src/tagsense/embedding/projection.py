"""From a hashtag's text vector and LSA vector to its dense vector: a smoothed part and a whitened part."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl

from tagsense.base.kmeans import kmeans
from tagsense.base.linalg import centred, principal_axes, shrunk_mean, softmax, unit, weighted_concat

SMOOTHED_DIMENSIONS = 48
WHITENED_DIMENSIONS = 208
DIMENSIONS = SMOOTHED_DIMENSIONS + WHITENED_DIMENSIONS

# For a tiny corpus and for a vast one (see `corpus_size`), chosen on the labelled hashtags' tuning half.
LSA_WEIGHT = (0.0, 0.3)
SMOOTHED_WEIGHT = (0.6, 0.9)
CENTROIDS = (100, 400)
SHARPNESS = (6.0, 14.0)
WHITENING = (0.0, 0.5)

HALF_SIZE_TAGS = 300
LEAST_LANGUAGE_TAGS = 10


def corpus_size(posts: np.ndarray) -> np.ndarray:
    """Two weights that add up to 1, for a tiny corpus's setting and a vast one's, from each tag's posts.

    The more hashtags have ten posts, the more a corpus's own statistics are worth beside the encoder.
    """
    well_used = (posts >= 10).sum()
    return np.array([HALF_SIZE_TAGS, well_used]) / (HALF_SIZE_TAGS + well_used)


@dataclass(frozen=True)
class Projection:
    text_mean: np.ndarray
    lsa_mean: np.ndarray
    language_axes: np.ndarray
    """The directions (columns) in which the text vectors of different languages differ on average."""
    input_weights: np.ndarray
    """Of the text vector and the LSA vector."""
    reducing_axes: np.ndarray
    centroids: np.ndarray
    sharpness: np.ndarray
    """How much more a near centroid counts than a far one."""
    smoothed_mean: np.ndarray
    whitening_axes: np.ndarray
    output_weights: np.ndarray
    """Of the smoothed part and the whitened part."""

    @classmethod
    def fit(cls, text: np.ndarray, lsa: np.ndarray, languages: pl.Series, size: np.ndarray) -> Projection:
        text_mean, lsa_mean = shrunk_mean(text), shrunk_mean(lsa)
        text, lsa = centred(text, text_mean), centred(lsa, lsa_mean)
        language_axes = _language_axes(text, languages)
        text = _without(text, language_axes)

        # LSA knows of no word's translation, so it would set languages apart again.
        input_weights = np.array([1, 0 if language_axes.size else size @ LSA_WEIGHT])
        both = weighted_concat([text, lsa], input_weights)
        reducing_axes = _padded(principal_axes(both, SMOOTHED_DIMENSIONS)[0], SMOOTHED_DIMENSIONS)
        reduced = unit(both @ reducing_axes)
        centroids = kmeans(reduced, min(int(size @ CENTROIDS), len(reduced)), restarts=1).centres
        sharpness = np.array([size @ SHARPNESS], np.float32)

        axes, variances = principal_axes(text, WHITENED_DIMENSIONS)
        scales = (variances / max(variances.mean(), 1e-9) + 0.05) ** -float(size @ WHITENING)
        return cls(
            text_mean,
            lsa_mean,
            language_axes,
            input_weights,
            reducing_axes,
            centroids,
            sharpness,
            shrunk_mean(smoothed(reduced @ centroids.T, centroids, sharpness)),
            _padded(axes * scales, WHITENED_DIMENSIONS),
            np.array([size @ SMOOTHED_WEIGHT, 1]),
        )

    def __call__(self, text: np.ndarray, lsa: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Unit vectors, or zeros where there is no text vector; and the centroid nearest to each."""
        text = _without(centred(text, self.text_mean), self.language_axes)
        both = weighted_concat([text, centred(lsa, self.lsa_mean)], self.input_weights)
        cosines = unit(both @ self.reducing_axes) @ self.centroids.T
        smooth = centred(smoothed(cosines, self.centroids, self.sharpness), self.smoothed_mean)
        smooth *= text.any(axis=1, keepdims=True)
        vectors = weighted_concat([smooth, text @ self.whitening_axes], self.output_weights)
        return vectors, cosines.argmax(axis=1).astype(np.int16)


def smoothed(cosines: np.ndarray, centroids: np.ndarray, sharpness: np.ndarray) -> np.ndarray:
    """A vector is replaced by a weighted mean of the centroids near it, which draws a topic together."""
    return softmax(sharpness * cosines) @ centroids


def _language_axes(vectors: np.ndarray, languages: pl.Series) -> np.ndarray:
    counts = languages.drop_nulls().value_counts(name="tags").sort(languages.name)
    common = counts.filter(pl.col("tags") >= LEAST_LANGUAGE_TAGS).to_series()
    members = [languages.eq_missing(lang).to_numpy() & vectors.any(axis=1) for lang in common]
    means = np.array([vectors[rows].mean(axis=0) for rows in members if rows.any()])
    if len(means) < 2:
        return np.zeros((vectors.shape[1], 0), np.float32)
    return principal_axes(means - means.mean(axis=0), len(means) - 1)[0]


def _without(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return vectors - vectors @ axes @ axes.T if axes.size else vectors


def _padded(axes: np.ndarray, columns: int) -> np.ndarray:
    """So that a narrow encoder gives vectors of the same size."""
    return np.pad(axes, ((0, 0), (0, columns - axes.shape[1])))
