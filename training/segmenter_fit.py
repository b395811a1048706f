"""Fit the segmenter's weights: make the accepted splits likely among each tag's best candidates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import minimize

from tagsense.evaluation.segmentation import exact_matches
from tagsense.text.segmentation import crf
from tagsense.text.segmentation.crf import CrfWeights
from tagsense.text.segmentation.letters import ALWAYS_CUT, Letters, TagText
from tagsense.text.segmentation.viterbi import (
    INNER_CAPITAL,
    LONGEST_WORD,
    NO_PATH,
    ROLES,
    WHOLE,
    chained,
    keys_of,
    search,
)
from tagsense.text.segmentation.word_lists import WordLists

CANDIDATES = 30
WRONG_LABELS = 0.01  # keeps a slip in the labels from pulling on the weights
PENALTIES = CrfWeights(direct=1, hidden=3, output=3, spelling=1, lengths=0.3, cuts=0.3, pairs=1)


class Candidates(NamedTuple):
    """A split's score is `listed @ word scores + rest @ the other weights`. Rows go by tag, then rank."""

    features: np.ndarray
    listed: sparse.csr_array
    rest: np.ndarray
    possible: np.ndarray
    right: np.ndarray


def prior(features: int, hidden: int) -> CrfWeights:
    """A plain language model, which proposes the candidates and which the fit starts from."""
    direct, lengths = np.zeros((features, ROLES)), np.zeros((crf.length_features().shape[1], ROLES))
    direct[0], direct[1], lengths[0] = 1, -0.5, -3
    # A capital inside a word suits a known name, but hardly an ordinary word or an unlisted one.
    direct[np.array(list(crf.FEATURES)[:features]) == "dictionary", INNER_CAPITAL] = -5
    lengths[0, INNER_CAPITAL] = -6
    marks = {r"a\|A": 4, r"A\|Aa": 2, r"AA\|aA": 4, r"[aA]\|0": 1, r"0\|[aA]": 1}
    return CrfWeights(
        direct=direct,
        hidden=np.random.default_rng(0).normal(0, 0.2, (features, hidden)),
        output=np.zeros((hidden, ROLES)),
        spelling=np.array([0.85, 0]),
        lengths=lengths,
        cuts=np.array([marks.get(pattern, 0) for pattern in crf.CUTS], float),
        pairs=np.array([0, 0.3, -0.3]),
    )


def candidates(rows: pl.DataFrame, sources: WordLists, start: CrfWeights) -> Candidates:
    """`rows` have `hashtag` and `gold`."""
    written = TagText.many(rows["hashtag"])
    paths = search(written.letters, crf.build_lexicon(sources, start), CANDIDATES)
    gold = rows["gold"].list.eval(pl.element().str.replace_all("'", "")).to_list()
    possible, right, words = paths.scores > NO_PATH, [], []
    for rank, starts in enumerate(paths.starts):
        found = written.word_lists(starts)
        right.append(exact_matches(found.to_list(), gold))
        words.append(
            pl.DataFrame({"row": np.arange(len(rows)) * CANDIDATES + rank, "word": found})
            .filter(possible[:, rank])
            .explode("word")
            .with_columns(gap=written.letters.gaps[starts])
        )
    known, listed, rest = _describe(pl.concat(words), sources, possible.size)
    return Candidates(
        crf.word_features(known, len(start.direct)), listed, rest, possible, possible & np.transpose(right)
    )


