"""Which posts hold which hashtags, and who wrote them when."""

from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from tagsense.base.counts import distinct_in_rows, renumbered
from tagsense.base.files import Files
from tagsense.graph.shards import Shard
from tagsense.pipeline.run import Numbering, Run, ShardIndex


def write_hashtags(run: Run, hashtags: pl.DataFrame, tags: Numbering) -> csr_array:
    """Store the table of hashtags and what is known of each post. Returns `tag_post`."""
    parts = list(run.map(partial(_post_tag, run.scratch, tags), "Indexing hashtags"))
    if earlier := run.earlier:
        posts = len(earlier.posts)
        rows = tags.numbers(earlier.hashtags["hashtag"])
        parts.insert(0, renumbered(earlier.tag_post, rows, np.arange(posts), (len(tags), posts)).T.tocsr())
    tag_post = vstack(parts, format="csr").T.tocsr()
    run.files.write_matrix("tag_post", tag_post.astype(bool))

    indexes = [ShardIndex(run.scratch, shard) for shard in run.shards]
    _write_post_column(run, "post_times", [index.times for index in indexes])
    authors = _write_post_column(run, "post_authors", [index.authors for index in indexes])
    writers = distinct_in_rows(tag_post, authors)
    counts = {"posts": np.diff(tag_post.indptr).astype(np.int64), "authors": writers}
    run.files.write_table("hashtags", hashtags.with_columns(**counts))
    return tag_post


def _post_tag(scratch: Files, tags: Numbering, shard: Shard) -> csr_array:
    return ShardIndex(scratch, shard).post_tag(tags)


def _write_post_column(run: Run, name: str, new: list[np.ndarray]) -> np.ndarray:
    column = np.concatenate([run.earlier.files.array(name), *new] if run.earlier else new)
    run.files.write_array(name, column)
    return column
