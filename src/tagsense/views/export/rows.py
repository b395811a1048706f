"""The exports that are plain tables, in batches."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from tagsense.views.map.atlas import Atlas

_VECTORS_AT_ONCE = 20_000


def vector_rows(atlas: Atlas, rows: np.ndarray) -> Iterator[pl.DataFrame]:
    """hashtag, d0, d1, ..."""
    vectors = atlas.meaning.space.vectors
    columns = [f"d{number}" for number in range(vectors.shape[1])]
    for batch in np.split(rows, range(_VECTORS_AT_ONCE, len(rows), _VECTORS_AT_ONCE)):
        numbers = pl.DataFrame(vectors[batch], schema=columns, orient="row")
        yield numbers.insert_column(0, atlas.graph.hashtags["hashtag"].gather(batch))


def post_rows(atlas: Atlas, rows: np.ndarray) -> Iterator[pl.DataFrame]:
    """id, hashtag, topic, cluster, name: one row for each post and hashtag, in the posts' order."""
    graph = atlas.graph
    tags = atlas.hashtags[rows].select("hashtag", "topic", "cluster", "name")
    post_tag = graph.tag_post[rows].T.tocsr()
    for shard in graph.posts.shards:
        uses = post_tag[shard.first : shard.first + shard.size].tocoo()
        yield shard.read(graph.files, ["id"])[uses.row].hstack(tags[uses.col])


TABLES: dict[str, Callable[[Atlas, np.ndarray], Iterator[pl.DataFrame]]] = {
    "vectors": vector_rows,
    "posts": post_rows,
}
