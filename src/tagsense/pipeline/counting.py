"""The passes that count: each hashtag's posts, the vocabulary, and co-occurring words and hashtags."""

from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from tagsense.base.counts import (
    Tally,
    Total,
    clear_diagonal,
    column_counts,
    distinct_in_rows,
    first_in_rows,
    incidence,
    renumbered,
    together,
    with_values,
)
from tagsense.base.files import Files
from tagsense.graph.shards import Shard
from tagsense.pipeline.corpus_phrases import CAPITALISED, capitalised_phrases
from tagsense.pipeline.run import Numbering, Run, ShardIndex
from tagsense.pipeline.spellings import SpellingWords, usual_spellings
from tagsense.text.words import read_words

WORDS = pl.Schema({"word": pl.String, "posts": pl.Int64})
Counts = tuple[csr_array, ...]


def write_hashtags(run: Run, split: pl.DataFrame) -> Numbering:
    """Store the table of hashtags and what is known of each post.

    Leaves in scratch `post_tag`, and `counted`, which is the same after the cap on a hashtag's posts.
    """
    hashtags, tags = usual_spellings(split), Numbering(run.scratch / "tags")
    tags.write(hashtags["hashtag"])
    parts = list(run.map(partial(_post_tag, run.scratch, tags), "Indexing hashtags"))
    if earlier := run.earlier:
        posts = len(earlier.posts)
        rows = tags.numbers(earlier.hashtags["hashtag"])
        parts.insert(0, renumbered(earlier.tag_post, rows, np.arange(posts), (len(tags), posts)).T.tocsr())
    post_tag = vstack(parts, format="csr")
    del parts
    tag_post = post_tag.T.tocsr()
    run.files.write_matrix("tag_post", with_values(tag_post, np.ones(tag_post.nnz, bool)))
    run.scratch.write_matrix("post_tag", post_tag)
    cap = run.settings.posts_per_tag
    run.scratch.write_matrix("counted", first_in_rows(tag_post, cap).T.tocsr() if cap else post_tag)

    indexes = [ShardIndex(run.scratch, shard) for shard in run.shards]
    _write_post_column(run, "post_times", [index.times for index in indexes])
    authors = _write_post_column(run, "post_authors", [index.authors for index in indexes])
    writers = distinct_in_rows(tag_post, authors)
    counts = {"posts": np.diff(tag_post.indptr).astype(np.int64), "authors": writers}
    run.files.write_table("hashtags", hashtags.with_columns(**counts))
    return tags


def _post_tag(scratch: Files, tags: Numbering, shard: Shard) -> csr_array:
    return ShardIndex(scratch, shard).post_tag(tags)


def _write_post_column(run: Run, name: str, new: list[np.ndarray]) -> np.ndarray:
    column = np.concatenate([run.earlier.files.array(name), *new] if run.earlier else new)
    run.files.write_array(name, column)
    return column


def count_words(run: Run, segment_tags: SpellingWords, *, phrases: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Store the posts as words. Returns the post counts of words and, if `phrases`, capitalised phrases."""
    earlier = run.earlier
    words = Tally(earlier.words if earlier else WORDS.to_frame())
    capitalised = Tally(earlier.files.table("capitalised") if earlier and phrases else CAPITALISED.to_frame())
    split = segment_tags if run.settings.read_tags else None
    for found, marked in run.map(
        partial(_count_words, run.files, run.scratch, split, phrases), "Reading words"
    ):
        words.add(found)
        capitalised.add(marked)
    return words.result(), capitalised.result()


def _count_words(
    files: Files, scratch: Files, split: SpellingWords | None, phrases: bool, shard: Shard
) -> tuple[pl.DataFrame, pl.DataFrame]:
    texts = shard.read(files, ["text"]).to_series()
    words = read_words(ShardIndex(scratch, shard).tokens(), split)
    shard.write_words(files, words)
    post_word = incidence(words.post, words.word, (shard.size, len(words.vocabulary)), bool)
    counts = pl.DataFrame({"word": words.vocabulary, "posts": column_counts(post_word)}, WORDS)
    return counts, capitalised_phrases(words, texts) if phrases else CAPITALISED.to_frame()


def write_counts(run: Run, tags: Numbering, words: Numbering, vocabulary: pl.DataFrame) -> None:
    """Store the `words`, `tag_word` and `tag_tag`."""
    run.files.write_table("words", vocabulary)
    shapes = (len(tags), len(words)), (len(tags), len(tags))
    first: Counts = tuple(csr_array(shape, dtype=np.int32) for shape in shapes)
    if earlier := run.earlier:
        rows, columns = tags.numbers(earlier.hashtags["hashtag"]), words.numbers(earlier.words["word"])
        first = (
            renumbered(earlier.tag_word, rows, columns, shapes[0]),
            renumbered(earlier.tag_tag, rows, rows, shapes[1]),
        )
    total = Total(_add, first)
    del first
    for counts in run.map(partial(_count_pairs, run.files, run.scratch, words), "Counting words"):
        total.add(counts)
    tag_word, tag_tag = total.result()
    run.files.write_matrix("tag_word", tag_word)
    run.files.write_matrix("tag_tag", clear_diagonal(tag_tag))


def _count_pairs(files: Files, scratch: Files, vocabulary: Numbering, shard: Shard) -> Counts:
    words = shard.words(files)
    numbers = vocabulary.numbers(words.vocabulary)[words.word]
    post_word = incidence(words.post, numbers, (shard.size, len(vocabulary)))
    post_tag, counted = (scratch.matrix(name)[shard.rows] for name in ("post_tag", "counted"))
    return together(counted, post_word), together(post_tag, post_tag)


def _add(left: Counts, right: Counts) -> Counts:
    return tuple(a + b for a, b in zip(left, right, strict=True))
