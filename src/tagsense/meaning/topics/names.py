"""What the names of topics say about hashtags or posts, with no labels."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from tagsense.base.arrays import offsets_of
from tagsense.base.linalg import softmax, unit
from tagsense.embedding.encoders import Encoder

FEATURES = ("bias", "name", "prevalence", "subjects", "other_subject", "seeds", "seed_strength", "focus")

# A name such as "climate and energy" lists things, any of which will do.
_CONJUNCTION = re.compile(r"[&/;+、・]|\s(?:and|or|et|ou|y|e|und|oder|en|и|или|та|και|ve|و)\s", re.IGNORECASE)
# Chosen on the tuning labels.
_SUBJECT_SCALE = 10
_SEED_SCALE, _SEED_COSINE = 12, 0.4
_SEED_PRIOR = 3  # the weight of an imagined seed that points nowhere, so that a few weak seeds count little
_STRONGEST_SEEDS = 15


class NameEvidence:
    """Compares topic names with texts, in an encoder's coordinates.

    The items of a corpus that are nearest to a name become its seeds. Their centroid then finds items that
    the name alone would miss, as pseudo-relevance feedback does in search.

    Args:
        encoder: It made the text vectors.
        topics: The names.
        texts: The mean text vector of each of the corpus's typical items.
        vectors: Unit vectors of the same items, in any space.
        weights: How much each of them counts.
    """

    def __init__(
        self,
        encoder: Encoder,
        topics: Sequence[str],
        texts: np.ndarray,
        vectors: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        parts = [name_parts(topic) for topic in topics]
        self._first_parts = offsets_of(np.array([len(each) for each in parts]))[:-1]
        # Short phrases have much in common for being short, which the subjects' mean takes out.
        subjects, names = _subject_vectors(encoder), encoder.encode([part for each in parts for part in each])
        self._subjects = unit(subjects - subjects.mean(axis=0))
        self._names = unit(names - subjects.mean(axis=0)) * names.any(axis=1, keepdims=True)
        self.readable = np.logical_or.reduceat(names.any(axis=1), self._first_parts)
        """Whether the encoder can read each name."""
        self._subject_topic = self._to_topics(self._subjects)
        readable = texts.any(axis=1)
        texts, vectors, weights = texts[readable], vectors[readable], weights[readable]
        self._mean = weights @ texts / max(weights.sum(), 1e-9)

        cosines = self._to_topics(unit(texts - self._mean))
        floor = np.full(len(cosines), _SEED_COSINE)
        seeds = softmax(_SEED_SCALE * np.column_stack([cosines, floor]))[:, :-1] * weights[:, None]
        self._centroids = vectors.T @ seeds / (seeds.sum(axis=0) + _SEED_PRIOR)
        self._seed_strength = np.sort(cosines, axis=0)[-_STRONGEST_SEEDS:].sum(axis=0) / _STRONGEST_SEEDS

    def features(self, texts: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """Items by topics by `FEATURES`."""
        # In float64, so that a row's result does not move with the shape of its batch.
        centred = texts.astype(np.float64) - self._mean
        length = np.linalg.norm(centred, axis=1, keepdims=True)
        name, subjects = self._to_topics(centred), centred @ self._subjects.T
        columns = {
            "bias": 1,
            "name": name,
            "prevalence": self._to_topics(self._mean[None]),
            "subjects": softmax(_SUBJECT_SCALE * subjects / np.maximum(length, 1e-9)) @ self._subject_topic,
            "other_subject": (subjects.max(axis=1, keepdims=True) - name).clip(0),
            "seeds": vectors.astype(np.float64) @ self._centroids,
            "seed_strength": self._seed_strength,
            "focus": length,
        }
        return np.stack([np.broadcast_to(columns[each], name.shape) for each in FEATURES], axis=-1)

    def _to_topics(self, vectors: np.ndarray) -> np.ndarray:
        """Each row's dot product with each name, or with the nearest of its parts."""
        return np.maximum.reduceat(vectors @ self._names.T, self._first_parts, axis=1)


def name_parts(name: str) -> list[str]:
    """The whole name, and the things that it lists."""
    whole = name.replace("_", " ")
    return list(dict.fromkeys([whole, *filter(None, map(str.strip, _CONJUNCTION.split(whole)))]))


@cache
def _subject_vectors(encoder: Encoder) -> np.ndarray:
    lines = Path(__file__).with_name("subjects.txt").read_text(encoding="utf-8").splitlines()
    return encoder.encode([name for line in lines if not line.startswith("#") for name in line.split(", ")])
