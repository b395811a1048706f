"""Bursts, drift and contrasts, tested by planting hashtags in real posts; and the studies' speed.

Settings were chosen on the Congress posts with seed 0. The figures are for seed 1.
"""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

import tagsense
from benchmarks.harness import Bench

CORPORA = ("posts/congress", "posts/brand_timelines", "languages/fr", "languages/pt")
SAMPLE = 40_000
TAGS = 40
POSTS = 25


def accuracy(bench: Bench) -> None:
    for corpus in CORPORA:
        analysis, planted = planted_analysis(bench, corpus, seed=1)
        for name, value in (burst_figures(analysis, planted) | drift_figures(analysis, planted)).items():
            bench.figure(f"{corpus}: {name}", value)
    _contrast(bench)
    health = _analysed(bench.work / "analysis-health", sorted((bench.data / "posts").glob("health_*")))
    nearest = health.related("#covid19", 1000)["hashtag"].to_list()
    bench.figure("health files: rank of #coronavirus for #covid19", nearest.index("coronavirus") + 1, "1")


def speed(bench: Bench) -> None:
    folder, party = bench.analysis_plain, ("--authors", bench.data / "labels" / "congress_authors.csv")
    democrats = (*party, "--where", "party=D")
    commands = {
        "trends": ("trends", folder, "#covid19", "#maga"),
        "trends by party": ("trends", folder, "#covid19", "--by", "party", *party),
        "trends of topics": ("trends", folder, "--of", "topics"),
        "trends of clusters": ("trends", folder, "--of", "clusters"),
        "trends, drawn": ("trends", folder, "#covid19", "-o", bench.work / "trends.png"),
        "bursts": ("bursts", folder),
        "contrast": ("contrast", folder, "--by", "party", *party),
        "contrast of one hashtag": ("contrast", folder, "#covid19", "--by", "party", *party),
        "variants": ("variants", folder),
        "quotes": ("quotes", folder, "#covid19", *democrats),
        "related, filtered": ("related", folder, "#covid19", *democrats),
        "explain, filtered": ("explain", folder, "#covid19", *democrats),
        "info --methods": ("info", folder, "--methods"),
    }
    for label, arguments in commands.items():
        bench.command(f"{label}, all posts", *arguments, target="2 s", repeat=3)
    bench.command("drift of every hashtag, all posts", "drift", folder, target="10 s")


def scale(bench: Bench) -> None:
    """On the ten million posts that the analysis benchmark leaves in the same work folder."""
    for command in (
        ("trends", "#covid19"),
        ("bursts",),
        ("drift",),
        ("contrast", "--by", "lang"),
        ("variants",),
    ):
        for size, folder in (
            ("all posts", bench.analysis_wiki),
            ("ten million", bench.work / "analysis-10m"),
        ):
            bench.command(f"{command[0]}, {size}", command[0], folder, *command[1:], repeat=2)


def planted_analysis(bench: Bench, corpus: str, seed: int) -> tuple[tagsense.Analysis, pl.DataFrame]:
    """An analysis of real posts and planted hashtags; and each of those with its kind and true date."""
    random = np.random.default_rng(seed)
    posts = tagsense.read_posts(bench.data / f"{corpus}.jsonl.zst").select(
        "created_at", "author", "text", "hashtags"
    )
    posts = posts.sample(fraction=1, shuffle=True, seed=seed)
    sample = posts.head(SAMPLE)
    parts, truth = [sample.drop("hashtags")], []
    for kind, date, rows in [*_bursts(sample, random), *_drifts(posts, random)]:
        name = "".join(random.choice(list(ascii_lowercase), 8))
        parts.append(rows.select("created_at", "author", pl.col("text") + f" #{name}"))
        truth.append({"hashtag": name, "kind": kind, "truth": date.date()})
    folder = bench.work / f"planted-{corpus.split('/')[1]}-{seed}"
    return _analysed(folder, pl.concat(parts).with_row_index("id")), pl.DataFrame(truth)


def burst_figures(analysis: tagsense.Analysis, planted: pl.DataFrame) -> dict[str, float]:
    """Each hashtag is judged by its strongest burst."""
    found = planted.join(analysis.bursts().unique("hashtag", keep="first"), on="hashtag")
    dated = found.filter((pl.col("start") - pl.col("truth")).abs() <= timedelta(7), kind="burst")
    return {
        f"bursts dated within a week, of {TAGS}": len(dated),
        f"steady hashtags flagged, of {TAGS}": len(found.filter(kind="steady")),
        f"floods flagged, of {TAGS}": len(found.filter(kind="flood")),
    }


