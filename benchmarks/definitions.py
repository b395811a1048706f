"""Definitions: the labelled abbreviations, with and without Wikipedia, and the time to define every hashtag.

The abbreviations are dealt by a checksum into a tuning half and a test half.
"""

import re
import zlib

import polars as pl

import tagsense
from benchmarks.harness import Bench

SMALL_WORDS = {"a", "an", "and", "for", "in", "of", "on", "the", "to"}


def speed(bench: Bench) -> None:
    codebook = bench.work / "codebook.parquet"
    bench.command("define every hashtag", "define", bench.analysis_wiki, "-o", codebook, repeat=3)
    analysis = tagsense.Analysis.open(bench.analysis_wiki)
    tags = analysis.hashtags["hashtag"][:3000]
    bench.call("explain_many, 3,000 hashtags", lambda: analysis.explain_many(tags), repeat=3)


def accuracy(bench: Bench) -> None:
    labels = pl.read_csv(bench.data / "labels" / "abbreviations.csv")
    halves = pl.Series(
        "half", [("tuning", "test")[zlib.crc32(tag.encode()) % 2] for tag in labels["hashtag"]]
    )
    for knowledge, folder in (("pocketwiki", bench.analysis_wiki), ("no Wikipedia", bench.analysis_plain)):
        analysis = tagsense.Analysis.open(folder)
        cards = analysis.explain_many(labels["hashtag"], 1)
        methods = {
            "define": analysis.define(tags=labels["hashtag"])["meaning"].to_list(),
            "first entity": [card.entities[0].title if card.entities else None for card in cards],
        }
        for method, meanings in methods.items():
            right = [
                meaning and _plain(meaning) in map(_plain, accepted.split(";"))
                for meaning, accepted in zip(meanings, labels["accepted"], strict=True)
            ]
            scored = pl.DataFrame([halves, pl.Series("right", right, pl.Boolean)])
            for half, rows in [*scored.group_by("half", maintain_order=True), (("both",), scored)]:
                found = rows["right"]
                counts = f"{found.sum()} right, {found.count()} answered, of {len(found)}"
                bench.figure(f"{knowledge}, {method}, {half[0]}", counts)
        sources = analysis.define()["source"].fill_null("none").value_counts(sort=True)
        bench.figure(
            f"{knowledge}, all hashtags", ", ".join(f"{name} {count:,}" for name, count in sources.rows())
        )


def _plain(phrase: str) -> str:
    """Without case, punctuation, brackets, spaces or small words."""
    words = re.findall(r"\w+", re.sub(r"\(.*?\)|['’]", "", phrase.lower()))
    return "".join(word for word in words if word not in SMALL_WORDS)
