"""Each question as a command, in the library and over HTTP, on few and on many Spanish and Portuguese posts.

Each is asked twice, first with the folder's cache emptied.
"""

import json
import shutil
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import polars as pl

import tagsense
from benchmarks.growth import write_grown_posts
from benchmarks.harness import Bench

SMALL, COPIES = 2000, 5
SHEET_ROWS = {"small": 50, "large": 10_000}


def speed(bench: Bench) -> None:
    files = [bench.data / "languages" / f"{lang}.jsonl.zst" for lang in ("es", "pt")]
    posts = tagsense.read_posts(files).select("id", "created_at", "author", "text")
    small, large = bench.work / "iberian-small.parquet", bench.work / "iberian-large"
    posts.sample(SMALL, seed=0).write_parquet(small)
    if not large.exists():
        write_grown_posts(files, large, COPIES)
    for size, source in (("small", small), ("large", large)):
        folder = bench.work / f"analysis-iberian-{size}"
        arguments = ["analyze", source, "-o", folder, "--kb", "posts", "--no-report", "--replace"]
        bench.command(f"analyze, {size}", *arguments)
        _questions(bench, size, folder, posts["text"].sample(SHEET_ROWS[size], seed=0))
        bench.command(f"report, {size}", "report", folder)


def _questions(bench: Bench, size: str, folder: Path, texts: pl.Series) -> None:
    analysis = tagsense.Analysis.open(folder)
    tag = analysis.graph.hashtags.filter(analysis.graph.shown, lang="pt").sort("posts")["hashtag"][-5]
    bench.figure(f"{size}: posts", len(analysis.graph.posts))
    languages, portuguese = {"source_lang": "es", "target_lang": "pt"}, {"where": ["lang=pt"]}
    questions = [
        ("define", [], {}),
        ("explain", [tag], {"tag": tag}),
        ("explain", [tag, "--where", "lang=pt"], {"tag": tag} | portuguese),
        ("related", [tag, "--where", "lang=pt"], {"tag": tag} | portuguese),
        ("classify", [], {}),
        ("classify", ["--posts"], {"posts": True}),
        ("cluster", [], {}),
        ("counterparts", ["--from", "es", "--to", "pt"], languages),
        ("variants", [], {}),
        ("trends", [tag], {"tags": [tag]}),
        ("trends", ["--of", "topics"], {"of": "topics"}),
        ("bursts", [], {}),
        ("drift", [], {}),
        ("contrast", ["--by", "lang"], {"by": "lang"}),
        ("quotes", [tag], {"tag": tag}),
    ]
    sheet, pairs = bench.work / "sheet.csv", pl.DataFrame({"source": texts, "target": texts})
    pairs.write_csv(sheet)
    with bench.serving(size, folder) as connection:

        def three_ways(label: str, command: list[object], call: Callable[[], object], body: object) -> None:
            ways = {
                "command": partial(bench.run, *command, "--format", "jsonl"),
                "library": call,
                "HTTP": partial(_post, connection, f"/api/{command[0]}", body),
            }
            found = [f"{way} {_twice(each, folder)}" for way, each in ways.items()]
            bench.figure(f"{label}, {size}: seconds at first and again", "; ".join(found))

        for name, arguments, given in questions:
            label = " ".join([name, *arguments]).replace(tag, "TAG")
            three_ways(label, [name, folder, *arguments], partial(_ask, analysis, name, **given), given)
        three_ways(
            f"check {len(pairs):,} rows",
            ["check", sheet, "--from", "es", "--to", "pt"],
            partial(tagsense.check, pairs, "es", "pt"),
            languages | {"pairs": pairs.to_dicts()},
        )


def _twice(function: Callable[[], object], folder: Path) -> str:
    for cache in folder.glob("gen-*/cache"):
        shutil.rmtree(cache)
    seconds = []
    for _ in range(2):
        start = time.perf_counter()
        function()
        seconds.append(f"{time.perf_counter() - start:.2f}")
    return ", ".join(seconds)


def _ask(analysis: tagsense.Analysis, name: str, where: list[str] | None = None, **given: object) -> object:
    return getattr(analysis.filter(where=where) if where else analysis, name)(**given)


def _post(connection: HTTPConnection, address: str, body: object) -> None:
    connection.close()  # the server drops one that was idle for long
    connection.request("POST", address, json.dumps(body), {"Content-Type": "application/json"})
    reply = connection.getresponse()
    if reply.read() and reply.status != 200:
        raise RuntimeError(f"{address} answered {reply.status}")
