"""Fit the weights in `tagsense/linking/weights.json`, and cross-validate them.

python -m training.linker KB DATA/linking/tweeki.jsonl DATA/linking/meij.jsonl
"""

import argparse
import json
import math
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from tagsense.evaluation.linking import (
    LinkingScore,
    gold_pairs,
    micro_f1,
    read_linked_posts,
    score_linking,
    title_pairs,
)
from tagsense.linking import RHO
from tagsense.linking import logistic as method
from tagsense.linking.features import SENSE_INPUTS, sense_features, spot_features
from tagsense.linking.linker import Linker, linker_words
from tagsense.linking.spots import senses_of, spot_pages, usable_spots

FOLDS = 10
ROUNDS = 3
# F1 is best at about this probability. The bias is shifted so that it falls on the paper's rho.
BEST_CUT = 0.175


def read_sets(files: list[Path]) -> pl.DataFrame:
    return pl.concat(read_linked_posts(file).with_columns(set=pl.lit(file.stem)) for file in files)


def fit(linker: Linker, posts: pl.DataFrame) -> dict[str, float]:
    """Logistic regression on every candidate. Coherence needs weights itself, hence the rounds."""
    kb, words = linker.kb, linker_words(linker, posts["text"])
    spots = usable_spots(kb, words, spot_pages(kb, words), method.MIN_LINK_PROBABILITY, read_tags=True)
    spot, sense = senses_of(kb, spots, method.MIN_COMMONNESS, method.MAX_SENSES)
    post, entity = words.post[spots.first[spot]], kb.senses.entity[sense]
    of_spots = spot_features(kb, words, spots, linker.lang)
    features = {name: values[spot] for name, values in of_spots.items() if name not in SENSE_INPUTS}
    features |= sense_features(kb, of_spots, spot, sense)
    gold = gold_pairs(posts["entities"].to_list())
    right = np.array([title_pairs([pair]) <= gold for pair in zip(post, kb.titles.take(entity), strict=True)])

    weights = _regress(features, right, np.ones(len(right), bool))
    for _ in range(ROUNDS):
        found = method.CandidateLinks(spot, entity, method.linear_score(features, weights) + weights["bias"])
        standing = method.wins_overlaps(spots, method.best_by_spot(spots, spot, found.odds))[spot]
        coherence = np.zeros(len(spot))
        coherence[standing] = method.coherence(kb, post[standing], found.where(standing))
        weights = _regress(features | {"coherence": coherence}, right, standing)
    weights["bias"] += _log_odds(RHO) - _log_odds(BEST_CUT)
    return {name: round(weight, 2) for name, weight in weights.items()}


def cross_validate(linker: Linker, posts: pl.DataFrame) -> dict[str, LinkingScore]:
    """Each set's score, with every post linked by weights that were fitted without it."""
    linker = Linker(linker.kb)
    posts = posts.with_row_index("row")
    found = set()
    for fold in range(FOLDS):
        held_out = posts["row"] % FOLDS == fold
        linker.weights = fit(linker, posts.filter(~held_out))
        links = linker.link_many(posts["text"].filter(held_out))
        found |= title_pairs(
            zip(posts["row"].filter(held_out).gather(links["post"]), links["title"], strict=True)
        )
    gold, sets = gold_pairs(posts["entities"].to_list()), posts["set"].to_list()
    return {
        name: micro_f1(*({pair for pair in pairs if sets[pair[0]] == name} for pairs in (gold, found)))
        for name in dict.fromkeys(sets)
    }


def score_held_out(linker: Linker, posts: pl.DataFrame) -> dict[str, LinkingScore]:
    """Each set's score on every third row, with features chosen and weights fitted on the others."""
    linker, held_out = Linker(linker.kb), pl.int_range(pl.len()) % 3 == 0
    linker.weights = fit(linker, posts.filter(~held_out))
    parts = posts.filter(held_out).partition_by("set", as_dict=True)
    return {str(name): score_linking(linker, part) for (name,), part in parts.items()}


def _regress(features: dict[str, np.ndarray], right: np.ndarray, rows: np.ndarray) -> dict[str, float]:
    table = np.column_stack(list(features.values())).astype(float)
    model = LogisticRegression(C=2, solver="newton-cholesky").fit(table[rows], right[rows])
    return {"bias": float(model.intercept_[0]), **dict(zip(features, model.coef_[0].tolist(), strict=True))}


def _log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb")
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()
    linker, posts = Linker(arguments.kb), read_sets(arguments.files)
    print(json.dumps({"wikipedia": fit(linker, posts)}, indent=2))
    for name, score in cross_validate(linker, posts).items():
        print(f"{name}, cross-validated: {score}")


if __name__ == "__main__":
    main()
