"""Building and opening a knowledge base."""

import gzip
import shutil
import string
import time
import timeit
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.harness import Bench
from tagsense.base.workers import Workers
from tagsense.kb.store import KnowledgeBase
from tagsense.kb.wikipedia.dump import Dump
from tagsense.kb.wikipedia.wikitext import first_sentences, parse, simplify

TIMES = 10
ENGLISH_BYTES = 25e9
HOSTILE_RUNS = ("#", "[[", "{{", "\u0301", "[[a|", "<ref ", "<!--", "<pre>", "&a;", "{{lang|a|", "(")
# What must survive the cipher for the copies to be read as the original is.
KEYWORDS = (
    *(f"{opening}{tag}>" for opening in ("<", "</") for tag in ("page", "title", "ns", "id", "text")),
    *("<text ", "<redirect title=", "&lt;", "&gt;", "&quot;", "&amp;", "&lt;ref", "&lt;/ref", "&lt;math"),
    *("&lt;/math", "Category:", "category:", "{{disambig", " (disambiguation)", "List of "),
)


def speed(bench: Bench) -> None:
    sample = bench.data / "wikipedia" / "samples" / "frwiki.xml.bz2"
    build = ("kb", "build", sample, "-o", bench.work / "kb-small")
    bench.command("kb build, three articles", *build, repeat=3)
    folder = bench.work / "kb-timed"

    def peer() -> float:
        return bench.program("peer: bzip2 -dc, pocketwiki", ["bzip2", "-dc", bench.dump]).seconds

    bench.against("kb build, pocketwiki", peer, "kb", "build", bench.dump, "-o", folder, target="<= 1.0")
    bench.call(
        "open and look up a title", lambda: KnowledgeBase.open(folder).find("Tea"), "< 0.2 s", repeat=3
    )
    bench.command("kb info", "kb", "info", folder, repeat=3)
    growth = max(_scan_seconds(run, 2_000_000) / _scan_seconds(run, 500_000) for run in HOSTILE_RUNS)
    bench.figure("wikitext scanner: worst growth in time for a hostile run 4x as long", growth, "about 4")


def scale(bench: Bench) -> None:
    folder, shards = bench.work / "kb-large", bench.work / "dump-large"
    shards.mkdir(exist_ok=True)
    with Workers() as workers:
        copies = list(workers.map(partial(_write_copy, Dump(bench.dump), shards), range(TIMES)))

    def build(label: str, *dumps: Path, target: str = "") -> float:
        return bench.command(f"kb build, {label}", "kb", "build", *dumps, "-o", folder, target=target).seconds

    build("pocketwiki, to warm up", bench.dump)
    original = build("pocketwiki", bench.dump)
    one = build("one gzip copy", copies[0])
    before = KnowledgeBase.open(folder).about["counts"]
    growth = build(f"{TIMES} gzip copies", *copies, target="<= 6 GB") / one
    bench.figure("growth in time", growth, f"<= {1.2 * TIMES:g}")
    for name, count in KnowledgeBase.open(folder).about["counts"].items():
        bench.figure(name, f"{count:,} ({count / before[name]:.1f}x)")
    bench.call(
        "open and look up a title", lambda: KnowledgeBase.open(folder).find("Tea"), "< 0.2 s", repeat=3
    )
    hours = original * growth / TIMES * ENGLISH_BYTES / bench.dump.stat().st_size / 3600
    bench.figure("estimate for English Wikipedia, by bytes of bz2", f"{hours:.1f} hours")
    shutil.rmtree(shards)
    shutil.rmtree(folder)


def _write_copy(dump: Dump, folder: Path, shift: int) -> Path:
    """The dump with its letters shifted along the alphabet, so that copies have their own titles and words.

    It is gzip, which is written ten times as fast as bz2.
    """
    letters = (string.ascii_lowercase, string.ascii_uppercase)
    shifted = "".join(each[shift:] + each[:shift] for each in letters)
    cipher = bytes.maketrans("".join(letters).encode(), shifted.encode())
    restored = {
        word.encode().translate(cipher).decode(): word for word in sorted(KEYWORDS, key=len, reverse=True)
    }
    path = folder / f"copy-{shift}.xml.gz"
    with gzip.open(path, "wb", compresslevel=1) as file:
        for piece, _ in dump.pieces():
            header, opening, pages = piece.partition(b"<page>")
            text = pl.Series([(opening + pages).translate(cipher)]).cast(pl.String)
            file.write(header + text.str.replace_many(restored, leftmost=True).cast(pl.Binary).item())
        file.write(b"</mediawiki>")
    return path


def _scan_seconds(run: str, times: int) -> float:
    texts = pl.Series([run * times])
    return min(
        timeit.repeat(
            lambda: first_sentences(parse(simplify(texts)).prose), number=1, repeat=3, timer=time.process_time
        )
    )
