"""Encoders turn text into vectors: static word vectors for English, a sentence encoder for the rest."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from tagsense.base.errors import TagsenseError
from tagsense.base.model_cache import downloading
from tagsense.base.progress import inform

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
        from tagsense.embedding.static_encoder import StaticEncoder

        return StaticEncoder()
    from tagsense.embedding.sentence_encoder import SentenceEncoder

    return SentenceEncoder(name)


def download(repository: str, files: Sequence[str], optional: Sequence[str] = ()) -> Path:
    """The folder that holds these files. The hub is asked only if one of `files` is not here yet."""
    import huggingface_hub as hub

    with downloading(repository):
        found = [hub.try_to_load_from_cache(repository, file) for file in files]
        if all(isinstance(path, str) for path in found):
            return Path(str(found[0])).parent
        urls = (hub.hf_hub_url(repository, file) for file in files)
        size = sum(hub.get_hf_file_metadata(url).size or 0 for url in urls)
        inform(f"Downloading {repository} ({size / 1e6:,.0f} MB). This is done once.")
        for file in optional:
            if hub.file_exists(repository, file):
                hub.hf_hub_download(repository, file)
        paths = [hub.hf_hub_download(repository, file) for file in files]
        return Path(paths[0]).parent
