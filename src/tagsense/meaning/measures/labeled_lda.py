"""Labeled LDA (Ramage et al. 2009) by collapsed Gibbs sampling: a post's hashtags are its labels."""

import operator

import numpy as np
from scipy.sparse import csr_array

from tagsense.base.arrays import offsets_of
from tagsense.base.compiled import kernel
from tagsense.base.counts import Total, incidence, together, with_values
from tagsense.base.progress import track
from tagsense.graph.graph import Graph
from tagsense.graph.shards import Shard
from tagsense.text.frequencies import zipf
from tagsense.text.tokens import Kind

ALPHA, BETA = 0.1, 0.01  # the usual Dirichlet priors
# Guesses.
SWEEPS, AVERAGED_SWEEPS = 20, 8
STOP_WORD_ZIPF = 5.6
SEED = 0


def labeled_lda(graph: Graph) -> csr_array:
    """Hashtags by words: how many of each word's uses are drawn from each hashtag, averaged over samples."""
    post_tag = graph.post_tag.astype(np.int32)
    content = zipf(graph.words["word"], graph.lang) < STOP_WORD_ZIPF
    possible = Total(operator.add, csr_array((post_tag.shape[1], len(content)), dtype=np.int32))
    lengths, words = [], []
    for shard in track(graph.posts.shards, "Reading words", len(graph.posts.shards)):
        labels = post_tag[shard.first : shard.first + shard.size]
        post, word = _words(graph, shard, content, labelled=np.diff(labels.indptr) > 0)
        possible.add(together(labels, incidence(post, word, (shard.size, len(content)))))
        lengths.append(np.bincount(post, minlength=shard.size))
        words.append(word)
    return gibbs_sample(
        post_tag, offsets_of(np.concatenate(lengths)), np.concatenate(words), possible.result()
    )


def gibbs_sample(
    post_tag: csr_array, offsets: np.ndarray, words: np.ndarray, possible: csr_array
) -> csr_array:
    """Post i has `words[offsets[i]:offsets[i + 1]]`; `possible` holds each pair of a label and its word."""
    label_offsets, labels = post_tag.indptr.astype(np.int64), post_tag.indices.astype(np.int32)
    cells = np.empty(int(np.diff(offsets) @ np.diff(label_offsets)), np.int32)
    _find_cells(label_offsets, labels, offsets, words, possible.indptr, possible.indices, cells)
    chosen = np.full(len(words), -1, np.int32)
    in_post, in_cell, in_tag = (
        np.zeros(size, np.int32) for size in (len(labels), possible.nnz, possible.shape[0])
    )
    mean, random = np.zeros(possible.nnz, np.float32), np.random.default_rng(SEED)
    for sweep in track(range(SWEEPS), "Training Labeled LDA", SWEEPS):
        draws = random.random(len(words), np.float32)
        _sweep(
            label_offsets, labels, offsets, cells, possible.shape[1], draws, chosen, in_post, in_cell, in_tag
        )
        if sweep >= SWEEPS - AVERAGED_SWEEPS:
            mean += in_cell / np.float32(AVERAGED_SWEEPS)
    topics = with_values(possible, mean)
    topics.eliminate_zeros()
    return topics


def _words(
    graph: Graph, shard: Shard, content: np.ndarray, labelled: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The post and the number of each word that is neither in a tag nor a stop word."""
    tokens = shard.tokens(graph.files)
    numbers = np.minimum(graph.words["word"].search_sorted(tokens.form_keys).to_numpy(), len(content) - 1)
    usable = tokens.form_kinds == Kind.WORD.value
    usable[usable] = content[numbers[usable]]
    kept = usable[tokens.form] & labelled[tokens.post]
    return tokens.post[kept], numbers[tokens.form[kept]].astype(np.int32)


@kernel
def _find_cells(
    label_offsets: np.ndarray,
    labels: np.ndarray,
    offsets: np.ndarray,
    words: np.ndarray,
    row_offsets: np.ndarray,
    columns: np.ndarray,
    cells: np.ndarray,
) -> None:
    """For each word and each label of its post, where that pair's count is kept."""
    at = 0
    for post in range(len(offsets) - 1):
        for word in words[offsets[post] : offsets[post + 1]]:
            for tag in labels[label_offsets[post] : label_offsets[post + 1]]:
                cells[at] = row_offsets[tag] + np.searchsorted(
                    columns[row_offsets[tag] : row_offsets[tag + 1]], word
                )
                at += 1


@kernel
def _sweep(
    label_offsets: np.ndarray,
    labels: np.ndarray,
    offsets: np.ndarray,
    cells: np.ndarray,
    vocabulary: int,
    draws: np.ndarray,
    chosen: np.ndarray,
    in_post: np.ndarray,
    in_cell: np.ndarray,
    in_tag: np.ndarray,
) -> None:
    """Draw each word's label anew, given all the others."""
    cumulative = np.empty(len(in_tag))
    at = 0
    for post in range(len(offsets) - 1):
        first, count = label_offsets[post], label_offsets[post + 1] - label_offsets[post]
        for token in range(offsets[post], offsets[post + 1]):
            label = chosen[token]
            if label >= 0:
                in_post[first + label] -= 1
                in_cell[cells[at + label]] -= 1
                in_tag[labels[first + label]] -= 1
            total = 0.0
            for label in range(count):
                of_word = (in_cell[cells[at + label]] + BETA) / (
                    in_tag[labels[first + label]] + vocabulary * BETA
                )
                total += (in_post[first + label] + ALPHA) * of_word
                cumulative[label] = total
            label = 0
            while label < count - 1 and cumulative[label] <= draws[token] * total:
                label += 1
            chosen[token] = label
            in_post[first + label] += 1
            in_cell[cells[at + label]] += 1
            in_tag[labels[first + label]] += 1
            at += count