def _describe(
    words: pl.DataFrame, sources: WordLists, size: int
) -> tuple[pl.DataFrame, sparse.csr_array, np.ndarray]:
    """What the search adds up for these words, in the order of `CrfWeights`."""
    letters = Letters.of(words["word"])
    row, gap, key = words["row"].to_numpy(), words["gap"].to_numpy(), keys_of(letters)
    role = WHOLE * ((gap == ALWAYS_CUT) & (np.roll(gap, -1) == ALWAYS_CUT))
    role[words["word"].str.contains(r"\p{Ll}\p{Lu}").to_numpy()] = INNER_CAPITAL
    known = sources.words.filter(pl.col("key").is_in(np.unique(key)))
    place = np.searchsorted(known["key"], key).clip(max=len(known) - 1)
    listed = known["key"].to_numpy()[place] == key

    def counts(column: np.ndarray, columns: int, among: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((np.ones(among.sum()), (row[among], column[among])), (size, columns))

    length, every = np.diff(letters.offsets), np.arange(len(row))
    spelling = np.column_stack([sources.spelling.log_probabilities(letters), length])

    paired = known["paired"].to_numpy()[place] * listed
    adjacent = (row == np.roll(row, 1)) & (paired > 0) & (np.roll(paired, 1) > 0)
    pairs = pl.DataFrame({"key": chained(np.roll(key, 1), key)})
    association = pairs.join(sources.pairs, on="key", how="left", maintain_order="left")["association"]
    seen = association.is_not_null().to_numpy()
    surprise = ~seen * np.maximum(0, paired + np.roll(paired, 1) - crf.LISTED_PAIRS)

    by_length = counts(ROLES * length.clip(max=LONGEST_WORD) + role, ROLES * (LONGEST_WORD + 1), ~listed)
    rest = [
        counts(every, len(row), ~listed) @ spelling,
        by_length @ np.kron(crf.length_features(), np.eye(ROLES)),
        counts(gap, ALWAYS_CUT + 1, gap < ALWAYS_CUT) @ crf.cut_features(),
        counts(every, len(row), adjacent) @ np.column_stack([seen, association.fill_null(0), surprise]),
    ]
    return known, counts(ROLES * place + role, ROLES * len(known), listed), np.hstack(rest)


def joined(parts: Sequence[Candidates]) -> Candidates:
    features, listed, *others = zip(*parts, strict=True)
    return Candidates(np.vstack(features), sparse.block_diag(listed, "csr"), *map(np.vstack, others))


def fit(data: Candidates, importance: np.ndarray, start: CrfWeights) -> CrfWeights:
    """`importance` weighs each tag; one with 0 is left out."""
    used = (importance > 0) & data.right.any(axis=1)
    possible, right, importance = data.possible[used], data.right[used], importance[used, None]
    design = sparse.hstack([data.listed, sparse.csr_array(data.rest)], "csr")[used.repeat(CANDIDATES)]
    centre = _flat(start._replace(hidden=0 * start.hidden))
    penalty = _flat([np.full(part.shape, each) for part, each in zip(start, PENALTIES, strict=True)])

    def shaped(flat: np.ndarray) -> CrfWeights:
        parts = np.split(flat, np.cumsum([part.size for part in start])[:-1])
        return CrfWeights(*(part.reshape(like.shape) for part, like in zip(parts, start, strict=True)))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = shaped(flat)
        scores = design @ _flat([weights.word_scores(data.features), *weights[3:]])
        scores = np.where(possible, scores.reshape(possible.shape), -np.inf)
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        success = (chances * right).sum(axis=1, keepdims=True)
        slopes = design.T @ (importance * chances * (success - right) / (success + WRONG_LABELS)).ravel()
        by_word, by_rest = slopes[: data.listed.shape[1]].reshape(-1, ROLES), slopes[data.listed.shape[1] :]
        active = (data.features @ weights.hidden).clip(min=0)
        by_unit = by_word @ weights.output.T * (active > 0)
        gradient = _flat([data.features.T @ by_word, data.features.T @ by_unit, active.T @ by_word, by_rest])
        misfit = -(importance * np.log(success + WRONG_LABELS)).sum()
        return misfit + penalty @ (flat - centre) ** 2, gradient + 2 * penalty * (flat - centre)

    options = {"maxiter": 200, "maxcor": 30}
    return shaped(minimize(loss, _flat(start), jac=True, method="L-BFGS-B", options=options).x)


def _flat(parts: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate([part.ravel() for part in parts])
