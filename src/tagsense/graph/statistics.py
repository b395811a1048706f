"""The table of graph statistics and the degree distributions of Ferragina et al., section 6."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import connected_components

from tagsense.graph.graph import Graph


def graph_statistics(graph: Graph) -> dict[str, float]:
    """As in the paper, a hashtag or an entity is a node only if it has an edge in E_h-e."""
    weights, linked = _subgraph(graph)
    relatedness = graph.entity_entity[linked][:, linked]
    tags, entities = weights.shape
    entity_degrees = np.diff(relatedness.indptr)
    _, components = connected_components(relatedness, directed=False)
    # A hashtag joins the components of its entities, so E_e-e need not be walked again.
    sizes = np.bincount(components)
    nodes = len(sizes) + tags
    joins = csr_array(
        (np.ones(weights.nnz, bool), components[weights.indices], weights.indptr), (tags, nodes)
    )
    whole = vstack([csr_array((len(sizes), nodes), dtype=bool), joins], format="csr")
    return {
        "posts": len(graph.posts),
        "hashtags": len(graph.hashtags),
        "hashtag uses": graph.tag_post.nnz,
        "entities": graph.entity_count,
        "hashtag nodes": tags,
        "entity nodes": entities,
        "hashtag-entity edges": weights.nnz,
        "entity-entity edges": relatedness.nnz // 2,
        "entities with no entity edge": int((entity_degrees == 0).sum()),
        "mean hashtag out-degree": weights.nnz / max(tags, 1),
        "mean entity in-degree": weights.nnz / max(entities, 1),
        "mean entity degree among entities": relatedness.nnz / max(entities, 1),
        "mean hashtag-entity weight": int(weights.data.sum()) / max(weights.nnz, 1),
        "components": int(connected_components(whole, directed=False)[0]),
        "components among entities": len(sizes),
        "entities in the largest of those": int(sizes.max(initial=0)),
    }


def degree_distributions(graph: Graph, *, among_entities: bool = True) -> pl.DataFrame:
    """Figure 2, as rows of distribution, value and count. The degrees among entities take longest."""
    weights, entities = _subgraph(graph)
    values = {
        "hashtag out-degree": np.diff(weights.indptr),
        "entity in-degree": np.bincount(weights.indices),
        "hashtag-entity weight": weights.data,
    }
    if among_entities:
        values["entity degree among entities"] = np.diff(graph.entity_entity[entities][:, entities].indptr)
    frames = []
    for name, numbers in values.items():
        value, count = np.unique(numbers.astype(np.int64), return_counts=True)
        frames.append(
            pl.DataFrame({"value": value, "count": count}).select(
                pl.lit(name).alias("distribution"), pl.all()
            )
        )
    return pl.concat(frames)


def _subgraph(graph: Graph) -> tuple[csr_array, np.ndarray]:
    """The weights among the hashtags and entities that have an edge, and those entities."""
    weights = graph.weights
    tags = np.flatnonzero(np.diff(weights.indptr))
    entities = np.flatnonzero(np.bincount(weights.indices))
    return weights[tags][:, entities], entities
