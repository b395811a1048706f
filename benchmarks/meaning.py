"""The default measure on all the English posts: labelled pairs and triples, and suggestions.

Settings were chosen on the tuning half of the tags (see `is_tuning`), so figures are given for the whole
files and for the rows outside that half.
"""

import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.harness import Bench
from tagsense.analysis import Analysis, analyze
from tagsense.base.linalg import largest, unit
from tagsense.evaluation import metrics
from tagsense.graph.graph import Graph
from tagsense.meaning.suggestions import Suggester
from tagsense.posts.reader import read_posts
from tagsense.text.tokens import find_hashtags

Scorer = Callable[[pl.Series, pl.Series], np.ndarray]

TARGETS = {"pocketwiki": ("<= 4.0", ">= 96"), "no Wikipedia": ("<= 5.5", ">= 96")}


def accuracy(bench: Bench) -> None:
    for name, folder in (("pocketwiki", bench.analysis_wiki), ("no Wikipedia", bench.analysis_plain)):
        _fused(bench, name, Analysis(folder))
    _suggestions(bench)


def speed(bench: Bench) -> None:
    folder = bench.analysis_wiki
    analysis = Analysis(folder)
    tags = analysis.hashtags["hashtag"].gather_every(50).head(300).to_list()
    drafts = bench.texts.gather_every(5000).to_list()
    bench.latency("related, open", analysis.related, tags, "<= 10 ms")
    bench.latency("suggest, open", analysis.suggest, drafts)
    bench.command("related, whole command", "related", folder, "nba", target="<= 0.8 s", repeat=5)
    bench.command("suggest, whole command", "suggest", folder, "Ten minutes to tip-off", repeat=3)


def peer(bench: Bench) -> None:
    """all-MiniLM-L6-v2: the centred mean of up to 30 posts a tag, for the labelled tags only."""
    graph = Graph.open(bench.analysis_plain)
    _, pairs, triples = labels(bench.data)
    tags = pl.concat([pairs["a"], pairs["b"], *triples]).unique().sort()
    random = np.random.default_rng(0)
    posts = [random.permutation(graph.tag_post[[row]].indices)[:30] for row in graph.rows(tags)]
    embedded = _minilm(graph.posts.take(np.concatenate(posts), ["text"])["text"].to_list())
    means = np.array(
        [part.mean(axis=0) for part in np.split(embedded, np.cumsum(list(map(len, posts)))[:-1])]
    )
    means = unit(means - means.mean(axis=0))

    def scores(first: pl.Series, second: pl.Series) -> np.ndarray:
        return (means[tags.search_sorted(first)] * means[tags.search_sorted(second)]).sum(axis=1).clip(0, 1)

    _protocol(bench, "all-MiniLM-L6-v2", scores)


def labels(data: Path) -> list[pl.DataFrame]:
    return [pl.read_csv(data / "labels" / f"{name}.csv") for name in ("topics", "pairs", "triples")]


def is_tuning(keys: Iterable[str]) -> np.ndarray:
    """The fixed half that settings may be chosen on."""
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
    rows = analysis.graph.rows
    _protocol(bench, name, lambda first, second: analysis.measure().between(rows(first), rows(second)))
    near = pl.concat(analysis.related(tag) for tag in labels(bench.data)[0]["hashtag"])
    bench.figure(f"{name}: % of ten neighbours with one or two posts", 100 * (near["posts"] <= 2).mean())


def _protocol(bench: Bench, name: str, scores: Scorer) -> None:
    _, pairs, triples = labels(bench.data)
    error_target, order_target = TARGETS.get(name, ("", ""))
    for rows in (pairs, pairs.filter(~is_tuning(pairs["a"]) & ~is_tuning(pairs["b"]))):
        error = metrics.pair_error(scores(rows["a"], rows["b"]), rows["related"], rows["subset"]).error
        which = "all" if rows is pairs else "with neither tag in the tuning half"
        bench.figure(f"{name}: pair error %, {len(rows)} pairs, {which}", 100 * error, error_target)
    # Too few triples have all three tags outside the tuning half.
    for rows in (triples, triples.filter(~is_tuning(triples["hashtag"]))):
        in_order = metrics.triples_in_order(*(scores(rows["hashtag"], rows[to]) for to in ("near", "far")))
        which = "all" if rows is triples else "with the first tag outside the tuning half"
        bench.figure(f"{name}: % in order, {len(rows)} triples, {which}", 100 * in_order, order_target)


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
