"""What every benchmark is handed: the data, timers, and built things that several of them share."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import psutil

from tagsense.cli.commands.translate import FOUND

TAGSENSE = (sys.executable, "-m", "tagsense")
TURNS = 5


@dataclass
class Timing:
    seconds: float = 0.0
    peak_bytes: int = 0
    result: Any = None


@dataclass
class Bench:
    data: Path
    work: Path
    """Holds kb-pocket, analysis-wiki, analysis-plain and analysis-example, which are built if absent."""

    def figure(self, label: str, value: float | str, target: str = "") -> None:
        shown = value if isinstance(value, str) else f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
        print(f"| {label} | {shown} | {target} |", flush=True)

    def run(self, *arguments: object) -> Timing:
        """Run `tagsense ARGUMENTS`, and print no figure."""
        return _run([*TAGSENSE, *arguments], {})

    def command(self, label: str, *arguments: object, target: str = "", repeat: int = 1) -> Timing:
        """Time `tagsense ARGUMENTS` from start to exit."""
        return self.program(label, [*TAGSENSE, *arguments], target=target, repeat=repeat)

    def program(
        self, label: str, arguments: Sequence[object], target: str = "", repeat: int = 1, **environment: str
    ) -> Timing:
        """Time any program: the median of `repeat` runs."""
        return self._report(label, [_run(arguments, environment) for _ in range(repeat)], target)

    def call(self, label: str, function: Callable[[], Any], target: str = "", repeat: int = 1) -> Timing:
        """Time a library call. Its peak memory is that of this whole process."""
        timings = []
        for _ in range(repeat):
            with _watch(psutil.Process()) as timing:
                timing.result = function()
            timings.append(timing)
        return self._report(label, timings, target)

    def against(self, label: str, peer: Callable[[], float], *arguments: object, target: str) -> None:
        """Time a command and its peer by turns, so that both meet the machine at the same speed."""
        turns = [(peer(), self.run(*arguments)) for _ in range(TURNS)]
        self._report(label, [timing for _, timing in turns], "")
        low, median, high = np.percentile([timing.seconds / peer for peer, timing in turns], [0, 50, 100])
        seconds = np.median([peer for peer, _ in turns])
        self.figure(f"over its peer's {seconds:.3g} s", f"{median:.2f} ({low:.2f} to {high:.2f})", target)

    def latency(
        self, label: str, function: Callable[[Any], Any], items: Sequence[Any], target: str = ""
    ) -> float:
        """Median and 95th percentile of one call an item, after one to warm up. Returns the median."""
        function(items[0])
        seconds = []
        for item in items[1:]:
            start = time.perf_counter()
            function(item)
            seconds.append(time.perf_counter() - start)
        median, slow = np.percentile(seconds, [50, 95])
        self.figure(label, f"{median * 1000:.2f} ms, p95 {slow * 1000:.2f} ms", target)
        return float(median)

    @contextmanager
    def serving(self, name: str, folder: Path) -> Iterator[HTTPConnection]:
        """A connection to `tagsense serve FOLDER`."""
        start, command = time.perf_counter(), [*TAGSENSE, "serve", folder, "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                addresses = (re.search(r"127\.0\.0\.1:(\d+)", line) for line in server.stderr)
                port = next(int(found[1]) for found in addresses if found)
                self.figure(f"serve, {name}: until ready", f"{time.perf_counter() - start:.2f} s")
                threading.Thread(target=server.stderr.read, daemon=True).start()  # lest the pipe fill
                yield HTTPConnection("127.0.0.1", port)
            finally:
                server.terminate()

    @cached_property
    def texts(self) -> pl.Series:
        """The text of every real post."""
        files = sorted((self.data / "posts").iterdir())
        return pl.concat([pl.read_ndjson(file, schema={"text": pl.String}) for file in files])["text"]

    def tfidf_seconds(self) -> float:
        from sklearn.feature_extraction.text import TfidfVectorizer

        texts = self.texts.to_list()
        label = "peer: TfidfVectorizer().fit_transform, all posts"
        return self.call(label, lambda: TfidfVectorizer().fit_transform(texts).shape).seconds

    @property
    def examples(self) -> Path:
        return Path(__file__).parents[1] / "examples"

    @property
    def dump(self) -> Path:
        return self.data / "wikipedia" / "pocketwiki-pages-articles-multistream.xml.bz2"

    @property
    def kb(self) -> Path:
        return self._built("kb-pocket", "kb", "build", self.dump)

    @property
    def analysis_wiki(self) -> Path:
        return self._built("analysis-wiki", "analyze", self.data / "posts", "--kb", self.kb, "--no-report")

    @property
    def analysis_plain(self) -> Path:
        return self._built("analysis-plain", "analyze", self.data / "posts", "--kb", "posts", "--no-report")

    @property
    def analysis_example(self) -> Path:
        return self._built("analysis-example", "analyze", self.examples / "posts.csv", "--kb", "posts")

    def _built(self, name: str, *arguments: object) -> Path:
        folder = self.work / name
        if not folder.exists():
            self.run(*arguments, "-o", folder)
        return folder

    def _report(self, label: str, timings: list[Timing], target: str) -> Timing:
        timing = sorted(timings, key=lambda each: each.seconds)[len(timings) // 2]
        self.figure(label, f"{timing.seconds:.3g} s, {timing.peak_bytes / 1e9:.2f} GB", target)
        return timing


def _run(arguments: Sequence[object], environment: dict[str, str]) -> Timing:
    words = [str(argument) for argument in arguments]
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            words, stdout=subprocess.DEVNULL, stderr=errors, env=os.environ | environment
        )
        with _watch(psutil.Process(process.pid)) as timing:
            status = process.wait()
        if status not in (0, FOUND):
            errors.seek(0)
            raise RuntimeError(f"{' '.join(words)} failed: {errors.read().decode()}")
    return timing


@contextmanager
def _watch(process: psutil.Process) -> Iterator[Timing]:
    """Wall time, and resident memory sampled every 20 ms."""
    timing, done = Timing(), threading.Event()

    def sample() -> None:
        with suppress(psutil.Error):
            while True:
                timing.peak_bytes = max(timing.peak_bytes, process.memory_info().rss)
                if done.wait(0.02):
                    return

    sampler = threading.Thread(target=sample, daemon=True)
    sampler.start()
    start = time.perf_counter()
    try:
        yield timing
    finally:
        timing.seconds = time.perf_counter() - start
        done.set()
        sampler.join()
