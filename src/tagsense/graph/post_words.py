"""Each shard's posts as words in order, kept so that neither later passes nor queries tokenise them again."""

import numpy as np

from tagsense.base.files import Files
from tagsense.graph.shards import Shard
from tagsense.text.words import Words

PREFIX = "post_words"


def files_of(files: Files, shard: Shard) -> Files:
    return files / PREFIX / f"{shard.number:06}"


def write_words(files: Files, shard: Shard, words: Words) -> None:
    files = files_of(files, shard)
    files.write_array("offsets", words.offsets.astype(np.int32))
    files.write_array("word", words.word.astype(np.min_scalar_type(len(words.vocabulary))))
    files.write_array("flags", words.flags)
    files.write_table("vocabulary", words.vocabulary.to_frame())


def stored_words(files: Files, shard: Shard) -> Words:
    """Their places in the text are not kept: `start` and `end` are zeros."""
    files = files_of(files, shard)
    offsets, word = files.array("offsets").astype(np.int64), files.array("word").astype(np.int32)
    nowhere = np.zeros(len(word), np.int32)
    flags, vocabulary = files.array("flags").copy(), files.table("vocabulary").to_series()
    return Words(offsets, word, nowhere, nowhere, flags, vocabulary)
