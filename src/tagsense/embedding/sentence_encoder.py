"""A BERT sentence encoder under CTranslate2, in int8 and without torch."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.folders import json_object
from tagsense.base.linalg import unit
from tagsense.base.model_cache import converted, load
from tagsense.base.outputs import sha256
from tagsense.base.progress import track
from tagsense.base.workers import Workers, cores
from tagsense.embedding.encoders import download

if TYPE_CHECKING:
    import ctranslate2
    from tokenizers import Tokenizer

KIND = "sentence encoder"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
POOLING = "1_Pooling/config.json"
MAX_TOKENS = 128  # what the default model was trained on
BATCH_TOKENS = {"cpu": 768, "cuda": 16_384}  # the first was timed, the second is a guess
_SHOWN_FROM = 200  # texts, below which a progress bar would only flicker


class SentenceEncoder:
    """A sentence-transformers model of the BERT architecture, by its hub name or its folder."""

    def __init__(self, name: str) -> None:
        stored = converted(name, KIND, "encoders", partial(_original, name), partial(_convert, name))
        self.name = name
        self.fingerprint: str = stored.about["fingerprint"]
        self.dimensions: int = stored.about["dimensions"]
        self._first_token: bool = stored.about["first_token"]
        self._folder = stored.files.root / "model"

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each text, and zeros for one that has no words."""
        cleaned = plain_text(pl.Series(texts, dtype=pl.String))
        distinct = cleaned.unique().sort()
        return self._encode(distinct.to_list())[distinct.search_sorted(cleaned).to_numpy()]

    def _encode(self, texts: list[str]) -> np.ndarray:
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        ids = [each.ids for each in self._tokenizer.encode_batch_fast(texts)]
        lengths = np.array([len(row) if text else 0 for row, text in zip(ids, texts, strict=True)])
        batches = _equal_lengths(lengths, BATCH_TOKENS[self._model.device])
        with Workers() as workers:
            done = workers.map(lambda rows: self._pooled([ids[row] for row in rows]), batches)
            shown = track(done, "Encoding posts", len(batches)) if len(texts) >= _SHOWN_FROM else done
            for rows, pooled in zip(batches, shown, strict=True):
                vectors[rows] = pooled
        return unit(vectors)

    def _pooled(self, ids: list[list[int]]) -> np.ndarray:
        import ctranslate2

        states = self._model.forward_batch(ids).last_hidden_state
        tokens = np.array(states.to_device(ctranslate2.Device.cpu), np.float32)
        return tokens[:, 0] if self._first_token else tokens.mean(axis=1)

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return tokenizer

    @cached_property
    def _model(self) -> "ctranslate2.Encoder":
        import ctranslate2

        return load(ctranslate2.Encoder, self._folder, lambda it: it.forward_batch([[0]]), "auto", cores())


def plain_text(texts: pl.Series) -> pl.Series:
    """Without links and mentions, and with hashtags as words: the model was trained on ordinary prose."""
    return (
        texts.fill_null("")
        .str.replace_all(r"https?://\S+|pic\.twitter\.com/\S+|^RT\b|[@＠][\w.]*\w", " ")
        .str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")
        .str.replace_all(r"[#＃_\s]+", " ")
        .str.strip_chars()
    )


def _equal_lengths(lengths: np.ndarray, tokens: int) -> list[np.ndarray]:
    """Batches of rows that need no padding. Rows of length 0 are left out."""
    batches = []
    for length in np.unique(lengths[lengths > 0]):
        rows = np.flatnonzero(lengths == length)
        batches += np.array_split(rows, min(len(rows), -(-len(rows) * length // tokens)))
    return batches


def _original(name: str) -> Path:
    folder = Path(name)
    if not folder.is_absolute():
        return download(name, FILES, optional=[POOLING])
    for file in FILES:
        if not (folder / file).is_file():
            raise TagsenseError(f"the encoder at {folder} has no {file}")
    return folder


def _convert(name: str, source: Path, output: Path) -> dict[str, object]:
    from tagsense.embedding.conversion import convert_bert

    return {
        "dimensions": convert_bert(source, output, name),
        "fingerprint": sha256(source / "model.safetensors")[:16],
        "first_token": bool(json_object(source / POOLING).get("pooling_mode_cls_token")),
    }
