"""English word vectors, from two data files of WordLlama. Its own code is never imported."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.arrays import offsets_of
from tagsense.base.errors import TagsenseError
from tagsense.base.linalg import unit
from tagsense.base.outputs import sha256
from tagsense.embedding.encoders import OTHER_SCRIPT, STATIC, download
from tagsense.embedding.sentence_encoder import plain_text

if TYPE_CHECKING:
    from tokenizers import Tokenizer

REPOSITORY = "dleemiller/word-llama-l2-supercat"
TOKENIZER, WEIGHTS = "l2_supercat_tokenizer_config.json", "l2_supercat_256.safetensors"
WORD_START = "\u2581"
# SHA-256 of the files in the wheel of wordllama 0.4.0.post1.
CHECKSUMS = {
    TOKENIZER: "93248f2a9ec36c7b35f700a033d5f36228aae48db61aee31007fa49062cdeb68",
    WEIGHTS: "64b47a2dc493cb8e85944076601189739852d7b64e0e1eedcb1937a251cd9fd5",
}


class StaticEncoder:
    """A text's vector is the normalised sum of its words' vectors."""

    name = STATIC
    fingerprint = CHECKSUMS[WEIGHTS][:16]
    dimensions = 256

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return unit(static_vectors(plain_text(pl.Series(texts, dtype=pl.String)).str.to_lowercase()))


def static_vectors(phrases: Sequence[str] | pl.Series) -> np.ndarray:
    """The sum of each phrase's subword vectors, which are short for words as common as "the".

    Letters of other scripts than Latin are left out: the model knows only which script they are in.
    """
    tokenizer, subwords = _model()
    latin = pl.Series(phrases, dtype=pl.String).str.replace_all(OTHER_SCRIPT, "")
    split = latin.str.extract_all(r"\S+")
    words = split.explode(empty_as_null=False)
    distinct = words.unique().sort()
    # The tokenizer only adds the mark of a word's start before it calls its model, in three times the time.
    subwords_of = tokenizer.model.tokenize
    ids = [[each.id for each in subwords_of(word)] for word in (WORD_START + distinct).to_list()]
    used, columns = np.unique(np.fromiter(chain.from_iterable(ids), np.int64), return_inverse=True)
    word_subword = _bags(columns, np.array([len(each) for each in ids], np.int64), len(used))
    phrase_word = _bags(words.rank("dense").to_numpy() - 1, split.list.len().to_numpy(), len(distinct))
    return phrase_word @ word_subword @ subwords[used].astype(np.float32)


def _bags(columns: np.ndarray, lengths: np.ndarray, width: int) -> csr_array:
    return csr_array((np.ones(len(columns), np.float32), columns, offsets_of(lengths)), (len(lengths), width))


def model_files() -> tuple[Path, Path]:
    """The tokenizer and the weights: from wordllama's wheel, or from the hub on a platform that has none."""
    if (package := find_spec("wordllama")) and package.origin:
        folder = Path(package.origin).parent
        return folder / "tokenizers" / TOKENIZER, folder / "weights" / WEIGHTS
    folder = download(REPOSITORY, list(CHECKSUMS))
    for file, checksum in CHECKSUMS.items():
        if sha256(folder / file) != checksum:
            raise TagsenseError(
                f"{folder / file} is not the file of wordllama 0.4.0: delete it and try again"
            )
    return folder / TOKENIZER, folder / WEIGHTS


@cache
def _model() -> tuple["Tokenizer", np.ndarray]:
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    tokenizer, weights = model_files()
    return Tokenizer.from_file(str(tokenizer)), load_file(weights)["embedding.weight"]
