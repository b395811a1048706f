"""`counterparts` on English posts of odd days and French posts of even days, which are never translations.

The weights were fitted on the tuning half of the hashtags, with the days the other way round.
"""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Bench
from benchmarks.meaning import built, is_tuning
from tagsense.analysis import Analysis
from tagsense.base.linalg import unit
from tagsense.embedding.encoders import MULTILINGUAL, load_encoder
from tagsense.evaluation.twins import tfidf_scorers
from tagsense.posts.reader import read_posts
from tagsense.text.normalize import key, keys
from tagsense.text.tokens import find_hashtags

LEAST_PAIRS, LEAST_DICE = 2, 0.5


def accuracy(bench: Bench) -> None:
    analysis = two_piles(bench, english_day=1)
    graph, only = analysis.graph, one_language_tags(analysis)
    tag_post = graph.tag_post.astype(np.float32)
    encoded = load_encoder(MULTILINGUAL).encode(graph.posts.scan().collect()["text"].to_list())
    means = unit(tag_post @ (encoded - encoded.mean(axis=0)))
    peers = {"the multilingual encoder": lambda a, b: means[a] @ means[b].T, **tfidf_scorers(graph)}
    for source, target in (("en", "fr"), ("fr", "en")):
        right = answers(bench.data, only, source, target)
        tags, targets = right["hashtag"], only[target]
        found = analysis.counterparts(source, target, tags=tags)
        given = {"counterparts": keys(found["counterpart"].fill_null(""))}
        for name, score in peers.items():
            given[name] = targets.gather(score(graph.rows(tags), graph.rows(targets)).argmax(axis=1))
        for name, chosen in given.items():
            hits = right.select(pl.lit(chosen).is_in(pl.col("right")).fill_null(False)).to_series()
            bench.figure(f"{source} to {target}, {len(hits)} hashtags, right: {name}", hits.mean())
            other = hits.filter(~is_tuning(right["english"]))
            bench.figure(f"the same, the {len(other)} outside the tuning half: {name}", other.mean())
        bench.figure(f"{source} to {target}: given none", found["counterpart"].is_null().mean())


def speed(bench: Bench) -> None:
    folder = two_piles(bench, english_day=1).path
    bench.command("counterparts, every hashtag", "counterparts", folder, "--from", "en", "--to", "fr")


def two_piles(bench: Bench, english_day: int) -> Analysis:
    """The English posts of odd days (1) or even days (0), and the French posts of the others."""
    piles = [
        read_posts(sorted((bench.data / "bilingual").glob(f"*.{lang}.jsonl.gz")))
        .filter(pl.col("created_at").dt.day() % 2 == day)
        .select("id", "text", "author", "created_at", lang=pl.lit(lang))
        for lang, day in (("en", english_day), ("fr", 1 - english_day))
    ]
    return built(bench.work / f"analysis-two-piles-{english_day}", pl.concat(piles), "posts")


def one_language_tags(analysis: Analysis) -> dict[str, pl.Series]:
    graph = analysis.graph
    english = graph.tag_post.astype(int) @ (graph.posts.scan().collect()["lang"] == "en").to_numpy()
    tags = graph.hashtags["hashtag"]
    return {"en": tags.filter(english == analysis.space.posts), "fr": tags.filter(english == 0)}


def answers(data: Path, only: dict[str, pl.Series], source: str, target: str) -> pl.DataFrame:
    """Each source `hashtag` with its `right` counterparts, and the `english` one that decides its half."""
    pairs = pl.concat(pl.read_ndjson(file) for file in sorted((data / "bilingual").glob("pairs.*")))
    en, fr = (
        pl.DataFrame({lang: [sorted({key(tag.text) for tag in find_hashtags(text)}) for text in pairs[side]]})
        .with_row_index("pair")
        .explode(lang)
        .drop_nulls()
        .with_columns(pl.len().over(lang).alias(f"{lang}_pairs"))
        for lang, side in (("en", "source"), ("fr", "target"))
    )
    together = en.join(fr, "pair").group_by("en", "fr", "en_pairs", "fr_pairs").len()
    return (
        together.filter(
            pl.col("len") >= LEAST_PAIRS,
            2 * pl.col("len") >= LEAST_DICE * (pl.col("en_pairs") + pl.col("fr_pairs")),
            *(pl.col(lang).is_in(tags.implode()) for lang, tags in only.items()),
        )
        .group_by(hashtag=source)
        .agg(right=pl.col(target), english=pl.min("en"))
        .sort("hashtag")
    )
