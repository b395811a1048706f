"""Fit the weights in `tagsense/meaning/counterparts.py`, on the tuning half of the hashtags.

python -m training.counterparts DATA WORK    (WORK as for the benchmarks' --work)
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.counterparts import answers, one_language_tags, two_piles
from benchmarks.harness import Bench
from benchmarks.meaning import is_tuning
from tagsense.meaning.counterparts import WEIGHTS, Matcher
from tagsense.meaning.topics.logit import fit_choice

PENALTY = 0.02


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    features, chosen = zip(*cases(Bench(**vars(parser.parse_args()))), strict=True)
    weights = fit_choice(np.array(features, np.float64), np.array(chosen), np.zeros(len(WEIGHTS)), PENALTY)
    print(weights.round(2).tolist())


def cases(bench: Bench) -> Iterator[tuple[np.ndarray, int]]:
    """Each hashtag twice: as it is, and without its counterpart, when "none" is the right option."""
    analysis = two_piles(bench, english_day=0)
    graph, only = analysis.graph, one_language_tags(analysis)
    for source, target in (("en", "fr"), ("fr", "en")):
        known = answers(bench.data, only, source, target)
        known = known.filter(is_tuning(known["english"]))
        found = Matcher(analysis.space, source, target).evidence(graph.rows(known["hashtag"]))
        for targets, evidence, right in zip(*found, known["right"], strict=True):
            is_right = np.append(np.isin(targets, graph.rows(right)), False)
            if is_right.any():
                yield evidence, int(is_right.argmax())
            yield np.where(is_right[:, None], evidence[-2], evidence), len(targets)


if __name__ == "__main__":
    main()
