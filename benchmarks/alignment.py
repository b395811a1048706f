"""Pairing twin feeds, and the glossary that is learned from the pairs."""

from collections import Counter
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.harness import Bench
from tagsense.bilingual.alignment.pairing import align
from tagsense.bilingual.glossary.learning import audit_hashtags, learn_glossary
from tagsense.bilingual.glossary.lookup import Glossary
from tagsense.text.normalize import key
from tagsense.text.tokens import find_hashtags

POSTS = 100_000
EN_FR = ("--from", "en", "--to", "fr")


def _feeds(bench: Bench, name: str) -> list[pl.DataFrame]:
    feeds = [pl.read_ndjson(bench.data / "bilingual" / f"{name}.{lang}.jsonl.gz") for lang in ("en", "fr")]
    return [feed.with_columns(pl.col("created_at").str.to_datetime(time_zone="UTC")) for feed in feeds]


def _f1(pairs: pl.DataFrame, listed: set[tuple[str, str]], counted: set[tuple[str, str]]) -> float:
    """The reference lists only its surer pairs, so a pair that touches none of them is not scored."""
    posts = {post for pair in listed for post in pair}
    found = {pair for pair in pairs.select("source_id", "target_id").rows() if posts.intersection(pair)}
    return 2 * len(found & counted) / (len(found) + len(counted))


def _hash_f(glossary: Glossary, pairs: list[tuple[str, str]]) -> float:
    """Hash-F of looking each tag up, and copying those that are not listed."""
    right = total = 0
    for source, target in pairs:
        guessed = Counter(key(glossary.get(tag.text) or tag.text) for tag in find_hashtags(source))
        if guessed:
            wanted = Counter(key(tag.text) for tag in find_hashtags(target))
            right += (guessed & wanted).total()
            total += guessed.total() + wanted.total()
    return 200 * right / total


def accuracy(bench: Bench) -> None:
    folder = bench.data / "bilingual"
    for name in ("trudeau", "scheer"):
        listed = set(pl.read_csv(folder / f"{name}.alignment.csv", infer_schema=False).rows())
        feeds = _feeds(bench, name)
        day = pl.col("created_at").dt.truncate("1d")
        cases = {
            "twin feeds": feeds,
            "one account": [pl.concat(feeds)],
            "dates only, shuffled": [
                feed.sample(fraction=1, shuffle=True, seed=seed).with_columns(day)
                for seed, feed in enumerate(feeds)
            ],
            "30% of each feed removed": [
                feed.sample(fraction=0.7, seed=seed) for seed, feed in enumerate(feeds)
            ],
        }
        for case, given in cases.items():
            present = set(pl.concat(given)["id"])
            counted = {pair for pair in listed if present.issuperset(pair)}
            for method in ("content", "time"):
                pairs = align(*given, source_lang="en", target_lang="fr", method=method)
                target = ">= 0.994" if (case, method) == ("twin feeds", "content") else ""
                bench.figure(f"align F1, {name}, {case}, by {method}", _f1(pairs, listed, counted), target)

    train, dev = (folder / f"pairs.{part}.jsonl.gz" for part in ("train", "dev"))
    for languages, columns in [(("en", "fr"), ("source", "target")), (("fr", "en"), ("target", "source"))]:
        rows = pl.read_ndjson(dev).select(columns).rows()
        for label, glossary in [("no glossary", Glossary()), ("glossary", learn_glossary(train, *languages))]:
            bench.figure(
                f"hash-F, {' to '.join(languages)}, {label}, other tags copied", _hash_f(glossary, rows)
            )

    audit = audit_hashtags([train, dev], "en", "fr")
    for label, table in [("Table 5", audit.unaligned), ("Table 6", audit.regions), ("kinds", audit.kinds)]:
        for row in table.iter_rows():
            bench.figure(f"{label}: {', '.join(table.columns)}", ", ".join(map(str, row)))
    for finding, count in audit.findings["finding"].value_counts(sort=True).iter_rows():
        bench.figure(f"audit: {finding}", count)


def speed(bench: Bench) -> None:
    with TemporaryDirectory() as scratch:
        source, target, pairs = (Path(scratch, f"{name}.jsonl") for name in ("en", "fr", "pairs"))
        for feed, path in zip(_feeds(bench, "trudeau"), (source, target), strict=True):
            copies = [
                feed.with_columns(
                    pl.col("id") + f"-{copy}", pl.col("created_at") + timedelta(days=1900 * copy)
                )
                for copy in range(POSTS // feed.height + 1)
            ]
            pl.concat(copies).head(POSTS).write_ndjson(path)
        small = [bench.examples / f"feed.{lang}.csv" for lang in ("en", "fr")]
        bench.command("align, the example feeds", "align", *small, *EN_FR, repeat=3)
        for method in ("time", "content"):
            label = f"align by {method}, {POSTS:,} posts a side"
            bench.command(
                label, "align", source, target, *EN_FR, "--method", method, "-o", pairs, target="<= 10 s"
            )
        bench.command(
            "glossary of those pairs", "glossary", pairs, *EN_FR, "-o", Path(scratch, "glossary.csv")
        )
