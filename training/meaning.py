"""Fit the weights in `tagsense/meaning/suggestions.py`, on the tuning half of the held-out posts.

python -m training.meaning DATA WORK    (WORK as for the benchmarks' --work)
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Bench
from benchmarks.meaning import built, held_out_analysis, is_tuning, split_posts
from tagsense.analysis import Analysis
from tagsense.embedding.projection import corpus_size
from tagsense.meaning.suggestions import Suggester
from tagsense.meaning.topics.logit import fit_choice
from tagsense.posts.reader import read_posts

Case = tuple[np.ndarray, int]
"""Options by features, and the option that is right."""

MIX_SIZES = (500, 1_000, 2_000, 3_000, 10_000, 20_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    bench = Bench(**vars(parser.parse_args()))
    small = list(small_analyses(bench))
    drafted = [held_out_analysis(bench), *small]
    print(fit_suggestions(case for analysis, asked in drafted for case in suggestion_cases(analysis, asked)))


def small_analyses(bench: Bench) -> Iterator[tuple[Analysis, pl.DataFrame]]:
    """Equal shares of every source, with and without Wikipedia, and held-out posts like them."""
    paths = sorted((bench.data / "posts").iterdir())
    sources = [read_posts(path).sample(fraction=1, shuffle=True, seed=0) for path in paths]
    for number, size in enumerate(MIX_SIZES):
        posts = pl.concat(source.head(size // len(sources)) for source in sources)
        known, asked = split_posts(posts, min(len(posts) // 4, 400))
        kb = bench.kb if number % 2 else "posts"
        yield built(bench.work / f"analysis-sample-{number}", known, kb), asked


def suggestion_cases(analysis: Analysis, asked: pl.DataFrame) -> Iterator[Case]:
    asked = asked.filter(is_tuning(asked["text"]))
    suggester = Suggester(analysis.space)
    for words, tags in zip(suggester.words(asked["draft"]), asked["hashtags"], strict=True):
        found = suggester.proposals(words)
        for right in np.flatnonzero(np.isin(found.rows, analysis.graph.rows(tags)))[:3]:
            yield np.kron(corpus_size(analysis.space.posts), found.evidence), right


def fit_suggestions(cases: Iterable[Case]) -> list[list[float]]:
    """Weights for a tiny and a vast corpus. Cases with fewer options are padded with impossible ones."""
    options, chosen = zip(*cases, strict=True)
    width = options[0].shape[1]
    features = np.zeros((len(options), max(map(len, options)), width + 1))
    features[..., -1] = 1
    for case, each in enumerate(options):
        features[case, : len(each)] = np.column_stack([each, np.zeros(len(each))])
    weights = fit_choice(features, np.array(chosen), np.r_[np.zeros(width), -1000], penalty=0.05)
    return weights[:-1].reshape(2, -1).round(2).tolist()


if __name__ == "__main__":
    main()
