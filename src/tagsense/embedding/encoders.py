"""Encoders turn text into vectors: static word vectors for English, a sentence encoder for the rest."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

import numpy as np

STATIC = "static"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Encoder(Protocol):
    name: str
    """What `load_encoder` takes."""
    fingerprint: str
    """Changes with the model's weights."""
    dimensions: int

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A float32 unit vector for each text, and zeros for one with no words that it can read."""


@cache
def load_encoder(name: str) -> Encoder:
    """`name` is `STATIC`, a hub name or an absolute folder. Raises `DownloadError` if it cannot be had."""
    if name == STATIC:
        from tagsense.embedding.static import StaticEncoder

        return StaticEncoder()
    from tagsense.embedding.sentences import SentenceEncoder

    return SentenceEncoder(name)
