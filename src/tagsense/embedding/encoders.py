"""Encoders turn text into vectors: static word vectors for English, a sentence encoder for the rest."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from tagsense.base.errors import TagsenseError

STATIC = "static"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
OTHER_SCRIPT = r"[\p{L}--\p{Latin}][\p{L}\p{M}--\p{Latin}]*"
"""A run of letters that the static encoder cannot read."""


class Encoder(Protocol):
    name: str
    """What `load_encoder` takes."""
    fingerprint: str
    """Changes with the model's weights."""
    dimensions: int

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A float32 unit vector for each text, and zeros for one with no words that it can read."""


def encoder_name(given: str | Path) -> str:
    """What a user gave, as `load_encoder` takes it. It is loaded, so that a wrong one fails early."""
    folder = Path(given).expanduser()
    if given != STATIC and folder.is_dir():
        given = str(folder.resolve())
    elif isinstance(given, Path) or not re.fullmatch(r"static|\w[\w.-]*/\w[\w.-]*", given):
        raise TagsenseError(f'there is no encoder at {given}: give a folder, a name on the hub, or "static"')
    return load_encoder(given).name


@cache
def load_encoder(name: str) -> Encoder:
    """`name` is `STATIC`, a hub name or an absolute folder. Raises `DownloadError` if it cannot be had."""
    if name == STATIC:
        from tagsense.embedding.static import StaticEncoder

        return StaticEncoder()
    from tagsense.embedding.sentences import SentenceEncoder

    return SentenceEncoder(name)
