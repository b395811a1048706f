"""The default measure on the labelled hashtags: relatedness, clusters, topics and suggestions.

Settings and weights were chosen on the tuning half of the tags (see `is_tuning`), so figures are given
for the whole files and for the other half.
"""

import zlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.harness import Bench
from tagsense.analysis import Analysis, analyze
from tagsense.base.files import Files
from tagsense.base.kmeans import kmeans
from tagsense.base.linalg import largest, unit
from tagsense.embedding.fitting import fit_space
from tagsense.evaluation import metrics
from tagsense.graph.graph import Graph
from tagsense.meaning.suggestions import Suggester
from tagsense.meaning.topics.linear import EVERYDAY, from_labels, from_names
from tagsense.posts.reading import read_posts
from tagsense.text.tokens import find_hashtags

Vectors = Callable[[pl.Series], np.ndarray]
Learner = Callable[[np.ndarray, np.ndarray, np.ndarray], Iterable[str]]

TARGETS = {
    "pocketwiki": ("<= 4.0", ">= 96", ">= 0.87", ">= 0.955", ">= 0.90"),
    "no Wikipedia": ("<= 5.5", ">= 96", ">= 0.80", ">= 0.94", ">= 0.88"),
}
# Model-labelled: everyday tags that belong to none of the paper's eight topics.
NO_TOPIC = """tbt london love happy summer beach sunset travel nature selfie friends family fashion style
beauty wedding birthday christmas halloween thanksgiving mothersday fathersday valentinesday newyear paris
nyc chicago losangeles california florida toronto sydney tokyo vegas weekend friday monday sunday tgif ff
fbf mondaymotivation wednesdaywisdom thursdaythoughts blessed grateful inspiration motivation quote smile
cute fun lol goals mood life art photography flowers dog dogs cat cats puppy snow winter spring autumn
rain weather vacation roadtrip hiking camping home hair makeup ootd tattoo nofilter photooftheday instagood
repost icymi giveaway sale shopping books reading poetry architecture garden ocean sky goodmorning
throwback memories college graduation realestate""".split()  # noqa: SIM905


def accuracy(bench: Bench) -> None:
    for name, folder in (("pocketwiki", bench.analysis_wiki), ("no Wikipedia", bench.analysis_plain)):
        _fused(bench, name, Analysis(folder))
    _languages(bench)
    _suggestions(bench)


def speed(bench: Bench) -> None:
    folder = bench.analysis_wiki
    analysis = Analysis(folder)
    tags = analysis.hashtags["hashtag"].gather_every(50).head(300).to_list()
    drafts = bench.texts.gather_every(5000).to_list()
    bench.call("fit_space", lambda: fit_space(analysis.graph, Files(bench.work / "space")))
    bench.latency("related, open", analysis.related, tags, "<= 10 ms")
    bench.latency("suggest, open", analysis.suggest, drafts)
    bench.call("classify, every tag", analysis.classify, repeat=3)
    bench.command("related, whole command", "related", folder, "nba", target="<= 0.8 s", repeat=5)
    bench.command("suggest, whole command", "suggest", folder, "Ten minutes to tip-off", repeat=3)


def peer(bench: Bench) -> None:
    """all-MiniLM-L6-v2: the centred mean of up to 30 posts a tag, for the labelled tags only."""
    from sklearn.svm import LinearSVC

    graph = Graph.open(bench.analysis_plain)
    topics, pairs, triples = labels(bench.data)
    tags = pl.concat([topics["hashtag"], pairs["a"], pairs["b"], *triples]).unique().sort()
    random = np.random.default_rng(0)
    posts = [random.permutation(graph.tag_post[[row]].indices)[:30] for row in graph.rows(tags)]
    embedded = _minilm(graph.posts.take(np.concatenate(posts), ["text"])["text"].to_list())
    means = np.array(
        [part.mean(axis=0) for part in np.split(embedded, np.cumsum(list(map(len, posts)))[:-1])]
    )
    means = unit(means - means.mean(axis=0))

    def learn(known: np.ndarray, answers: np.ndarray, asked: np.ndarray) -> np.ndarray:
        return LinearSVC().fit(known, answers).predict(asked)

    _protocol(bench, "all-MiniLM-L6-v2", lambda asked: means[tags.search_sorted(asked)], learn)


def labels(data: Path) -> list[pl.DataFrame]:
    return [pl.read_csv(data / "labels" / f"{name}.csv") for name in ("topics", "pairs", "triples")]


