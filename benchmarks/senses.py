"""Senses: pairs of real hashtags merged under one meaningless name, with single hashtags as controls.

Hashtags are dealt by a checksum into a tuning half and a test half, and a pair lies within one half.
"""

import zlib
from pathlib import Path

import numpy as np
import polars as pl

import tagsense
from benchmarks.harness import Bench

POSTS = (40, 200)  # of one merged hashtag, at least and at most
CORPORA = ("all", "congress", "fr")
BACKGROUND = 60_000
TAG = r"#\w+"
KINDS = {"80/20 merges found": 0.2, "controls split": 0.0, "90/10 merges found": 0.1}


def accuracy(bench: Bench) -> None:
    for corpus in CORPORA:
        folder, trials = merged_corpus(bench.data, bench.work, corpus)
        cards = tagsense.Analysis.open(folder).explain_many(trials["name"], 1)
        # A merge is found if a sense has about the smaller hashtag's share.
        outcome = [
            any(not share or share / 2 <= sense.share <= share * 2 for sense in card.senses)
            for card, share in zip(cards, trials["share"], strict=True)
        ]
        trials = trials.with_columns(outcome=pl.Series(outcome))
        for kind, share in KINDS.items():
            for half in ("tuning", "test"):
                found = trials.filter(share=share, half=half)["outcome"]
                bench.figure(f"{corpus}, {half} half: {kind}", f"{found.sum()} of {len(found)}")


def merged_corpus(data: Path, work: Path, corpus: str) -> tuple[Path, pl.DataFrame]:
    """The analysis of the renamed posts, and each trial's name, share, half and real hashtags."""
    folder, listed = work / f"senses-{corpus}", work / f"senses-{corpus}.parquet"
    if not listed.exists():
        posts, labels = _read(data, corpus)
        posts, trials = _merge(posts, labels)
        tagsense.analyze(posts, folder, kb="posts")
        trials.write_parquet(listed)
    return folder, pl.read_parquet(listed)


def _read(data: Path, corpus: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    pattern = {"all": "posts/*", "congress": "posts/congress.*"}.get(corpus, f"languages/{corpus}.*")
    schema = {"text": pl.String, "author": pl.String}
    posts = pl.concat(pl.read_ndjson(file, schema=schema) for file in sorted(data.glob(pattern)))
    if corpus == "all":
        return posts, pl.read_csv(data / "labels" / "topics.csv")
    labels = pl.read_csv(data / "labels" / "policy_topics.csv").drop_nulls("topic")
    return posts, labels.filter(lang="en" if corpus == "congress" else corpus)


def _merge(posts: pl.DataFrame, labels: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    random = np.random.default_rng(0)
    tags = posts.select(hashtag=pl.col("text").str.to_lowercase().str.extract_all(TAG).list.unique())
    uses = tags.with_row_index("post").explode("hashtag").with_columns(pl.col("hashtag").str.slice(1))
    uses = uses.join(labels.select("hashtag", "topic"), "hashtag")
    listed = uses.group_by("hashtag", "topic").agg(pl.col("post").sort()).sort("hashtag").rows()
    texts, taken, trials = posts["text"].to_list(), np.zeros(len(posts), bool), []

    def rename(tag: str, rows: list[int], count: int, name: str) -> None:
        """The real name goes from every post, since a truly ambiguous hashtag has no twin to lean on."""
        chosen = random.permutation([row for row in rows if not taken[row]])[:count]
        taken[chosen] = True
        new = pl.Series([f"#{name}" if row in chosen else "" for row in rows])
        renamed = pl.Series([texts[row] for row in rows]).str.replace_all(rf"(?i)#{tag}\b", new)
        for row, text in zip(rows, renamed, strict=True):
            texts[row] = text

    for half in ("tuning", "test"):
        pool = [each for each in listed if zlib.crc32(each[0].encode()) % 2 == (half == "test")]
        pool = [pool[place] for place in random.permutation(len(pool))]
        while major := next((each for each in pool if (~taken[each[2]]).sum() >= POSTS[0]), None):
            pool.remove(major)
            share = [0.2, 0.0, 0.2, 0.0, 0.1][len(trials) % 5]
            count = min(int((~taken[major[2]]).sum()), round(POSTS[1] * (1 - share)))
            needed = round(count * share / (1 - share))
            fitting = (each for each in pool if each[1] != major[1] and (~taken[each[2]]).sum() >= needed)
            minor = min(fitting, key=lambda each: len(each[2]), default=None) if share else ("", "", [])
            if minor:
                name = "".join(random.choice(list("bcdfgjkqvwxz"), 8))
                rename(major[0], major[2], count, name)
                if share:
                    pool.remove(minor)
                    rename(minor[0], minor[2], needed, name)
                trials.append({"name": name, "share": share, "half": half, "a": major[0], "b": minor[0]})
    taken[random.permutation(len(posts))[:BACKGROUND]] = True
    return posts.with_columns(text=pl.Series(texts)).filter(taken), pl.DataFrame(trials)
