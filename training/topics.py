"""Fit `tagsense/meaning/topics/weights.json`.

python -m training.topics DATA WORK    (WORK as for the benchmarks' --work)

It learns from `topic_labels.json`, from the tuning half of `labels/topics.csv`, and from the English and
Spanish `post_topics`. No hashtag of `labels/policy_topics.csv` is used, and no French post.
"""

import argparse
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from benchmarks.harness import Bench
from benchmarks.meaning import is_tuning, labels
from benchmarks.topics import EVERYDAY_TAGS, POST_TOPICS, TUNING_POSTS, corpus, labelled_posts
from tagsense.analysis import Analysis
from tagsense.embedding.encoders import MULTILINGUAL, STATIC, load_encoder
from tagsense.evaluation.metrics import stratified_sample
from tagsense.meaning.query import Query
from tagsense.meaning.topics import example_evidence, post_topics, tag_evidence
from tagsense.meaning.topics.classify import PAPER_TOPICS, topic_model
from tagsense.meaning.topics.post_topics import PostEvidence, PostTexts
from tagsense.meaning.topics.prediction import WEIGHTS

Trial = tuple[np.ndarray, np.ndarray]
"""Items by topics by features; and items by topics, true where the topic is right."""

LISTS = json.loads(Path(__file__).with_name("topic_labels.json").read_text(encoding="utf-8"))
DISTRICT = re.compile(r"(?!h[rb]|sb)[a-z]{2}[0-3]\d")  # such as tx07, and no bill
TAGS_PER_TOPIC = 20
PENALTY = 0.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    bench = Bench(**vars(parser.parse_args()))
    kinds = {"static": STATIC, "sentence": MULTILINGUAL}
    weights = {
        "hashtags": {
            kind: fit(name_trials(bench, name), tag_evidence.FEATURES) for kind, name in kinds.items()
        },
        "unseen_hashtags": {
            kind: fit(name_trials(bench, name, unseen=True), tag_evidence.FEATURES)
            for kind, name in kinds.items()
        },
        "posts": {kind: fit(post_trials(bench, name), post_topics.FEATURES) for kind, name in kinds.items()},
        "labels": fit(label_trials(bench), example_evidence.FEATURES),
    }
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