def is_tuning(keys: Iterable[str]) -> np.ndarray:
    """The fixed half that settings may be chosen on. A pair or a triple goes with its first tag."""
    return np.array([zlib.crc32(key.encode()) % 2 == 0 for key in keys])


def split_posts(posts: pl.DataFrame, held_out: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Distinct posts to analyse; and others with `draft` (their text less its tags) and `hashtags`."""
    posts = posts.filter(pl.col("hashtags").list.len() > 0).unique("text", keep="first", maintain_order=True)
    held = np.random.default_rng(0).permutation(len(posts)) < held_out
    asked = posts.filter(held)
    drafts = asked.with_columns(draft=pl.Series(map(_without_tags, asked["text"])))
    return posts.filter(~held).select("text", "author"), drafts


def held_out_analysis(bench: Bench) -> tuple[Analysis, pl.DataFrame]:
    known, asked = split_posts(read_posts(bench.data / "posts"), 4000)
    return built(bench.work / "analysis-held-out", known, "posts"), asked


def built(folder: Path, posts: pl.DataFrame, kb: str | Path) -> Analysis:
    return Analysis(folder) if folder.exists() else analyze(posts, folder, kb=kb)


def _fused(bench: Bench, name: str, analysis: Analysis) -> None:
    space, graph = analysis.space, analysis.graph

    def vectors(tags: pl.Series) -> np.ndarray:
        return space.vectors[[graph.row(tag) for tag in tags]]

    def learn(known: np.ndarray, answers: np.ndarray, asked: np.ndarray) -> pl.Series:
        return from_labels(space, known, answers.tolist()).classify(asked)["topic"]

    def numbered_f1(rows: pl.DataFrame) -> float:
        return _few_shot_f1(vectors, learn, rows.with_columns(pl.col("topic").rank("dense").cast(pl.String)))

    def by_names(rows: pl.DataFrame, **options: bool) -> pl.DataFrame:
        found = from_names(space).classify(vectors(rows["hashtag"]), **options)
        return found.with_columns(right=found["topic"].eq_missing(rows["topic"]))

    def names_f1(rows: pl.DataFrame) -> float:
        return metrics.f1(rows["topic"], by_names(rows)["topic"]).macro

    def names_calibration(rows: pl.DataFrame) -> float:
        return metrics.calibration_error(*by_names(rows).select("confidence", "right"))

    def labels_calibration(rows: pl.DataFrame) -> float:
        known = metrics.stratified_sample(rows["topic"], 10, np.random.default_rng(0))
        examples, asked = rows.filter(known), rows.filter(~known)
        classifier = from_labels(space, vectors(examples["hashtag"]), examples["topic"].to_list())
        found = classifier.classify(vectors(asked["hashtag"]))
        return metrics.calibration_error(found["confidence"], found["topic"] == asked["topic"])

    def given_none(rows: pl.DataFrame) -> float:
        return 100 * by_names(rows, may_abstain=True)["topic"].null_count() / len(rows)

    def unseen_f1(rows: pl.DataFrame) -> float:
        words = graph.hashtags["words"].gather(graph.rows(rows["hashtag"])).to_list()
        return metrics.f1(rows["topic"], from_names(space).classify(space.place_many(words))["topic"]).macro

    topics = labels(bench.data)[0]
    unnamed = sorted(set(NO_TOPIC) - set(" ".join(EVERYDAY).split()))  # the others would be given away
    no_topic = pl.DataFrame({"hashtag": unnamed, "topic": None}).filter(graph.rows(unnamed) >= 0)
    _protocol(bench, name, vectors, learn)
    _halves(bench, f"{name}: the same, with numbers for the topics' names", numbered_f1, topics)
    _halves(bench, f"{name}: F1 from the topic names", names_f1, topics, TARGETS[name][4])
    _halves(bench, f"{name}: the same, tags placed by their own words only", unseen_f1, topics)
    _halves(bench, f"{name}: calibration error, names", names_calibration, topics)
    _halves(bench, f"{name}: calibration error, 10 labels a topic", labels_calibration, topics)
    _halves(bench, f"{name}: % given no topic, of tags that have one", given_none, topics)
    _halves(bench, f"{name}: % given no topic, of tags that have none", given_none, no_topic)
    near = pl.concat(analysis.related(tag) for tag in topics["hashtag"])
    bench.figure(f"{name}: % of ten neighbours with one or two posts", 100 * (near["posts"] <= 2).mean())


def _protocol(bench: Bench, name: str, vectors: Vectors, learn: Learner) -> None:
    def scores(first: pl.Series, second: pl.Series) -> np.ndarray:
        return (vectors(first) * vectors(second)).sum(axis=1).clip(0, 1)

    def error(rows: pl.DataFrame) -> float:
        return 100 * metrics.pair_error(scores(rows["a"], rows["b"]), rows["related"], rows["subset"]).error

    def in_order(rows: pl.DataFrame) -> float:
        near, far = (scores(rows["hashtag"], rows[other]) for other in ("near", "far"))
        return 100 * metrics.triples_in_order(near, far)

    def ari(rows: pl.DataFrame) -> float:
        placed = vectors(rows["hashtag"])
        per_topic = min(40, rows["topic"].value_counts()["count"].min())
        return metrics.clustering_ari(
            lambda at, k: kmeans(placed[at], k).labels, rows["topic"], per_topic=per_topic
        )

    topics, pairs, triples = labels(bench.data)
    targets = TARGETS.get(name, ("",) * 4)
    _halves(bench, f"{name}: pair error %", error, pairs, targets[0])
    _halves(bench, f"{name}: triples in order %", in_order, triples, targets[1])
    _halves(bench, f"{name}: ARI", ari, topics, targets[2])
    _halves(
        bench, f"{name}: F1, 10 labels a topic", partial(_few_shot_f1, vectors, learn), topics, targets[3]
    )


def _few_shot_f1(vectors: Vectors, learn: Learner, rows: pl.DataFrame) -> float:
    placed, topics = vectors(rows["hashtag"]), rows["topic"].to_numpy()
    return metrics.classification_f1(lambda a, b: learn(placed[a], topics[a], placed[b]), topics).macro


def _halves(
    bench: Bench, label: str, measure: Callable[[pl.DataFrame], float], rows: pl.DataFrame, target: str = ""
) -> None:
    other = rows.filter(~is_tuning(rows.to_series()))
    bench.figure(label, f"{measure(rows):.3g} (other half {measure(other):.3g})", target)


def _languages(bench: Bench) -> None:
    analysis = analyze(sorted((bench.data / "bilingual").glob("*.??.jsonl.gz")), kb="posts")
    clusters = kmeans(analysis.space.vectors, 8).labels
    by_language = metrics.adjusted_rand_index(analysis.graph.hashtags["lang"], clusters)
    bench.figure("English and French feeds together: ARI of 8 clusters with the tags' language", by_language)


def _suggestions(bench: Bench) -> None:
    analysis, asked = held_out_analysis(bench)
    asked = asked.filter(~is_tuning(asked["text"]))
    graph = analysis.graph
    tags, posts = graph.hashtags["hashtag"], graph.hashtags["posts"].to_numpy()
    tfidf = TfidfTransformer().fit(graph.tag_word)
    word_tag = tfidf.transform(graph.tag_word).T.tocsr()

    def by_tfidf(words: list[str], prior: np.ndarray | float) -> pl.Series:
        known = graph.words["word"].is_in(words).arg_true().to_numpy()
        return tags.gather(largest(tfidf.idf_[known] @ word_tag[known] * prior, 5))

    drafts, popularity = Suggester(analysis.space).words(asked["draft"]), posts**0.25
    methods = {
        "most frequent tags": [tags.gather(largest(posts, 5))] * len(asked),
        "TF-IDF cosine": (by_tfidf(words, 1.0) for words in drafts),
        "TF-IDF cosine times the fourth root of posts": (by_tfidf(words, popularity) for words in drafts),
        "suggest": (analysis.suggest(draft)["hashtag"] for draft in asked["draft"]),
    }
    for name, proposed in methods.items():
        recall = metrics.recall_at(5, asked["hashtags"].to_list(), (each.to_list() for each in proposed))
        bench.figure(f"recall@5 on {len(asked):,} held-out posts: {name}", recall)


def _without_tags(text: str) -> str:
    for tag in reversed(find_hashtags(text)):
        text = text[: tag.start] + text[tag.end :]
    return text


def _minilm(texts: list[str]) -> np.ndarray:
    import torch
    from transformers import AutoModel, AutoTokenizer

    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    embedded = np.empty((len(texts), model.config.hidden_size), np.float32)
    for rows in np.array_split(np.argsort(list(map(len, texts))), len(texts) // 64):
        batch = tokenizer([texts[row] for row in rows], padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            states = model(**batch).last_hidden_state * batch["attention_mask"][..., None]
        embedded[rows] = unit(states.sum(dim=1).numpy())
    return embedded
