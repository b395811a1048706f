"""What a sentence encoder made of an analysis's own texts, kept so that none is encoded twice."""

from __future__ import annotations

import io
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from tagsense.base.arrays import find_sorted
from tagsense.base.cache import source_hash
from tagsense.embedding.encoders import Encoder
from tagsense.graph.graph import Graph


@dataclass(frozen=True)
class Encoded:
    """Vectors in half precision, by the hash of their text."""

    hashes: np.ndarray
    vectors: np.ndarray


def encode_new(texts: pl.Series, encoder: Encoder, known: Iterable[Encoded]) -> tuple[Encoded, np.ndarray]:
    """All the texts encoded, and which of them were not `known`."""
    from tagsense.base.hashing import hash_strings

    hashes = hash_strings(texts)
    vectors, is_new = np.zeros((len(texts), encoder.dimensions), np.float16), np.ones(len(texts), bool)
    for each in known:
        if len(each.hashes):
            order = np.argsort(each.hashes)
            places, found = find_sorted(each.hashes[order], hashes)
            vectors[found], is_new[found] = each.vectors[order[places[found]]], False
    if is_new.any():
        vectors[is_new] = encoder.encode(texts.filter(is_new).to_list())
    return Encoded(hashes, vectors), is_new


def encode_cached(graph: Graph, texts: pl.Series, encoder: Encoder, known: list[Encoded]) -> np.ndarray:
    """The texts' vectors. Each call adds a file of its new ones to the cache, which filters share."""
    folder = _folder(graph) / f"{encoder.fingerprint}-{source_hash('embedding')}"
    for file in sorted(folder.glob("*.npz")):
        with suppress(Exception), np.load(file) as arrays:  # a damaged file only costs time
            known = [*known, Encoded(**arrays)]
    encoded, is_new = encode_new(texts, encoder, known)
    if is_new.any():
        packed = io.BytesIO()
        np.savez(packed, hashes=encoded.hashes[is_new], vectors=encoded.vectors[is_new])
        _write(folder / f"{uuid.uuid4().hex}.npz", packed.getvalue())
    return encoded.vectors


def read_encoded(graph: Graph) -> dict[Path, bytes]:
    """The cache's files, for `write_encoded` to put back after a change that empties it."""
    folder = _folder(graph)
    with suppress(OSError):
        return {file.relative_to(folder): file.read_bytes() for file in folder.glob("*/*.npz")}
    return {}


def write_encoded(graph: Graph, files: dict[Path, bytes]) -> None:
    for name, data in files.items():
        _write(_folder(graph) / name, data)


def _folder(graph: Graph) -> Path:
    return graph.cache.with_name("encoded")


def _write(file: Path, data: bytes) -> None:
    with suppress(OSError):  # as in a folder that is read-only
        file.parent.mkdir(parents=True, exist_ok=True)
        file.with_suffix(".partial").write_bytes(data)
        file.with_suffix(".partial").replace(file)