def labelled_tags(
    bench: Bench, encoder: str, draws: int = 4
) -> Iterator[tuple[Analysis, list[str], pl.DataFrame]]:
    """Analyses, each with some topics to ask for and with hashtags whose right answer is known."""
    random = np.random.default_rng(0)
    paper = pl.concat([labels(bench.data)[0], pl.DataFrame({"hashtag": EVERYDAY_TAGS, "topic": ""})])
    is_reported = ~is_tuning(paper["hashtag"])
    reported = {
        *pl.read_csv(bench.data / "labels" / "policy_topics.csv")["hashtag"],
        *paper.filter(is_reported)["hashtag"],
    }
    paper = paper.filter(~pl.col("hashtag").is_in(reported))

    def listed(analysis: Analysis, source: str) -> Iterator[tuple[Analysis, list[str], pl.DataFrame]]:
        lists = {name: tags.split() for name, tags in LISTS[source].items()}
        if source == "congress":
            lists[""] += list(filter(DISTRICT.fullmatch, analysis.hashtags["hashtag"]))[:200:4]
        topics = [name for name in lists if name]
        for _ in range(draws):
            chosen = random.permutation(topics)[: random.integers(len(topics) // 3, len(topics) + 1)]
            asked = {name: str(random.choice(name.split("|"))) for name in chosen}
            rows = [
                (tag, asked.get(name, ""))
                for name, tags in lists.items()
                for tag in tags
                if tag not in reported and (name in asked or random.random() < 0.4)
            ]
            yield (
                analysis,
                list(asked.values()),
                used(analysis, pl.DataFrame(rows, ["hashtag", "topic"], orient="row"), 1),
            )

    def of_paper(analysis: Analysis, least: int) -> Iterator[tuple[Analysis, list[str], pl.DataFrame]]:
        tags = used(analysis, paper, least)
        for count in (8, 8, 6):
            drawn = tags.filter(stratified_sample(tags["topic"], TAGS_PER_TOPIC, random))
            yield analysis, random.permutation(PAPER_TOPICS)[:count].tolist(), drawn

    yield from listed(corpus(bench, "congress", encoder, seed=1), "congress")
    yield from listed(corpus(bench, "health_orgs", encoder), "health_orgs")
    yield from of_paper(corpus(bench, "mixed", encoder), 1)
    yield from listed(corpus(bench, "congress-small", encoder, seed=1), "congress")
    yield from of_paper(corpus(bench, "mixed-small", encoder), 1)
    # A hashtag that is seldom used in a corpus on one subject may mean something else there.
    yield from of_paper(corpus(bench, "health_orgs", encoder), 5)
    if encoder == STATIC:
        yield from of_paper(corpus(bench, "films", encoder), 5)
        yield from of_paper(corpus(bench, "congress", encoder, seed=1), 5)
        for analysis in map(Analysis, (bench.analysis_plain, bench.analysis_wiki)):
            yield from of_paper(analysis, 1)
            yield from listed(analysis, "mixed")
    else:
        for lang in ("es", "pt", "es", "pt"):
            yield from listed(corpus(bench, lang), lang)


def used(analysis: Analysis, tags: pl.DataFrame, least: int) -> pl.DataFrame:
    return tags.join(
        analysis.hashtags.filter(pl.col("posts") >= least), "hashtag", how="semi", maintain_order="left"
    )


def name_trials(bench: Bench, encoder: str, *, unseen: bool = False) -> Iterator[Trial]:
    """With `unseen`, each hashtag is taken as if the corpus lacked it."""
    for analysis, topics, tags in labelled_tags(bench, encoder):
        query = Query.of(analysis.space, tags["hashtag"])
        if unseen:
            query = Query(analysis.graph.hashtags["spelling"].gather(query.rows), np.full(len(tags), -1))
        features, is_read = topic_model(analysis.space, topics).name_evidence.features(query)
        yield features[is_read], tags["topic"].to_numpy()[is_read, None] == topics


def label_trials(bench: Bench) -> Iterator[Trial]:
    random = np.random.default_rng(0)
    for encoder in (STATIC, MULTILINGUAL):
        for analysis, topics, tags in labelled_tags(bench, encoder):
            known = stratified_sample(tags["topic"], random.choice([2, 5, 10]), random)
            known &= tags["topic"].is_in(topics).to_numpy()
            model, tested = topic_model(analysis.space, labels=tags.filter(known)), tags.filter(~known)
            vectors = Query.of(analysis.space, tested["hashtag"]).vectors(analysis.space)
            yield (
                model.example_evidence.features(vectors),
                tested["topic"].to_numpy()[:, None] == model.topics,
            )


def post_trials(bench: Bench, encoder: str) -> Iterator[Trial]:
    random = np.random.default_rng(0)
    for lang in TUNING_POSTS[:1] if encoder == STATIC else TUNING_POSTS:
        analysis, truth = labelled_posts(bench, lang)
        texts = PostTexts(analysis.space, load_encoder(encoder))
        # The two catch-all classes are no topics that a user would name.
        every = sorted(set().union(*truth) - {"diaries and daily life", "other hobbies"})
        for topics in (
            POST_TOPICS,
            *(random.permutation(every)[:count].tolist() for count in (4, 8, 12, len(every))),
        ):
            features, _ = PostEvidence(texts, tuple(topics)).features(np.arange(len(truth)))
            yield features, np.array([[topic in right for topic in topics] for right in truth])


def fit(trials: Iterator[Trial], features: Sequence[str]) -> dict[str, float]:
    """A conditional logit with "no topic" as an option of no features. Any right topic counts as right."""
    options, is_right = zip(*trials, strict=True)
    width = max(each.shape[1] for each in options) + 1

    def stacked(parts: Sequence[np.ndarray]) -> np.ndarray:
        """Option 0 is "no topic", and trials with fewer topics are padded."""
        pads = [[(0, 0), (1, width - 1 - part.shape[1]), (0, 0)][: part.ndim] for part in parts]
        return np.concatenate([np.pad(part, pad) for part, pad in zip(parts, pads, strict=True)])

    values, right, offered = (
        stacked(options),
        stacked(is_right),
        stacked([np.ones_like(each) for each in is_right]),
    )
    right[:, 0], offered[:, 0] = ~right.any(axis=1), True
    scales = np.sqrt(np.square(values[offered]).mean(axis=0)) + 1e-9
    values /= scales

    def log_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        of_all, of_right = (np.where(among, values @ weights, -np.inf) for among in (offered, right))
        loss = (logsumexp(of_all, axis=1) - logsumexp(of_right, axis=1)).sum()
        gradient = np.einsum("nk,nkf->f", softmax(of_all, axis=1) - softmax(of_right, axis=1), values)
        return loss + PENALTY / 2 * weights @ weights, gradient + PENALTY * weights

    found = minimize(log_loss, np.zeros(len(features)), jac=True, method="L-BFGS-B")
    print(f"{len(values):,} cases, log loss {found.fun / len(values):.3f}", flush=True)
    return dict(zip(features, (found.x / scales).round(2).tolist(), strict=True))


if __name__ == "__main__":
    main()
