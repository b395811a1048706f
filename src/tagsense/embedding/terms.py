"""The terms that describe a hashtag (the words and entities of its posts), and how much each counts."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from tagsense.base.linalg import centred, largest, shrunk_mean, unit
from tagsense.embedding.static import static_vectors
from tagsense.graph.graph import Graph

MAX_WORDS = 60_000
MAX_ENTITIES = 20_000
HALF_WEIGHT_SHARE = 0.25
GLOSS_LENGTH = 35  # about that of two words


@dataclass(frozen=True)
class Terms:
    """The commonest words, then the commonest entities, as columns of the graph's matrices."""

    graph: Graph
    words: np.ndarray
    entities: np.ndarray

    @property
    def spelled(self) -> pl.Series:
        return self.graph.words["word"].gather(self.words)

    def bags(self, rows: np.ndarray | slice) -> sparse.csr_array:
        """Tags by terms, weighted by the share of the tag's posts that have the term."""
        graph = self.graph
        parts = [graph.tag_word[rows][:, self.words], graph.tag_entity[rows][:, self.entities]]
        bags = sparse.hstack(parts, format="csr", dtype=np.float32)
        posts = graph.hashtags["posts"].to_numpy()[rows].astype(np.float32)
        bags.data = saturated(bags.data / np.repeat(posts, np.diff(bags.indptr)))
        return bags

    def static_vectors(self, word_weights: np.ndarray) -> np.ndarray:
        words = static_vectors(self.spelled.to_list()) * word_weights[:, None]
        return np.vstack([words, GLOSS_LENGTH * glosses(self.graph.entities[self.entities])])


def choose_terms(graph: Graph) -> Terms:
    return Terms(graph, commonest(graph.words, MAX_WORDS), commonest(graph.entities, MAX_ENTITIES))


def glosses(entities: pl.DataFrame) -> np.ndarray:
    """What Wikipedia says of each entity, in its description and its categories. Zeros for a mere phrase."""
    blocks = []
    for texts in (entities["description"], entities["categories"].list.join(" ")):
        vectors = static_vectors(texts.fill_null("").str.slice(0, 160).str.to_lowercase().to_list())
        blocks.append(centred(vectors, shrunk_mean(vectors)))
    return unit(blocks[0] + blocks[1])


def commonest(table: pl.DataFrame, count: int) -> np.ndarray:
    return np.sort(largest(table["posts"].to_numpy().astype(np.int64), count))


def saturated(shares: np.ndarray) -> np.ndarray:
    """Near linear for small shares, so that a much-used tag's long tail of words does not blur it.

    It levels off, so that neither the tag's own words nor one repeated template drown the rest.
    """
    return shares / (shares + np.float32(HALF_WEIGHT_SHARE))
