"""Translation: the paper's Tables 7 to 11, the targets for `promote`, and speed beside the bare engine."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import polars as pl
import regex

from benchmarks.harness import Bench
from tagsense.bilingual.glossary.learning import learn_glossary
from tagsense.bilingual.translation.ctranslate import BATCH_SIZES, CTranslate2Engine
from tagsense.bilingual.translation.engine import Engine, Hypothesis
from tagsense.bilingual.translation.scores import score
from tagsense.bilingual.translation.translator import Translator
from tagsense.evaluation.translation import (
    CachingEngine,
    corpus_statistics,
    evaluate,
    kept_share,
    paper_split,
    select,
)
from tagsense.text.tokens import find_hashtags

MODELS = {("en", "fr"): "google-t5/t5-small", ("fr", "en"): "google/flan-t5-base"}
SAMPLES = {("en", "fr"): None, ("fr", "en"): 200}  # flan-t5-base is five times as slow
SPEED_POSTS = 150


class OnDisk(CachingEngine):
    """Keeps the engine's answers between runs. Delete the file after changing the engine."""

    def __init__(self, engine: Engine, path: Path) -> None:
        super().__init__(engine)
        self.path = path
        if path.exists():
            self.answers = {
                asked: Hypothesis(*given) for asked, given in json.loads(path.read_bytes()).items()
            }

    def translate(self, sentences: Sequence[str]) -> list[Hypothesis]:
        answers = super().translate(sentences)
        self.path.write_text(json.dumps(self.answers), encoding="utf-8")
        return answers


def accuracy(bench: Bench) -> None:
    splits = {"dev": (_pairs(bench, "train"), _pairs(bench, "dev")), "newest": paper_split(_feeds(bench))}
    for name, (train, test) in splits.items():
        for corpus, *counts in corpus_statistics({"train": train, "test": test}, ("en", "fr")).rows():
            bench.figure(f"Table 7, {name}, {corpus}: posts, tokens, types, hashtags", _listed(counts, ","))
    for languages, model in MODELS.items():
        engine = OnDisk(CTranslate2Engine(*languages, model), bench.work / f"{Path(model).name}.json")
        for name, split in splits.items():
            train, test = split if languages[0] == "en" else map(_turned, split)
            test = select(test, tagged=name == "dev", sample=SAMPLES[languages])
            _tables(
                bench,
                f"{name}, {' to '.join(languages)}, {test.height} pairs",
                languages,
                engine,
                train,
                test,
            )


def _tables(
    bench: Bench,
    name: str,
    languages: tuple[str, str],
    engine: Engine,
    train: pl.DataFrame,
    test: pl.DataFrame,
) -> None:
    def row(system: str, translations: list[str]) -> None:
        scores = [
            *asdict(score(translations, test["target"])).values(),
            kept_share(sources, translations, glossary),
        ]
        bench.figure(f"{name}: {system}", _listed(scores, ".1f"))

    sources = test["source"].to_list()
    glossary = learn_glossary(train.select("source", "target").rows(), *languages)
    bench.figure(name, "WER / BLEU / BLEU-nohash / hash-P / hash-R / hash-F / kept")
    bare, restorer = _bare(engine, sources), Translator(*languages, glossary=glossary)
    row("the bare model", bare)
    row("its tags restored", [str(restorer.restore(*pair)) for pair in zip(sources, bare, strict=True)])
    for strategy, *scores in evaluate(test, languages, engine, glossary).rows():
        target = "hash-F >= 73; BLEUs >= none + 1.5; kept 100" if strategy == "promote" else ""
        bench.figure(f"{name}: {strategy}", _listed(scores, ".1f"), target * name.startswith("dev, en"))
    promoted = Translator(*languages, model=engine, glossary=glossary).translate_many(sources)
    whole = sum(len(find_hashtags(each.text)) == len(find_hashtags(each.translation)) for each in promoted)
    bench.figure(
        f"{name}: promote, % of posts with as many tags as their source", 100 * whole / len(sources), "100"
    )
    bench.figure(f"{name}: promote, posts with a note", sum(bool(each.notes) for each in promoted))
    for system, options in {
        "promote, no glossary": {},
        "promote, no new tags": {"glossary": glossary, "tags": "glossary"},
        "promote, every tag kept": {"tags": "keep"},
    }.items():
        row(system, list(map(str, Translator(*languages, model=engine, **options).translate_many(sources))))


