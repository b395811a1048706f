"""A dense vector for each term, so that any set of posts is placed by one sparse product."""

from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from tagsense.base.arrays import rows_in_sorted
from tagsense.base.counts import row_numbers
from tagsense.base.linalg import centred, latent_axes, shrunk_mean, unit
from tagsense.base.workers import Workers
from tagsense.embedding.model import saturated, shares_of
from tagsense.embedding.product import product
from tagsense.embedding.static_encoder import static_vectors
from tagsense.embedding.terms import TermIndex
from tagsense.graph.graph import Graph

GLOSS_LENGTH = 35  # about that of two words' static vectors
LEAST_TAGS = 3  # that hold a term, for LSA to learn from it

# Encoding is by far the costliest step, so a large corpus has only a sample of its posts encoded.
SAMPLE_SHARE = 0.25
SAMPLE_BOUNDS = (5_000, 20_000)
SAMPLE_POOL = 300_000
# Guesses.
RIDGE_PENALTY = 0.3
RIDGE_STEPS = 15


def gloss_vectors(terms: TermIndex, graph: Graph) -> np.ndarray:
    """An entity's static vector is that of its description and its categories in Wikipedia."""
    entities = graph.entities[rows_in_sorted(graph.entities["entity"], pl.Series(terms.entities))]
    glosses = []
    for texts in (entities["description"], entities["categories"].list.join(" ")):
        vectors = static_vectors(texts.fill_null("").str.slice(0, 160).str.to_lowercase())
        glosses.append(centred(vectors, shrunk_mean(vectors)))
    return GLOSS_LENGTH * unit(glosses[0] + glosses[1])


def lsa_term_vectors(terms: TermIndex, counts: csr_array, posts: np.ndarray, dimensions: int) -> np.ndarray:
    """Latent semantic analysis of hashtags by terms. Each term's vector includes its weight."""
    bags = saturated(shares_of(counts, posts))
    tags = np.bincount(bags.indices, minlength=len(terms))
    weights = np.log((len(posts) + 1) / (tags + 0.5)).astype(np.float32)
    weights[: len(terms.words)] = terms.weights[: len(terms.words)]
    if len(posts) > dimensions:
        weights *= tags >= LEAST_TAGS
    weighted = bags @ diags_array(weights)
    weighted = diags_array(1 / np.sqrt((weighted * weighted).sum(axis=1)).clip(1e-6)) @ weighted
    vectors = latent_axes(weighted, dimensions, rounds=1) * weights[:, None]
    return np.pad(vectors, ((0, 0), (0, dimensions - vectors.shape[1])))


def sample_posts(graph: Graph) -> np.ndarray:
    """The posts to encode: spread over the hashtags, and within each over its authors."""
    posts = len(graph.posts)
    size = int(np.clip(SAMPLE_SHARE * posts, *SAMPLE_BOUNDS))
    draw = np.random.default_rng(0).random(posts)
    pooled = np.flatnonzero(draw[graph.tag_post.indices] < SAMPLE_POOL / posts)
    post = graph.tag_post.indices[pooled]
    uses = pl.DataFrame(
        {"tag": row_numbers(graph.tag_post)[pooled], "post": post, "author": graph.post_authors[post]}
    ).with_columns(draw=draw[post])
    turn = pl.int_range(pl.len())
    # A hashtag's share of the sample grows as the square root of its posts. The lowest priority comes first.
    ranked = (
        uses.sort("draw", "tag")
        .with_columns(turn=turn.over("tag", "author"))
        .sort("turn", maintain_order=True)
        .select("post", priority=(turn.over("tag") + pl.col("draw")) / pl.len().over("tag").sqrt())
    )
    priority = draw + posts
    np.minimum.at(priority, ranked["post"].to_numpy(), ranked["priority"].to_numpy())
    return np.sort(np.argsort(priority, kind="stable")[:size])


def regressed_term_vectors(
    terms: TermIndex, post_term: csr_array, encoded: np.ndarray, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression from a post's words to its sentence vector: each word's vector, and the intercept.

    A post's estimate is the intercept plus the sum of its words' vectors, over `TermIndex.post_lengths`.
    """
    encoded = encoded.astype(np.float32)
    has_text = encoded.any(axis=1)
    post_term, encoded = post_term[has_text], encoded[has_text]
    intercept = shrunk_mean(encoded)
    weighted = terms.features @ diags_array(terms.weights)
    inputs = diags_array(1 / terms.post_lengths(post_term)) @ post_term @ weighted
    columns = np.array_split(encoded - intercept, max(encoded.shape[1] // 64, 1), axis=1)
    return np.hstack([weighted @ part for part in workers.map(partial(ridge, inputs), columns)]), intercept


def ridge(inputs: csr_array, targets: np.ndarray) -> np.ndarray:
    """The coefficients of ridge regression, by conjugate gradients on its dual, a column for each target."""
    transposed = inputs.T.tocsr()
    dual, residual, direction = np.zeros(targets.shape, np.float32), targets.copy(), targets.copy()
    size = np.square(residual).sum(axis=0)
    for _ in range(RIDGE_STEPS):
        image = product(inputs, product(transposed, direction)) + np.float32(RIDGE_PENALTY) * direction
        step = size / (direction * image).sum(axis=0).clip(1e-20)
        dual += step * direction
        residual -= step * image
        size, before = np.square(residual).sum(axis=0), size
        direction = residual + size / before.clip(1e-20) * direction
    return transposed @ dual
