"""Count the words and the other hashtags in each hashtag's posts."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from tagsense.base.counts import Total, incidence, renumbered, row_numbers, together
from tagsense.base.files import Files
from tagsense.graph.post_words import stored_words
from tagsense.graph.shards import Shard
from tagsense.pipeline.run import Numbering, Run

Counts = tuple[csr_array, ...]


def first_posts(tag_post: csr_array, cap: int | None) -> csr_array:
    """`tag_post` with only the first `cap` posts of each hashtag."""
    if cap is None:
        return tag_post
    rows = row_numbers(tag_post)
    kept = np.arange(tag_post.nnz) - tag_post.indptr[rows] < cap
    return incidence(rows[kept], tag_post.indices[kept], tag_post.shape)


def write_counts(
    run: Run, tags: Numbering, words: Numbering, post_tag: csr_array, counted: csr_array
) -> None:
    """Store `tag_word` and `tag_tag`. `counted` is `post_tag` after the cap."""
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
    run.scratch.write_matrix("post_tag", post_tag)
    run.scratch.write_matrix("counted", counted)
    for counts in run.map(partial(_count, run.files, run.scratch, words), "Counting words"):
        total.add(counts)
    tag_word, tag_tag = total.result()
    run.files.write_matrix("tag_word", tag_word)
    tag_tag.data[row_numbers(tag_tag) == tag_tag.indices] = 0
    tag_tag.eliminate_zeros()
    run.files.write_matrix("tag_tag", tag_tag)


def _count(files: Files, scratch: Files, vocabulary: Numbering, shard: Shard) -> Counts:
    words = stored_words(files, shard)
    numbers = vocabulary.numbers(words.vocabulary)[words.word]
    post_word = incidence(words.post, numbers, (shard.size, len(vocabulary)))
    post_tag, counted = (scratch.matrix(name)[shard.rows] for name in ("post_tag", "counted"))
    return together(counted, post_word), together(post_tag, post_tag)


def _add(left: Counts, right: Counts) -> Counts:
    return tuple(a + b for a, b in zip(left, right, strict=True))
