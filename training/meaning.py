"""Fit the weights in `tagsense/meaning/topics.py` and `suggestions.py`, on the tuning half only.

python -m training.meaning DATA WORK    (WORK as for the benchmarks' --work)
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, dataclass, fields
from functools import partial
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import polars as pl
from scipy.optimize import minimize

from benchmarks.harness import Bench
from benchmarks.meaning import NO_TOPIC, built, held_out_analysis, is_tuning, labels, split_posts
from tagsense.analysis import Analysis
from tagsense.embedding.space import Space
from tagsense.evaluation.metrics import stratified_sample
from tagsense.meaning.suggestions import Suggester
from tagsense.meaning.topics.evidence import Examples, Subjects
from tagsense.meaning.topics.linear import (
    EVERYDAY,
    PAPER_TOPICS,
    WEIGHTS,
    Classifier,
    Weights,
    by_examples,
    by_subjects,
)
from tagsense.meaning.topics.logit import fit_choice
from tagsense.posts.reading import read_posts

Case = tuple[np.ndarray, int]
"""Options by features, and the option that is right."""

MIX_SIZES = (500, 1_000, 2_000, 3_000, 10_000, 20_000)
ONE_SUBJECT_SOURCES = ("health_orgs", "health_news", "congress", "games", "films")
TOPICS_ASKED = (8, 8, 7)
# Model-labelled: a narrow topic, tags that are about it, and tags from the same field that are not.
NARROW_TOPICS = {
    "basketball": ("nba nbafinals wnba lakers marchmadness", "nfl mlb nhl tennis golf superbowl soccer"),
    "cancer": ("breastcancer lungcancer melanoma oncology bcsm", "flu diabetes depression ebola autism hiv"),
    "immigration": ("daca dreamers border refugees tps", "taxreform gunviolence scotus vote shutdown gop"),
    "climate": ("actonclimate cop26 cleanenergy parisagreement", "daca minimumwage impeachment trade sotu"),
    "computer security": ("infosec malware ransomware encryption", "iphone robots vr ces cloud startup"),
    "dessert": ("cake chocolate icecream cupcakes cookies", "pizza salad chicken coffee vegan beer"),
    "hip hop": ("rap hiphop drake eminem", "jazz kpop rock piano country metal"),
    "football": ("nfl superbowl premierleague worldcup", "nba tennis golf mlb swimming"),
}
TAGS_A_TOPIC = 13  # the smallest topic of the tuning half has no more


@dataclass(frozen=True)
class Trial:
    build: Callable[[Weights], Classifier]
    vectors: np.ndarray
    posts: np.ndarray
    answers: np.ndarray

    def surprise(self, weights: Weights) -> np.ndarray:
        chances = self.build(weights).chances(self.vectors, self.posts)
        return -np.log(chances[np.arange(len(chances)), self.answers] + 1e-9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    bench = Bench(**vars(parser.parse_args()))
    small = list(small_analyses(bench))
    whole = [Analysis(bench.analysis_wiki), Analysis(bench.analysis_plain)]
    mixed = [analysis.space for analysis in (*whole * 3, *(analysis for analysis, _ in small))]
    tags = pl.concat([labels(bench.data)[0], pl.DataFrame({"hashtag": NO_TOPIC, "topic": ""})])
    tags = tags.filter(is_tuning(tags["hashtag"]))
    random = np.random.default_rng(0)
    found = [trial for space in mixed for trial in trials(space, tags, TAGS_A_TOPIC, random)]
    found += [trial for space in mixed for trial in narrow_trials(space)]
    for space in one_source_spaces(bench):
        # Not balanced, as such a corpus is not; and a tag seldom used there may mean something else there.
        used = space.graph.hashtags.filter(pl.col("posts") >= 5)
        found += trials(space, tags.join(used, on="hashtag", how="semi"), 4 * TAGS_A_TOPIC, random)
    print(fit_topics(found), flush=True)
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


def one_source_spaces(bench: Bench) -> Iterator[Space]:
    for number, name in enumerate(ONE_SUBJECT_SOURCES):
        posts = read_posts(bench.data / "posts" / f"{name}.jsonl.zst")
        posts = posts.sample(min(len(posts), 15_000), seed=0)
        yield built(bench.work / f"analysis-{name}", posts, bench.kb if number % 2 else "posts").space


def trials(space: Space, tags: pl.DataFrame, per_topic: int, random: np.random.Generator) -> Iterator[Trial]:
    """Tags to classify by names and by examples. One whose topic is not asked for should get none."""
    rows = space.graph.rows(tags["hashtag"])
    topics, rows = tags["topic"].to_numpy()[rows >= 0], rows[rows >= 0]
    vectors, posts = space.vectors[rows], space.graph.hashtags["posts"].to_numpy()[rows]
    everyday = Subjects.named(space, EVERYDAY)

    def trial(build: Callable[[Weights], Classifier], among: np.ndarray) -> Trial:
        asked = among[stratified_sample(topics[among], per_topic, random)]
        names = build(WEIGHTS).topics
        answers = np.array([[*names, topic].index(topic) for topic in topics[asked]])
        return Trial(build, vectors[asked], posts[asked], answers)

    for count in TOPICS_ASKED:
        names = random.permutation(PAPER_TOPICS)[:count].tolist()
        yield trial(partial(by_subjects, Subjects.named(space, names), everyday), np.arange(len(rows)))
        known = stratified_sample(topics, random.choice([2, 5, 10]), random) & np.isin(topics, names)
        if 0 < known.sum() < len(known):
            examples = Examples.of(vectors[known], topics[known])
            # Half the time the labels' names say nothing, as a user's may not.
            names = examples.topics if random.random() < 0.5 else ascii_lowercase[: len(examples.topics)]
            subjects = Subjects.named(space, list(names))
            yield trial(partial(by_examples, examples, subjects, everyday), np.flatnonzero(~known))


def narrow_trials(space: Space) -> Iterator[Trial]:
    everyday, posts = Subjects.named(space, EVERYDAY), space.graph.hashtags["posts"].to_numpy()
    for name, (inside, outside) in NARROW_TOPICS.items():
        rows = space.graph.rows(f"{inside} {outside}".split())
        is_outside = np.arange(len(rows)) >= len(inside.split())
        build, found = partial(by_subjects, Subjects.named(space, [name]), everyday), rows[rows >= 0]
        yield Trial(build, space.vectors[found], posts[found], is_outside[rows >= 0].astype(int))


def fit_topics(all_trials: list[Trial]) -> Weights:
    def surprise(values: np.ndarray) -> float:
        return np.concatenate([trial.surprise(Weights(*values)) for trial in all_trials]).mean()

    bounds = [(0, None) if field.name == "doubt" else (None, None) for field in fields(Weights)]
    found = minimize(surprise, astuple(WEIGHTS), bounds=bounds, options={"ftol": 1e-5})
    return Weights(*found.x.round(2).tolist())


def suggestion_cases(analysis: Analysis, asked: pl.DataFrame) -> Iterator[Case]:
    asked = asked.filter(is_tuning(asked["text"]))
    suggester = Suggester(analysis.space)
    for words, tags in zip(suggester.words(asked["draft"]), asked["hashtags"], strict=True):
        found = suggester.candidates(words)
        for right in np.flatnonzero(np.isin(found.rows, analysis.graph.rows(tags)))[:3]:
            yield np.kron(analysis.space.maturity_mix, found.evidence), right


def fit_suggestions(cases: Iterable[Case]) -> list[list[float]]:
    """Weights for a tiny and a vast corpus. Cases with fewer options are padded with impossible ones."""
    options, chosen = zip(*cases, strict=True)
    width = options[0].shape[1]
    features = np.zeros((len(options), max(map(len, options)), width + 1))
    features[..., -1] = 1
    for case, each in enumerate(options):
        features[case, : len(each)] = np.column_stack([each, np.zeros(len(each))])
    weights = fit_choice(features, np.array(chosen), np.r_[np.zeros(width), -1000], stiffness=0.05)
    return weights[:-1].reshape(2, -1).round(2).tolist()


if __name__ == "__main__":
    main()
