"""The linker: agreement with people, and speed."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from benchmarks.definitions import _plain as plain
from benchmarks.harness import Bench
from tagsense.evaluation.linking import read_linked_posts, relatedness_spearman, score_linking
from tagsense.graph.graph import Graph
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.linker import Linker

TARGETS = {"tweeki": ">= 0.55", "meij": ">= 0.50"}
LARGER = 20  # English Wikipedia has about this many times pocketwiki's pages


def accuracy(bench: Bench) -> None:
    from training.linker import cross_validate, read_sets, score_held_out

    files = [bench.data / "linking" / f"{name}.jsonl" for name in TARGETS]
    linker = Linker(bench.kb)
    for name, score in cross_validate(linker, read_sets(files)).items():
        bench.figure(f"F1 on {name}, posts, cross-validated", score.f1, TARGETS[name])
    for name, score in score_held_out(linker, read_sets(files)).items():
        bench.figure(f"F1 on {name}, posts, held-out third", score.f1)
    for file in files:
        for label, read_tags in (("tagme", True), ("tagme, tags not read", False)):
            tagme = Linker(linker.kb, method="tagme", read_tags=read_tags)
            bench.figure(f"F1 on {file.stem}, {label}", score_linking(tagme, read_linked_posts(file)).f1)
    ratings = pl.read_csv(bench.data / "linking" / "WiRe.csv").select(
        "srcWikiTitle", "dstWikiTitle", "relatedness"
    )
    spearman, pairs = relatedness_spearman(linker, ratings.iter_rows())
    bench.figure(f"Spearman on WiRe, the {pairs} of {len(ratings)} pairs with both pages", spearman, "0.41")
    _self_links(bench)


def _self_links(bench: Bench) -> None:
    """The page that an abbreviation names: linked alone, and where the rest of its posts support it."""
    labels = pl.read_csv(bench.data / "labels" / "abbreviations.csv")
    graph, linker = Graph.open(bench.analysis_wiki), Linker(bench.kb)
    rows, titles = graph.rows(labels["hashtag"]), graph.entities["title"]
    alone = [linker.link(f"#{spelling}") for spelling in graph.hashtags["spelling"].gather(rows)]
    pages = {
        "linked alone": [links[0].title if links else None for links in alone],
        "with support": [titles[page] if page >= 0 else None for page in graph.tag_page[rows].tolist()],
    }
    for name, found in pages.items():
        # A page whose title is the abbreviation itself says nothing either way.
        judged = [
            plain(title) in map(plain, accepted.split(";"))
            for title, tag, accepted in zip(found, labels["hashtag"], labels["accepted"], strict=True)
            if title and plain(title) != plain(tag)
        ]
        bench.figure(f"abbreviations' pages, {name}", f"{sum(judged)} right, {judged.count(False)} wrong")


def speed(bench: Bench) -> None:
    linker, texts = Linker(bench.kb), bench.texts
    sample = texts.sample(10_000, seed=0)
    bench.latency("Linker.link, one post", linker.link, sample[:500].to_list(), "<= 20 ms")
    _rate(bench, "link_many, all posts", linker, texts, ">= 100,000")
    _rate(bench, "link_many, tagme, 10,000 posts", Linker(linker.kb, method="tagme"), sample)
    bench.command("link TEXT", "link", "Obama lands in #NewYork", "--kb", bench.kb, repeat=3)
    options = "--kb", bench.kb, "--format", "jsonl"
    bench.command("link --input, all posts", "link", "--input", bench.data / "posts", *options)


def scale(bench: Bench) -> None:
    """pocketwiki with every page that links repeated, so that in-link sets have Wikipedia's sizes."""
    kb = KnowledgeBase.open(bench.kb)
    links = kb.in_links
    indices = (links.indices[:, None] * LARGER + np.arange(LARGER, dtype=np.int32)).ravel()
    kb.pages *= LARGER
    kb.in_links = csr_array(
        (np.ones(len(indices), bool), indices, links.indptr * LARGER), (len(kb), kb.pages)
    )
    linker = Linker(kb)
    linker.link("Obama lands in #NewYork")
    _rate(bench, f"link_many, all posts, {len(indices):,} in-links", linker, bench.texts)


def _rate(bench: Bench, label: str, linker: Linker, texts: pl.Series, target: str = "") -> None:
    seconds = bench.call(label, lambda: len(linker.link_many(texts))).seconds
    bench.figure(f"{label}: posts/s", len(texts) / seconds, target)
