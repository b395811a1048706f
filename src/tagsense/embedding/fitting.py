"""Fit the space on the most-used hashtags, with no labels, and then place every hashtag in it."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import vstack

from tagsense.base.arrays import in_blocks, rows_in_sorted
from tagsense.base.cache import Arrays
from tagsense.base.files import Files
from tagsense.base.progress import inform, warn
from tagsense.base.workers import Workers, one_blas_thread
from tagsense.embedding.encoded import Encoded, encode_new
from tagsense.embedding.encoder_choice import MULTILINGUAL_SHARE, choose_encoder, foreign_share
from tagsense.embedding.encoders import STATIC, Encoder
from tagsense.embedding.model import BATCH_ROWS, LSA_DIMENSIONS, Model, Placed, TermReader, TermVectors
from tagsense.embedding.projection import WHITENED_DIMENSIONS, Projection, corpus_size
from tagsense.embedding.similarity import Similarity, Vectors
from tagsense.embedding.space import FOLDER, Space, core_rows
from tagsense.embedding.static_encoder import static_vectors
from tagsense.embedding.storage import PartWriter
from tagsense.embedding.term_vectors import (
    gloss_vectors,
    lsa_term_vectors,
    regressed_term_vectors,
    sample_posts,
)
from tagsense.embedding.terms import TermIndex
from tagsense.graph.graph import Graph
from tagsense.graph.manifest import EncoderIdentity

CORE_BATCH = 1000  # in a vast corpus each of these hashtags has most words, until the rare ones are dropped
CALIBRATION_TAGS, CALIBRATION_POSTS = 400, 5  # guesses: so many hashtags, each with so many posts
# Guesses. `add` fits a small corpus again, which is quick, and a large one once it has grown by a tenth.
REFITTED_POSTS = 20_000
REFIT_GROWTH = 1.1


def write_space(graph: Graph, earlier: Graph | None = None, threads: int | None = None) -> None:
    """Write the space among the graph's files, and say in its manifest how it was made.

    `earlier` is the graph that these posts were added to.
    """
    manifest, posts = graph.manifest, len(graph.posts)
    before = Space(earlier) if earlier and earlier.manifest.fitted_posts else None
    with PartWriter(graph.files / FOLDER) as writer, _workers(threads) as workers:
        if before and REFITTED_POSTS < posts < REFIT_GROWTH * manifest.fitted_posts:
            _update(graph, before, writer, workers)
            return
        encoder = choose_encoder(graph, graph.settings.encoder)
        identity = EncoderIdentity(encoder.name, encoder.fingerprint) if encoder else None
        is_same = before is not None and identity == manifest.encoder
        encoded = [before.sample] if before and is_same else []
        _fit(graph, encoder, encoded, writer, workers)
        manifest.encoder, manifest.fitted_posts = identity, posts


def format_1_space(graph: Graph) -> Arrays:
    """The space of an analysis that was stored without one. It downloads nothing."""
    encoder = choose_encoder(graph, STATIC)
    inform("This analysis is from an earlier version: its vectors are being fitted again, once.")
    if foreign_share(graph) >= MULTILINGUAL_SHARE:
        warn("Topics by name need the multilingual encoder: analyse the posts again or run tagsense refit.")
    with TemporaryDirectory() as folder:
        with PartWriter(Files(Path(folder))) as writer, _workers(None) as workers:
            _fit(graph, encoder, [], writer, workers)
        return {file.stem: np.load(file) for file in Path(folder).iterdir()}


def _batches(rows: int) -> list[np.ndarray]:
    return in_blocks(np.arange(rows), BATCH_ROWS)


@contextmanager
def _workers(threads: int | None) -> Iterator[Workers]:
    # The number of BLAS's threads would also change the last digits.
    with one_blas_thread(), Workers(threads) as workers:
        yield workers


def _fit(
    graph: Graph, encoder: Encoder | None, encoded: list[Encoded], writer: PartWriter, workers: Workers
) -> None:
    name, core = encoder.name if encoder else None, core_rows(graph)
    terms = TermIndex.fit(graph, core, with_entities=name == STATIC and graph.manifest.has_wikipedia)
    reader = TermReader(graph, terms, name)
    counts = vstack([reader.tag_counts(rows) for rows in in_blocks(core, CORE_BATCH)], format="csr")
    sample = Encoded(np.zeros(0, np.uint64), np.zeros((0, 0), np.float16))
    intercept = np.zeros(0, np.float32)
    fit_lsa = partial(lsa_term_vectors, terms, counts, reader.posts[core])
    if encoder is None:
        lsa = fit_lsa(WHITENED_DIMENSIONS)
        texts = [lsa]
    elif name == STATIC:
        jobs = [partial(fit_lsa, LSA_DIMENSIONS), partial(static_vectors, terms.words)]
        lsa, *texts = workers.map(operator.call, [*jobs, partial(gloss_vectors, terms, graph)])
    else:
        rows, lsa = sample_posts(graph), fit_lsa(LSA_DIMENSIONS)
        sample, _ = encode_new(graph.posts.take(rows, ["text"]).to_series(), encoder, encoded)
        *texts, intercept = regressed_term_vectors(terms, reader.post_counts(rows), sample.vectors, workers)
    table = TermVectors.of(texts, lsa, intercept)
    del texts, lsa

    parts = workers.map(lambda at: reader.tag_sums(table, core[at], counts[at]), _batches(len(core)))
    text, lsa = map(np.concatenate, zip(*parts, strict=True))
    languages, size = graph.hashtags["lang"].gather(core), corpus_size(reader.posts)
    written = workers.start(writer.write, "model.table", table)
    projection = Projection.fit(reader.with_names(table, core, text), lsa, languages, size)
    model = Model(terms, table, projection)
    written.result()
    for placed in workers.map(partial(model.place_tags, reader), _batches(len(reader.posts))):
        writer.write("tags", placed)

    # Rare hashtags are alike or not by chance, so calibration takes them only if there are few others.
    shuffled = np.random.default_rng(0).permutation(core)
    common = np.count_nonzero(reader.posts[core] >= CALIBRATION_POSTS)
    count = int(np.clip(common, CALIBRATION_TAGS // 10, CALIBRATION_TAGS))
    drawn = shuffled[np.argsort(reader.posts[shuffled] < CALIBRATION_POSTS, kind="stable")[:count]]
    writer.write("similarity", Similarity.fit(graph, projection, model.place_tags(reader, drawn).vectors))
    writer.write("model.terms", terms)
    writer.write("model.projection", projection)
    writer.write("sample", sample)
    writer.write("has_encoder", np.array([encoder is not None]))


def _update(graph: Graph, before: Space, writer: PartWriter, workers: Workers) -> None:
    """Keep what was fitted, and place again only the hashtags whose posts have changed."""
    earlier, reader = before.graph, TermReader(graph, before.model.terms, before.encoder_name)
    was = rows_in_sorted(earlier.hashtags["hashtag"], graph.hashtags["hashtag"])
    last_posts = graph.tag_post.indices[graph.tag_post.indptr[1:] - 1]
    is_changed = (was < 0) | (reader.posts != before.posts[was]) | (last_posts >= len(earlier.posts))

    def place(rows: np.ndarray) -> Placed:
        changed, kept = rows[is_changed[rows]], rows[~is_changed[rows]]
        new, old = before.model.place_tags(reader, changed), before.placed
        order = np.argsort(np.concatenate([changed, kept]))
        vectors = Vectors.stack([new.vectors, old.vectors[was[kept]]])[order]
        return Placed(replace(vectors, rows=rows), np.concatenate([new.text, old.text[was[kept]]])[order])

    for placed in workers.map(place, _batches(len(was))):
        writer.write("tags", placed)
