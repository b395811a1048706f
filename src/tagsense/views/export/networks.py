"""The three graphs that are exported, each as a table of nodes and a table of undirected edges."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import coo_array, triu

from tagsense.base.errors import TagsenseError
from tagsense.views.map.atlas import Atlas
from tagsense.views.map.discs import scatter
from tagsense.views.map.projection import nearest

NEIGHBOURS = 5


@dataclass(frozen=True)
class Network:
    nodes: pl.DataFrame
    """id, label, kind, posts, topic, cluster, cluster_name, x, y, size; entities add columns of their own."""
    pairs: pl.DataFrame
    """source and target (rows of `nodes`), weight, kind. Each pair comes once."""

    @property
    def edges(self) -> pl.DataFrame:
        """`pairs`, with the nodes' ids."""
        ids = self.nodes["id"]
        return self.pairs.with_columns(ids.gather(self.pairs[end]).alias(end) for end in ("source", "target"))


def chosen_rows(atlas: Atlas, top: int | None) -> np.ndarray:
    if top is not None and top < 1:
        raise TagsenseError(f"top must be 1 or more, not {top}")
    return atlas.by_use[:top]


def network(atlas: Atlas, what: str, top: int | None) -> Network:
    if what not in GRAPHS:
        raise TagsenseError(f"there is no graph {what!r}: choose from {', '.join(GRAPHS)}")
    return GRAPHS[what](atlas, chosen_rows(atlas, top))


def _he_graph(atlas: Atlas, rows: np.ndarray) -> Network:
    weights = atlas.graph.weights[rows]
    entities = np.unique(weights.indices)
    weights = weights[:, entities]
    related = triu(atlas.graph.entity_entity[entities][:, entities])
    pairs = [
        _pairs(weights.tocoo(), "hashtag-entity", 0, len(rows)),
        _pairs(related, "entity-entity", len(rows), len(rows)),
    ]
    # An entity lies by the hashtag that it is most used with.
    hosts = weights.T.tocsr().argmax(axis=1) if len(entities) else entities
    points, sizes = atlas.discs(len(rows))
    about = atlas.graph.entities[entities]
    entity_nodes = about.select(
        "posts",
        "description",
        "url",
        "from_mention",
        id="entity:" + pl.col("id").cast(pl.String),
        label="title",
        kind=pl.lit("entity"),
    ).hstack(_placed(scatter(points[hosts], sizes[hosts]), sizes.min()))
    nodes = pl.concat([_tag_nodes(atlas, rows, points, sizes), entity_nodes], how="diagonal_relaxed")
    return Network(nodes, pl.concat(pairs))


def _nearest_graph(atlas: Atlas, rows: np.ndarray) -> Network:
    """Each tag is joined to its nearest among the exported tags, rare ones aside."""
    space = atlas.meaning.space
    vectors = space.vectors[rows]
    settled = vectors[: len(space.core)]
    others, _ = nearest(vectors, settled, min(NEIGHBOURS + 1, len(settled)))
    own = np.broadcast_to(np.arange(len(rows))[:, None], others.shape)
    scores = np.column_stack([space.scores(vectors, vectors[column]) for column in others.T])
    kept = (others != own) & (np.cumsum(others != own, axis=1) <= NEIGHBOURS) & (scores > 0)
    ends = np.minimum(own, others)[kept], np.maximum(own, others)[kept]
    pairs = _pairs(coo_array((scores[kept], ends), shape=(len(rows), len(rows))), "nearest")
    nodes = _tag_nodes(atlas, rows, *atlas.discs(len(rows)))
    return Network(nodes, pairs.unique(["source", "target"], keep="first", maintain_order=True))


def _cooccurrence_graph(atlas: Atlas, rows: np.ndarray) -> Network:
    together = triu(atlas.graph.tag_tag[rows][:, rows])
    return Network(_tag_nodes(atlas, rows, *atlas.discs(len(rows))), _pairs(together, "cooccurrence"))


def _tag_nodes(atlas: Atlas, rows: np.ndarray, points: np.ndarray, sizes: np.ndarray) -> pl.DataFrame:
    nodes = atlas.hashtags[rows].select(
        ("#" + pl.col("hashtag")).alias("id"),
        ("#" + pl.col("spelling")).alias("label"),
        pl.lit("hashtag").alias("kind"),
        "posts",
        "topic",
        "cluster",
        cluster_name="name",
    )
    return nodes.hstack(_placed(points, sizes))


def _placed(points: np.ndarray, sizes: np.ndarray) -> pl.DataFrame:
    columns = {"x": points.real, "y": -points.imag, "size": np.broadcast_to(sizes, points.shape)}  # y is up
    return pl.DataFrame({name: values.round(2) for name, values in columns.items()})


def _pairs(matrix: coo_array, kind: str, first_row: int = 0, first_column: int = 0) -> pl.DataFrame:
    columns = {
        "source": matrix.row.astype(np.int64) + first_row,
        "target": matrix.col.astype(np.int64) + first_column,
        "weight": matrix.data.astype(np.float64).round(4),
    }
    return pl.DataFrame(columns).with_columns(kind=pl.lit(kind)).sort("source", "target")


GRAPHS: dict[str, Callable[[Atlas, np.ndarray], Network]] = {
    "he-graph": _he_graph,
    "nearest": _nearest_graph,
    "cooccurrence": _cooccurrence_graph,
}
