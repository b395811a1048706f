"""Start-up, `analyze`, `add` and every query, on the examples, the real posts and ten million."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import tagsense
from benchmarks.growth import write_grown_posts
from benchmarks.harness import TAGSENSE, Bench
from tagsense.meaning.measures.registry import MEASURES

COPIES = 15
DRAFT = "Big win tonight, that buzzer beater was unreal"


def speed(bench: Bench) -> None:
    bench.command("--help", "--help", target="<= 0.3 s", repeat=5)
    with tempfile.TemporaryDirectory() as empty:
        first = [*TAGSENSE, "analyze", bench.examples / "posts.csv", "-o", f"{empty}/demo"]
        cold = {"NUMBA_CACHE_DIR": f"{empty}/numba", "TAGSENSE_CACHE": f"{empty}/cache"}
        bench.program("first analysis of the examples, nothing compiled", first, "<= 30 s", **cold)
        bench.program("the same again", first, "<= 5 s", repeat=3, **cold)
    for name, kb in (("wiki", bench.kb), ("plain", "posts")):
        arguments = ["analyze", "--kb", kb, "--no-report", "--replace", "-o", bench.work / f"analysis-{name}"]
        shutil.rmtree(arguments[-1], ignore_errors=True)
        bench.run(*arguments, bench.examples / "posts.csv")  # compiles what is not compiled yet
        label = f"analyze all posts, {name}"
        bench.against(label, bench.tfidf_seconds, *arguments, bench.data / "posts", target="<= 1.2")
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(bench.analysis_wiki, f"{folder}/copy")
            arguments = ["add", f"{folder}/copy", bench.examples / "posts.csv"]
            bench.command("add the 991 examples to all posts", *arguments, target="<= 3 s")
    _queries(bench, "examples", bench.analysis_example)
    _queries(bench, "all posts", bench.analysis_wiki)
    _measures(bench)


def accuracy(bench: Bench) -> None:
    """The paper's tables."""
    labels = bench.data / "labels"
    pl.Config(tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True, tbl_hide_dataframe_shape=True)
    pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=300, fmt_str_lengths=50, float_precision=3)
    for folder in (bench.analysis_wiki, bench.analysis_plain):
        analysis = tagsense.Analysis.open(folder)
        for name, value in analysis.graph_statistics().items():
            bench.figure(f"{folder.name}: {name}", value)
        files = {
            "pairs": labels / "pairs.csv",
            "labels": labels / "topics.csv",
            "triples": labels / "triples.csv",
        }
        print(tagsense.evaluate_relatedness(analysis, **files))
        print(tagsense.evaluate_topics(analysis, files["labels"]))
        print(tagsense.evaluate_topics(analysis, files["labels"], folds=6), flush=True)


def scale(bench: Bench) -> None:
    posts = bench.work / "posts-10m"
    if not posts.exists():
        write_grown_posts(sorted((bench.data / "posts").iterdir()), posts, COPIES)
    large = bench.work / "analysis-10m"
    for name, kb in (("plain", "posts"), ("wiki", bench.kb)):
        shutil.rmtree(large, ignore_errors=True)
        arguments = ["analyze", posts, "--kb", kb, "--no-report", "-o", large]
        bench.command(f"analyze ten million posts, {name}", *arguments, target="<= 200 s, <= 3 GB")
        graph = tagsense.Analysis.open(large).graph
        sizes = len(graph.posts), len(graph.hashtags), len(graph.words), graph.entity_entity.nnz // 2
        bench.figure("its posts, hashtags, words, entity edges", ", ".join(f"{size:,}" for size in sizes))
    _queries(bench, "all posts", bench.analysis_wiki)
    _queries(bench, "ten million", large)


def _queries(bench: Bench, size: str, folder: Path) -> None:
    analysis = tagsense.Analysis.open(folder)
    top = analysis.hashtags["hashtag"].head(5000)
    tags = top.sample(min(200, len(top)), seed=0, shuffle=True).to_list()
    bench.latency(f"{size}, library: related", analysis.related, tags, "<= 10 ms")
    bench.latency(f"{size}, library: compare", lambda tag: analysis.compare(tag, "nba"), tags)
    bench.latency(f"{size}, library: explain", analysis.explain, tags[:30])
    bench.latency(f"{size}, library: classify a tag", lambda tag: analysis.classify(tags=[tag]), tags[:30])
    bench.latency(f"{size}, library: suggest", lambda tag: analysis.suggest(f"{DRAFT} {tag}"), tags[:50])
    with tempfile.TemporaryDirectory() as scratch:
        listed = Path(scratch) / "tags.txt"
        listed.write_text("\n".join(analysis.hashtags["hashtag"].head(50_000)), encoding="utf-8")
        for name, arguments, target in (
            ("related", ["nba"], "<= 0.8 s"),
            ("compare", ["nba", "nfl"], ""),
            ("explain", ["nba"], ""),
            ("suggest", [DRAFT], ""),
            ("classify", ["--tags", listed, "--format", "csv"], ""),
            ("cluster", ["--tags", listed, "--format", "csv"], "<= 60 s"),
        ):
            label = f"{size}, command: {name}" + " (up to 50,000 tags)" * (listed in arguments)
            bench.command(label, name, folder, *arguments, target=target, repeat=3)


def _measures(bench: Bench) -> None:
    analysis = tagsense.Analysis.open(bench.analysis_wiki)
    top = analysis.hashtags["hashtag"].head(5000).to_numpy()
    pairs = np.random.default_rng(0).choice(top, (1000, 2)).tolist()
    for measure in MEASURES:
        bench.call(f"{measure}: first use", lambda m=measure: analysis.related("nba", measure=m))
        bench.call(f"{measure}: related", lambda m=measure: analysis.related("nfl", measure=m))
        bench.call(
            f"{measure}: 1,000 pairs", lambda m=measure: analysis.compare_many(pairs, measure=m), "<= 5 s"
        )
