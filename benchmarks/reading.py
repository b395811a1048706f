"""Reading and folding posts, in each kind of file, beside pandas and plain Python."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import polars as pl

from benchmarks.harness import Bench
from tagsense.posts.deduplicate import Deduplicator
from tagsense.posts.reader import PostReader
from tagsense.posts.tags import with_hashtags
from tagsense.tables.writing import write_table
from tagsense.text.escapes import repair_encoding

NESTED = ("twitter_v1/stream_examples.jsonl", "twitter_v2/twarc2_page.jsonl", "bluesky/jetstream.jsonl")
NESTED_BYTES = 50_000_000


def accuracy(bench: Bench) -> None:
    """What real files give with no options."""
    corpora = [bench.data / "languages" / f"{name}.jsonl.zst" for name in ("zh", "instagram")]
    for path in [*sorted((bench.data / "exports" / "other").iterdir()), *corpora]:
        unique, reader = Deduplicator(), PostReader(path)
        posts = pl.concat(with_hashtags(unique.keep_first(batch)) for batch in reader)
        counts = {
            "posts": posts.height,
            "repeats and reposts": unique.repeats + unique.reposts,
            "dated": posts["created_at"].count(),
            "with an author": posts["author"].count(),
            "with a hashtag": int((posts["hashtags"].list.len() > 0).sum()),
        }
        bench.figure(path.name, ", ".join(f"{count:,} {name}" for name, count in counts.items()))


def speed(bench: Bench) -> None:
    _read_and_fold(["warm up"])
    bench.call("read and fold all posts, .jsonl.zst", lambda: _read_and_fold(bench.data / "posts"), "", 3)
    bench.call("of which repairing mojibake", lambda: repair_encoding(bench.texts), "", 3)
    bench.command("posts, the examples", "posts", bench.examples / "posts.csv", repeat=3)
    with TemporaryDirectory() as folder:
        posts = pl.concat(PostReader(bench.data / "posts")).select("id", "created_at", "author", "text")
        for suffix in ("csv", "jsonl", "json", "parquet"):
            write_table(posts, Path(folder, f"posts.{suffix}"))
            _time_flat(bench, Path(folder, f"posts.{suffix}"))
        bench.command("posts, all, to CSV", "posts", bench.data / "posts", "-o", Path(folder, "out.csv"))
        for name in NESTED:
            sample = (bench.data / "exports" / name).read_bytes()
            Path(folder, "nested.jsonl").write_bytes(sample * (NESTED_BYTES // len(sample)))
            _time_nested(bench, Path(folder, "nested.jsonl"), name)


def _read_and_fold(source: object) -> int:
    unique = Deduplicator()
    return sum(unique.keep_first(batch).height for batch in PostReader(source))


def _time_flat(bench: Bench, path: Path) -> None:
    bench.call(f"read and fold all posts, {path.suffix}", lambda: _read_and_fold(path))
    if path.suffix in (".csv", ".jsonl"):
        bench.call(f"peer: pandas, dates and drop_duplicates, {path.suffix}", lambda: _with_pandas(path))


def _with_pandas(path: Path) -> int:
    if path.suffix == ".csv":
        posts = pd.read_csv(path, dtype=str)
    else:
        posts = pd.read_json(path, lines=True, dtype=False, convert_dates=False)
    posts["created_at"] = pd.to_datetime(posts["created_at"], format="ISO8601")
    return len(posts.drop_duplicates(["id", "text"]))


def _time_nested(bench: Bench, path: Path, name: str) -> None:
    def parse_only() -> int:
        with path.open("rb") as lines:
            return sum(len(json.loads(line)) for line in lines)

    bench.call(f"read and fold 50 MB of {name}", lambda: _read_and_fold(path))
    bench.call("peer: json.loads alone, the same lines", parse_only)
