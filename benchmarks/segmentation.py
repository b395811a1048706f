"""The segmenter beside instant-segment, wordninja-enhanced and wordsegment."""

import tempfile
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import TAGSENSE, Bench
from tagsense.evaluation.segmentation import exact_matches
from tagsense.kb.store import KnowledgeBase
from tagsense.text.languages import package_folder
from tagsense.text.segmentation.segmenter import Segmenter
from training.segmenter import FRENCH, LABELLED, Trainer, examples

TARGETS = {
    "stan_large_dev": ">= 89",
    "stan_large_train": ">= 89",
    "boun_dev": ">= 90",
    "hashset_manual": ">= 68",
}
PEER_TAGS = {"instant-segment": 1_000_000, "wordninja-enhanced": 20_000, "wordsegment": 2_000}


def peers() -> Iterator[tuple[str, Callable[[str], list[str]]]]:
    import wordsegment

    if find_spec("instant_segment"):
        yield "instant-segment", _instant_segment()
    if find_spec("wordninja_enhanced"):
        import wordninja_enhanced

        yield "wordninja-enhanced", wordninja_enhanced.split
    wordsegment.load()
    yield "wordsegment", wordsegment.segment


def _instant_segment() -> Callable[[str], list[str]]:
    """Its wheel has no word counts, so it gets wordsegment's. It reads only a to z and digits."""
    import instant_segment

    def rows(name: str) -> Iterator[list[str]]:
        return map(str.split, (package_folder("wordsegment") / name).read_text(encoding="utf-8").splitlines())

    unigrams = ((word, float(count)) for word, count in rows("unigrams.txt"))
    bigrams = (((left, right), float(count)) for left, right, count in rows("bigrams.txt"))
    segmenter, search = instant_segment.Segmenter(unigrams, bigrams), instant_segment.Search()

    def segment(tag: str) -> list[str]:
        segmenter.segment(tag, search)
        return list(search)

    return segment


def _plain(tags: pl.Series) -> list[str]:
    return tags.str.to_lowercase().str.replace_all("[^a-z0-9]", "").to_list()


def accuracy(bench: Bench) -> None:
    rows = examples(bench.data)
    english = Trainer("english", rows).cross_validate(["en"])
    found = pl.concat([english, Trainer("general", rows).cross_validate(["ru", "fr"])])
    others = dict(peers())
    for name in [*LABELLED, FRENCH]:
        part = found.filter(set=name)
        answers = {"tagsense, cross-validated": part["words"].to_list()}
        for peer, split in others.items() if LABELLED.get(name) == "en" else ():
            tags = _plain(part["hashtag"]) if peer == "instant-segment" else part["hashtag"]
            answers[peer] = [split(tag) for tag in tags]
        for who, words in answers.items():
            right = 100 * np.mean(exact_matches(words, part["gold"].to_list()))
            target = "" if who in others else TARGETS.get(name, "")
            bench.figure(f"{name} ({len(part)} tags), % exact: {who}", f"{right:.1f}", target)
    _without_language(bench)


def _without_language(bench: Bench) -> None:
    """With the shipped weights, which were fitted on these tags: only the differences count."""
    rows = examples(bench.data)
    for name in [*LABELLED, FRENCH]:
        part = rows.filter(set=name)
        for lang in dict.fromkeys(["en", LABELLED.get(name, "fr"), None]):
            words = Segmenter(lang).segment_many(part["hashtag"]).to_list()
            right = 100 * np.mean(exact_matches(words, part["gold"].to_list()))
            bench.figure(f"{name}, % exact: lang={lang}", f"{right:.1f}")


def speed(bench: Bench) -> None:
    spellings = bench.texts.str.extract_all(r"[#@]\w+").explode().drop_nulls().str.slice(1).rename("spelling")
    spellings = spellings.value_counts().sort("spelling").sample(fraction=1, shuffle=True, seed=0)
    tags, segmenter = spellings["spelling"], Segmenter()
    segmenter.segment_many(tags)

    def rate(label: str, count: int, function: Callable[[], object]) -> float:
        each_second = count / bench.call(f"{label}, {count:,} distinct tags", function, repeat=3).seconds
        bench.figure(f"{label}, tags a second", each_second)
        return each_second

    ours = rate("segment_many", len(tags), lambda: segmenter.segment_many(tags))
    alone = rate("segment_many, one thread", len(tags), lambda: segmenter.segment_many(tags, workers=1))
    rate("segment_many, lang=en", len(tags), lambda: Segmenter("en").segment_many(tags))
    for peer, split in peers():
        sample = _plain(tags.head(PEER_TAGS[peer]))
        theirs = rate(f"peer: {peer}", len(sample), lambda: [*map(split, sample)])  # noqa: B023
        ratios = f"{ours / theirs:.1f}x; one thread {alone / theirs:.1f}x"
        bench.figure(f"tagsense / {peer}", ratios, ">= 2x" if peer == "instant-segment" else "")

    names = KnowledgeBase.open(bench.kb).link_probabilities
    label = "the same tags with corpus evidence and names"
    bench.call(label, lambda: Segmenter("en", spellings=spellings, names=names).segment_many(tags), repeat=3)
    bench.latency("Segmenter.segment, one tag", segmenter.segment, tags.head(2000).to_list())
    bench.command("tagsense segment, one tag", "segment", "#NASAMoonLanding", target="< 1 s", repeat=5)
    with tempfile.TemporaryDirectory() as empty:
        file = Path(empty) / "tags.txt"
        file.write_text("\n".join(tags), encoding="utf-8")
        bench.command(
            "tagsense segment --input, all the tags", "segment", "--input", file, "--format", "jsonl"
        )
        for lang in ("en", "fr"):
            command = [*TAGSENSE, "segment", "#bonjour", "--lang", lang]
            bench.program(f"first use ever, {lang}", command, TAGSENSE_CACHE=empty, NUMBA_CACHE_DIR=empty)
