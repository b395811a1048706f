"""Fit the fused space on the most-used hashtags, with no labels, and then place every hashtag in it."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from tagsense.base.files import Files
from tagsense.base.kmeans import kmeans
from tagsense.base.linalg import (
    centred,
    latent_axes,
    principal_axes,
    shrunk_mean,
    unit,
    weighted_concat,
)
from tagsense.base.workers import Workers
from tagsense.embedding.languages import language_axes, main_languages, without, word_weights
from tagsense.embedding.lexicon import Lexicon
from tagsense.embedding.projection import Places, Projection, blend, maturity_mix
from tagsense.embedding.static import static_vectors
from tagsense.embedding.terms import Terms, choose_terms, commonest
from tagsense.graph.graph import Graph

CORE_TAGS = 12_000
USAGE_DIMENSIONS = 64
THEME_DIMENSIONS = 48
DETAIL_DIMENSIONS = 208
BATCH_TAGS = 4096

# Each pair is a setting's value for a tiny corpus and for a vast one. See `maturity_mix`.
USAGE_WEIGHT = (0.0, 0.3)
THEME_WEIGHT = (0.6, 0.9)
LANDMARKS = (100, 400)
FOCUS = (6.0, 14.0)
WHITENING = (0.0, 0.5)


def fit_space(graph: Graph, files: Files, threads: int | None = None) -> None:
    # BLAS's own threads mostly spin on matrices this small, and their number would change the last digits.
    with threadpool_limits(1, "blas"), Workers(threads) as workers:
        _fit(graph, files, workers)


def _fit(graph: Graph, files: Files, workers: Workers) -> None:
    terms = choose_terms(graph)
    core = commonest(graph.hashtags, CORE_TAGS)
    bags = terms.bags(core)
    tag_languages = graph.hashtags["lang"].gather(core)
    languages = main_languages(tag_languages)
    weights = word_weights(terms.spelled, languages)
    static, latent = terms.static_vectors(weights), latent_vectors(bags)
    static_languages = language_axes(bags, static, tag_languages)
    static = without(static, static_languages)
    latent = without(latent, language_axes(bags, latent, tag_languages))
    wording = bags @ static
    encoder = fit_encoder(wording, bags @ latent, maturity_mix(graph.hashtags["posts"].to_numpy()))

    place = partial(_place, terms, np.hstack([static, latent]), encoder)
    _write_places(workers.map(place, range(0, len(graph.hashtags), BATCH_TAGS)), len(graph.hashtags), files)
    encoder.write(files / "encoder")
    Lexicon(terms.spelled, weights, latent[: len(weights)], static_languages).write(files / "lexicon")
    files.write_array("core", core)
    files.write_array("core_vectors", files.array("vectors")[core])
    files.write_array("readout", _readout(encoder, wording, languages == ["en"]))


def latent_vectors(bags: sparse.csr_array) -> np.ndarray:
    """LSA: a vector for each term, its inverse frequency among the tags included."""
    tags = bags.shape[0]
    spread = np.bincount(bags.indices, minlength=bags.shape[1])
    idf = (np.log((tags + 1) / (spread + 1)) * (spread >= 3)).astype(np.float32)
    weighted = bags @ sparse.diags_array(idf)
    lengths = np.sqrt((weighted * weighted).sum(axis=1))
    weighted = sparse.diags_array(1 / np.maximum(lengths, 1e-6)) @ weighted
    return latent_axes(weighted, USAGE_DIMENSIONS, rounds=1) * idf[:, None]


def fit_encoder(wording: np.ndarray, usage: np.ndarray, mix: np.ndarray) -> Projection:
    wording_mean, usage_mean = shrunk_mean(wording), shrunk_mean(usage)
    wording, usage = centred(wording, wording_mean), centred(usage, usage_mean)

    context_weights = np.array([1, mix @ USAGE_WEIGHT])
    both = weighted_concat([wording, usage], context_weights)
    context_axes, _ = principal_axes(both, THEME_DIMENSIONS)
    contexts = unit(both @ context_axes)
    landmarks = kmeans(contexts, min(int(mix @ LANDMARKS), len(contexts)), restarts=1).centres
    focus = np.array([mix @ FOCUS], np.float32)
    theme_mean = shrunk_mean(blend(contexts @ landmarks.T, landmarks, focus))

    axes, variances = principal_axes(wording, DETAIL_DIMENSIONS)
    detail_axes = axes * (variances / variances.mean() + 0.05) ** -float(mix @ WHITENING)
    weights = np.array([mix @ THEME_WEIGHT, 1])
    return Projection(
        wording_mean,
        usage_mean,
        context_weights,
        context_axes,
        landmarks,
        focus,
        theme_mean,
        detail_axes,
        weights,
    )


def _place(terms: Terms, table: np.ndarray, encoder: Projection, first: int) -> Places:
    bags = terms.bags(slice(first, first + BATCH_TAGS))
    wording, usage = np.hsplit(bags @ table, [len(encoder.wording_mean)])
    silent = np.flatnonzero(~wording.any(axis=1))  # all their words are too rare to be terms
    wording[silent] = static_vectors(terms.graph.hashtags["hashtag"].gather(first + silent).to_list())
    return encoder.encode(wording, usage)


def _write_places(batches: Iterable[Places], tags: int, files: Files) -> None:
    """Batch by batch: a million tags' vectors would take a gigabyte."""
    shape = (tags, THEME_DIMENSIONS + DETAIL_DIMENSIONS)
    cells = []
    with files.new_path("vectors.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
        for vectors, nearest in batches:
            file.write(np.ascontiguousarray(vectors, "<f4").data)
            cells.append(nearest.astype(np.int16))
    files.write_array("cells", np.concatenate(cells))


def _readout(encoder: Projection, wording: np.ndarray, is_english: bool) -> np.ndarray:
    """The linear map from a vector (last row: a bias) back to its wording, exact for a typical tag."""
    offsets = unit(wording) - encoder.wording_mean
    length = np.median(np.linalg.norm(offsets @ encoder.detail_axes, axis=1))
    share = encoder.weights[1] / encoder.weights.sum()
    from_detail = np.linalg.pinv(encoder.detail_axes) * length / np.sqrt(share)
    from_theme = np.zeros((THEME_DIMENSIONS, wording.shape[1]))
    # In English what all tags share is the corpus's subject; in another language it is mostly the language.
    return np.vstack([from_theme, from_detail, encoder.wording_mean * is_english], dtype=np.float32)