def drift_figures(analysis: tagsense.Analysis, planted: pl.DataFrame) -> dict[str, float]:
    planted = planted.filter(pl.col("kind").is_in(["drift", "shuffled"]))
    found = planted.join(analysis.drift(planted["hashtag"]), on="hashtag")
    errors = found.filter(kind="drift").select((pl.col("date") - pl.col("truth")).abs()).to_series()
    return {
        "drift, AUC": roc_auc_score(found["kind"] == "drift", found["score"].fill_null(-1)),
        "drift dated within 60 days, %": 100 * (errors <= timedelta(60)).sum() / len(errors),
        "shuffled hashtags given a date, %": 100
        * found.filter(kind="shuffled")["date"].count()
        / len(errors),
    }


def _bursts(posts: pl.DataFrame, random: np.random.Generator) -> Iterator[tuple]:
    """Every hashtag has 10 to 200 posts that follow the corpus's volume, and then 25 more."""
    authors = posts["author"].unique().sort()

    def draw(count: int) -> pl.DataFrame:
        return posts[random.choice(len(posts), count, replace=False)]

    for kind, days in (("burst", 7), ("steady", 0), ("flood", 1)):
        for _ in range(TAGS):
            usual, extra, start = draw(int(10 * 20 ** random.random())), draw(POSTS), draw(1)["created_at"][0]
            if days:
                times = [start + timedelta(days * share) for share in random.random(POSTS)]
                writers = random.integers(len(authors), size=POSTS if kind == "burst" else 1)
                extra = extra.with_columns(
                    created_at=pl.Series(times), author=authors[np.resize(writers, POSTS)]
                )
            yield kind, start, pl.concat([usual, extra], how="vertical_relaxed")


def _drifts(posts: pl.DataFrame, random: np.random.Generator) -> Iterator[tuple]:
    """25 posts of one real hashtag and then 25 of another, two weeks apart, with all hashtags removed."""
    uses = (
        posts.with_columns(pl.col("text").str.replace_all(r"#\w+", ""))
        .explode("hashtags")
        .drop_nulls("hashtags")
    )
    uses = uses.unique(["hashtags", "text"], maintain_order=True).filter(pl.len().over("hashtags") >= POSTS)
    tags, start = uses["hashtags"].unique().sort(), posts["created_at"].median() - timedelta(14 * POSTS)
    times = pl.Series([start + timedelta(14 * step) for step in range(2 * POSTS)])
    for _ in range(2 * TAGS):
        pair = pl.concat(
            uses.filter(hashtags=tag).head(POSTS) for tag in tags[random.choice(len(tags), 2, False)]
        )
        yield "drift", times[POSTS], pair.with_columns(created_at=times)
        yield "shuffled", times[POSTS], pair[random.permutation(2 * POSTS)].with_columns(created_at=times)


def _contrast(bench: Bench) -> None:
    """Each party's top hashtags on half the accounts, looked for among the others, over five splits."""
    parties = pl.read_csv(bench.data / "labels" / "congress_authors.csv").filter(pl.col("party") != "I")
    same_side, significant = [], []
    analysis = tagsense.Analysis.open(bench.analysis_plain)
    for seed in range(1, 6):
        halves = parties.sample(fraction=1, shuffle=True, seed=seed)
        first, second = (
            analysis.filter(authors=halves.gather_every(2, at), where="party!=") for at in (0, 1)
        )
        top = first.contrast("party", n=TAGS).select("group", "hashtag")
        confirmed = second.contrast("party", n=10**6).select("group", "hashtag")
        significant.append(len(top.join(confirmed, on=["group", "hashtag"])) / len(top))
        users = {party: second.filter(where={"party": party}) for party in "DR"}
        for party, tag in top.iter_rows():
            own, other = (_share_of_authors(users[each], tag) for each in ("DR" if party == "D" else "RD"))
            same_side.append(own > other)
    bench.figure(
        "contrast: more used by the same party in the other half, %", 100 * np.mean(same_side), ">= 90"
    )
    bench.figure("contrast: significantly so, %", 100 * np.mean(significant))


def _share_of_authors(analysis: tagsense.Analysis, tag: str) -> float:
    users = analysis.graph.hashtags.filter(hashtag=tag)["authors"].sum()
    return users / pl.Series(analysis.graph.post_authors).n_unique()


def _analysed(folder: Path, posts: pl.DataFrame | list[Path]) -> tagsense.Analysis:
    return tagsense.Analysis.open(folder) if folder.exists() else tagsense.analyze(posts, folder, kb="posts")