def scale(bench: Bench) -> None:
    """`adapt` on all of `pairs.train`, and the adapted model on the tagged pairs of `pairs.dev`."""
    folder, train = bench.work / "adapted", bench.data / "bilingual" / "pairs.train.jsonl.gz"
    arguments = ("adapt", train, "--from", "en", "--to", "fr", "--model", MODELS["en", "fr"], "-o", folder)
    bench.command("adapt", *arguments, target="<= 20 minutes, 4 GB")
    translator, test = Translator("en", "fr", model=folder), select(_pairs(bench, "dev"), tagged=True)
    ((_, *scores),) = evaluate(test, ("en", "fr"), translator.engine, translator.glossary, ["promote"]).rows()
    label = "adapted: WER / BLEU / BLEU-nohash / hash-P / hash-R / hash-F / kept"
    bench.figure(label, _listed(scores, ".1f"), "hash-F >= 73; BLEUs >= none + 6")


def speed(bench: Bench) -> None:
    """Each side has its model loaded, decodes greedily in batches sorted by length, and uses every core."""
    model = MODELS["en", "fr"]
    posts = select(_pairs(bench, "dev"), tagged=True, sample=SPEED_POSTS)["source"].to_list()
    glossary = learn_glossary(_pairs(bench, "train").rows(), "en", "fr")
    engine = CTranslate2Engine("en", "fr", model)
    translator = Translator("en", "fr", model=engine, glossary=glossary)
    translator.translate("Warm up the #engine.")
    ours = bench.call(f"promote, {len(posts)} posts", lambda: translator.translate_many(posts)).seconds
    bare = bench.call("the bare engine", lambda: _bare(engine, posts)).seconds
    bench.figure("speed against the bare engine", bare / ours, ">= 0.8")
    bench.latency("one post", translator.translate, posts[:20])
    references = _pairs(bench, "train").rename({"source": "text"})
    bench.call(
        f"restore the tags of {references.height:,} translations",
        lambda: translator.translate_posts(references, translation_column="target"),
    )
    arguments = ("Drink more #water today", "--from", "en", "--to", "fr", "--model", model)
    bench.command("translate one post, from start to exit", "translate", *arguments)
    generate = _Generate(model)
    peer = bench.call("peer: transformers' generate", lambda: _bare(generate, posts)).seconds
    bench.figure("speed against generate", peer / ours, ">= 2")


class _Generate:
    def __init__(self, model: str) -> None:
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(model)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(model)

    def translate(self, sentences: Sequence[str]) -> list[Hypothesis]:
        ordered, size, found = sorted(sentences, key=len), BATCH_SIZES["cpu"], []
        for start in range(0, len(ordered), size):
            prompts = [
                f"translate English to French: {sentence}" for sentence in ordered[start : start + size]
            ]
            batch = self.tokenizer(prompts, padding=True, return_tensors="pt")
            generated = self.model.generate(**batch, max_new_tokens=3 * batch["input_ids"].shape[1])
            found += self.tokenizer.batch_decode(generated, skip_special_tokens=True)
        answers = dict(zip(ordered, found, strict=True))
        return [Hypothesis(answers[sentence]) for sentence in sentences]


def _bare(engine: Engine, posts: list[str]) -> list[str]:
    """Each post's sentences straight through the model."""
    sentences = [regex.split(r"(?<=[.!?])\s+(?=\p{Lu})", post) for post in posts]
    answers = iter(engine.translate([sentence for post in sentences for sentence in post]))
    return [" ".join(next(answers).text for _ in post) for post in sentences]


def _pairs(bench: Bench, part: str) -> pl.DataFrame:
    return pl.read_ndjson(bench.data / "bilingual" / f"pairs.{part}.jsonl.gz").select("source", "target")


def _feeds(bench: Bench) -> pl.DataFrame:
    """Each feed's aligned pairs, from old to new."""
    feeds = []
    for file in sorted((bench.data / "bilingual").glob("*.alignment.csv")):
        name, pairs = file.name.partition(".")[0], pl.read_csv(file, infer_schema=False)
        for side, lang in (("source", "en"), ("target", "fr")):
            posts = pl.read_ndjson(file.with_name(f"{name}.{lang}.jsonl.gz"))
            posts = posts.select(**{f"{side}_id": "id", side: "text", f"{side}_time": "created_at"})
            pairs = pairs.join(posts, on=f"{side}_id")
        feeds.append(pairs.sort("source_time", "source_id").select("source", "target", file=pl.lit(name)))
    return pl.concat(feeds)


def _turned(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.rename({"source": "target", "target": "source"})


def _listed(values: Sequence[float], spelling: str) -> str:
    return " / ".join(format(value, spelling) for value in values)
