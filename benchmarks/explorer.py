"""The report (time, size, time until usable), every HTTP endpoint's latency, and the exports."""

import shutil
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

from benchmarks.harness import Bench
from tagsense.analysis import Analysis

REQUESTS = 100


def speed(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        for name, analysis in (("example", bench.analysis_example), ("all posts", bench.analysis_wiki)):
            _report(bench, name, analysis, out / "report.html")
            _requests(bench, name, analysis)
        for what, ending in (("he-graph", "gexf"), ("posts", "parquet")):
            arguments = ["--what", what, "-o", out / f"export.{ending}"]
            label = f"export --what {what} as {ending}, all posts"
            bench.command(label, "export", bench.analysis_wiki, *arguments)


def _report(bench: Bench, name: str, analysis: Path, page: Path) -> None:
    from playwright.sync_api import sync_playwright

    for cache in analysis.glob("gen-*/cache"):  # so that the first report is timed
        shutil.rmtree(cache)
    bench.command(f"report, {name}", "report", analysis, "-o", page, target="<= 5 s")
    bench.command(f"report again, {name}", "report", analysis, "-o", page)
    bench.figure(f"report size, {name}", f"{page.stat().st_size / 1e6:.2f} MB", "<= 10 MB")
    tag = Analysis.open(analysis).hashtags["hashtag"][0]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        tab.goto(page.as_uri())
        tab.wait_for_selector("canvas[data-zoom]")
        drawn = time.perf_counter() - start
        tab.fill("#search", tag)
        tab.press("#search", "Enter")
        tab.wait_for_selector(".toolbar")
        opened = time.perf_counter() - start
    timings = f"{drawn:.2f} s; {opened:.2f} s"
    bench.figure(
        f"Chromium, {name}: until the map is drawn; until a searched card is open", timings, "<= 2 s"
    )


def _requests(bench: Bench, name: str, folder: Path) -> None:
    """Hashtags and posts are drawn at random, and each is asked for once."""
    analysis, random = Analysis.open(folder), np.random.default_rng(0)
    uses = analysis.hashtags["posts"].to_numpy()
    tags = analysis.hashtags["hashtag"][
        random.choice(len(uses), REQUESTS, False, uses / uses.sum())
    ].to_list()
    posts = analysis.graph.posts
    texts = [{"text": text} for text in posts.take(random.choice(len(posts), REQUESTS, False))["text"]]
    titles = analysis.graph.entities.top_k(REQUESTS + 1, by="posts")["title"].str.replace_all(" ", "_")
    one_tag, tag_list = [{"tag": tag} for tag in tags], [{"tags": tag} for tag in tags]
    queries = {
        "/api/related": one_tag,
        "/tag": texts,
        "/spot": texts,
        "/rel": [{"tt": f"{a} {b}"} for a, b in pairwise(titles)],
        "/api/link": texts,
        "/api/segment": tag_list,
        "/api/explain": one_tag,
        "/api/compare": [{"a": a, "b": b} for a, b in zip(tags, tags[::-1], strict=True)],
        "/api/classify": tag_list,
        "/api/suggest": texts,
        "/page/card": one_tag,
        "/health": [{}] * REQUESTS,
    }
    with bench.serving(name, folder) as connection:

        def get(address: str) -> None:
            connection.request("GET", address)
            reply = connection.getresponse()
            body = reply.read()
            if reply.status != 200:
                raise RuntimeError(f"{address}: {body!r}")

        for path, each in queries.items():
            target = "p95 <= 20 ms" if path in ("/api/related", "/tag") else ""
            bench.latency(
                f"GET {path}, {name}", get, [f"{path}?{urlencode(query)}" for query in each], target
            )
