"""The twin test in five languages, beside TF-IDF and the multilingual encoder run on every post.

Settings were chosen on other draws of en, fr and ru. es and pt were not tuned on.
"""

from collections import defaultdict

import numpy as np
import polars as pl

from benchmarks.harness import Bench
from tagsense.base.linalg import unit
from tagsense.embedding.encoders import MULTILINGUAL, load_encoder
from tagsense.evaluation.twins import POSTS, Scorer, plant_twins, tfidf_scorers, twin_mrr
from tagsense.graph.graph import Graph
from tagsense.posts.reader import read_posts

CORPORA = {"en": "posts/congress", **{lang: f"languages/{lang}" for lang in ("fr", "ru", "es", "pt")}}
DRAWS = 3


def accuracy(bench: Bench) -> None:
    ratios = []
    for lang, name in CORPORA.items():
        sample = read_posts(bench.data / f"{name}.jsonl.zst").sample(POSTS, seed=0)
        encoded: dict[str, np.ndarray] = {}
        ours, peers = defaultdict(list), defaultdict(list)
        for draw in range(DRAWS):
            twins = plant_twins(sample, draw)
            analysis = twins.analyze()
            graph = analysis.graph
            ours["fused"].append(twin_mrr(graph, twins, analysis.measure().across))
            for peer, score in (
                tfidf_scorers(graph) | {"the encoder": _encoder_scorer(graph, encoded)}
            ).items():
                peers[peer].append(twin_mrr(graph, twins, score))
            if lang != "en":
                offline = twins.analyze(encoder="static")
                ours["fused, with no encoder"].append(
                    twin_mrr(offline.graph, twins, offline.measure().across)
                )
        for measure, found in (ours | peers).items():
            bench.figure(f"{lang}: twin MRR, {measure}", np.mean(found))
        ratios.append(np.mean(ours["fused"]) / max(map(np.mean, peers.values())))
    bench.figure("fused over the best peer, least", min(ratios), ">= 1")
    bench.figure("fused over the best peer, mean", np.mean(ratios), ">= 1.15")


def speed(bench: Bench) -> None:
    french, encoder = bench.data / "languages" / "fr.jsonl.zst", load_encoder(MULTILINGUAL)
    texts = read_posts(french)["text"].to_list()
    whole = bench.call("peer: encode every French post", lambda: len(encoder.encode(texts))).seconds
    options = ("--kb", "posts", "--replace", "-o", bench.work / "analysis-encoded")
    bench.command("analyze the French posts", "analyze", french, *options, target=f"<= {whole / 2:.0f} s")
    everything = ("analyze", bench.data / "posts", "--encoder", MULTILINGUAL)
    bench.command("analyze all posts with the encoder", *everything, *options, target="<= 300 s, 3 GB")


def _encoder_scorer(graph: Graph, encoded: dict[str, np.ndarray]) -> Scorer:
    """The centred mean of each hashtag's posts. `encoded` keeps the texts that earlier draws had too."""
    texts: pl.Series = graph.posts.scan().collect()["text"]
    new = [text for text in texts if text not in encoded]
    encoded.update(zip(new, load_encoder(MULTILINGUAL).encode(new), strict=True))
    posts = np.array([encoded[text] for text in texts])
    means = unit(graph.tag_post.astype(np.float32) @ (posts - posts.mean(axis=0)))
    return lambda first, second: means[first] @ means[second].T
