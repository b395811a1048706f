"""What the names of topics say about hashtags or posts, with no labels."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from unicodedata import normalize

import numpy as np

from tagsense.base.arrays import offsets_of
from tagsense.base.linalg import centred, softmax, unit
from tagsense.embedding.encoders import Encoder, load_encoder

FEATURES = ("bias", "name", "prevalence", "subjects", "best_subject", "seeds", "seed_strength", "focus")

# A name such as "climate and energy" lists things, any of which will do.
_CONJUNCTION = re.compile(r"[&/;+、・]|\s(?:and|or|et|ou|y|e|und|oder|en|и|или|та|και|ve|و)\s", re.IGNORECASE)
# Chosen on the tuning labels.
_SUBJECT_SCALE = 10
_SEED_SCALE, _SEED_COSINE = 12, 0.4
_SEED_PRIOR = 3  # the weight of an imagined seed that points nowhere, so that a few weak seeds count little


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
        strongest: So many of those nearest to a name show how well the corpus matches it at best.
        templates: A name's vector is the mean of its vectors in these sentences.
    """

    def __init__(
        self,
        encoder: Encoder,
        topics: Sequence[str],
        texts: np.ndarray,
        vectors: np.ndarray,
        weights: np.ndarray,
        strongest: int,
        templates: tuple[str, ...] = ("{}",),
    ) -> None:
        parts = [name_parts(topic) for topic in topics]
        self._first_parts = offsets_of(np.array([len(each) for each in parts]))[:-1]
        # Short phrases have much in common for being short, which the subjects' mean takes out.
        subjects = _subject_vectors(encoder.name, templates)
        names = _in_templates(encoder, [part for each in parts for part in each], templates)
        self._phrase_mean = subjects.mean(axis=0)
        self._subjects, self._names = centred(subjects, self._phrase_mean), centred(names, self._phrase_mean)
        self.readable = np.logical_or.reduceat(names.any(axis=1), self._first_parts)
        """Whether the encoder can read each name."""
        self._subject_topic = self._to_topics(self._subjects)
        is_read = texts.any(axis=1)
        weights = weights * is_read
        self._mean = weights @ texts / max(weights.sum(), 1e-9)

        cosines = self._to_topics(unit(texts - self._mean))
        floor = np.full(len(cosines), _SEED_COSINE)
        self.seeds = seeds = (
            softmax(_SEED_SCALE * np.column_stack([cosines, floor]))[:, :-1] * weights[:, None]
        )
        """How much each item counts as a seed of each topic."""
        self._centroids = vectors.T @ seeds / (seeds.sum(axis=0) + _SEED_PRIOR)
        self._seed_strength = np.sort(cosines[is_read], axis=0)[-strongest:].sum(axis=0) / strongest

    def features(self, texts: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """Items by topics by `FEATURES`."""
        # In float64, so that a row's result does not move with the shape of its batch.
        offsets = texts.astype(np.float64) - self._mean
        length = np.linalg.norm(offsets, axis=1, keepdims=True)
        name, subjects = self._to_topics(offsets), offsets @ self._subjects.T
        columns = {
            "bias": 1,
            "name": name,
            "prevalence": self._to_topics(self._mean[None]),
            "subjects": softmax(_SUBJECT_SCALE * subjects / np.maximum(length, 1e-9)) @ self._subject_topic,
            "best_subject": subjects.max(axis=1, keepdims=True),
            "seeds": vectors.astype(np.float64) @ self._centroids,
            "seed_strength": self._seed_strength,
            "focus": length,
        }
        return np.stack([np.broadcast_to(columns[each], name.shape) for each in FEATURES], axis=-1)

    def cosines(self, phrases: np.ndarray) -> np.ndarray:
        """Of short phrases' vectors with each name."""
        return self._to_topics(centred(phrases.astype(np.float64), self._phrase_mean))

    def _to_topics(self, vectors: np.ndarray) -> np.ndarray:
        """Each row's dot product with each name, or with the nearest of its parts."""
        return np.maximum.reduceat(vectors @ self._names.T, self._first_parts, axis=1)


def name_parts(name: str) -> list[str]:
    """The whole name, and the things that it lists."""
    whole = normalize("NFKC", name).replace("_", " ")
    return list(dict.fromkeys([whole, *filter(None, map(str.strip, _CONJUNCTION.split(whole)))]))


@cache
def _subject_vectors(encoder: str, templates: tuple[str, ...]) -> np.ndarray:
    lines = Path(__file__).with_name("subjects.txt").read_text(encoding="utf-8").splitlines()
    subjects = [name for line in lines if not line.startswith("#") for name in line.split(", ")]
    return _in_templates(load_encoder(encoder), subjects, templates)


def _in_templates(encoder: Encoder, names: list[str], templates: tuple[str, ...]) -> np.ndarray:
    vectors = encoder.encode([template.format(name) for template in templates for name in names])
    return unit(vectors.reshape(len(templates), len(names), -1).sum(axis=0))
