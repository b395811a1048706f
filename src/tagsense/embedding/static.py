"""Static word vectors, read from the files that come with wordllama (its own loader goes to the network)."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from safetensors.numpy import load_file
from scipy.sparse import csr_array
from tokenizers import Tokenizer

from tagsense.base.arrays import offsets_of
from tagsense.text.frequencies import package_folder


def static_vectors(phrases: Sequence[str]) -> np.ndarray:
    """The sum of each phrase's word pieces. Length is weight: that of "the" is nearly nil."""
    tokenizer, pieces = _model()
    encoded = [each.ids for each in tokenizer.encode_batch_fast(list(phrases), add_special_tokens=False)]
    used, columns = np.unique(np.fromiter(chain.from_iterable(encoded), np.int64), return_inverse=True)
    offsets = offsets_of(np.array([len(ids) for ids in encoded]))
    bags = csr_array((np.ones(len(columns), np.float32), columns, offsets), shape=(len(encoded), len(used)))
    return bags @ pieces[used].astype(np.float32)


@cache
def _model() -> tuple[Tokenizer, np.ndarray]:
    folder = package_folder("wordllama")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizers" / "l2_supercat_tokenizer_config.json"))
    return tokenizer, load_file(folder / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]
