"""Second pass: read the posts as words, and count the words and the phrases written with capitals."""

from functools import partial

import numpy as np
import polars as pl

from tagsense.base.counts import Tally, incidence
from tagsense.base.files import Files
from tagsense.graph.post_words import write_words
from tagsense.graph.shards import Shard
from tagsense.pipeline.corpus_phrases import CAPITALISED, capitalised_phrases
from tagsense.pipeline.run import Run
from tagsense.pipeline.spellings import SpellingWords
from tagsense.text.tokens import tokenize
from tagsense.text.words import read_words

WORDS = pl.Schema({"word": pl.String, "posts": pl.Int64})


def count_words(run: Run, segment_tags: SpellingWords, *, phrases: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The posts that hold each word and, if `phrases`, each capitalised phrase."""
    earlier = run.earlier
    words = Tally(earlier.words if earlier else WORDS.to_frame())
    capitalised = Tally(earlier.files.table("capitalised") if earlier and phrases else CAPITALISED.to_frame())
    split = segment_tags if run.settings.read_tags else None
    for found, marked in run.map(partial(_count, run.files, split, phrases), "Reading words"):
        words.add(found)
        capitalised.add(marked)
    return words.result(), capitalised.result()


def _count(
    files: Files, split: SpellingWords | None, phrases: bool, shard: Shard
) -> tuple[pl.DataFrame, pl.DataFrame]:
    texts, sites = shard.read(files, ["text", "site"])
    words = read_words(tokenize(texts, sites), split)
    write_words(files, shard, words)
    word_post = incidence(words.word, words.post, (len(words.vocabulary), shard.size))
    counts = pl.DataFrame({"word": words.vocabulary, "posts": np.diff(word_post.indptr)}, WORDS)
    return counts, capitalised_phrases(words, texts) if phrases else CAPITALISED.to_frame()
