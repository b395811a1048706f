"""The protocol of Gotti, Langlais and Farzindar 2014 (section 5): their split and their systems."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import track
from tagsense.bilingual.glossary.lookup import Glossary
from tagsense.bilingual.translation.engine import Engine, Hypothesis, ask
from tagsense.bilingual.translation.placeholders import GUARDED
from tagsense.bilingual.translation.scores import is_tag, paper_tokens, score
from tagsense.bilingual.translation.strategies import STRATEGIES, Strategy
from tagsense.bilingual.translation.translator import Translator
from tagsense.text.tokens import Kind, find_hashtags, split


class CachingEngine:
    """An engine that translates no sentence twice: the strategies have most sentences in common."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.answers: dict[str, Hypothesis] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self.engine, name)

    def translate(self, sentences: Sequence[str]) -> list[Hypothesis]:
        new = [sentence for sentence in sentences if sentence not in self.answers]
        self.answers.update(zip(new, ask(self.engine, new), strict=True))
        return [self.answers[sentence] for sentence in sentences]


def evaluate(
    pairs: pl.DataFrame,
    languages: tuple[str, str],
    engine: Engine,
    glossary: Glossary | None = None,
    strategies: Sequence[Strategy] = STRATEGIES,
) -> pl.DataFrame:
    """Tables 8 to 11: a row for each strategy, on pairs with the columns `source` and `target`."""
    engine, sources, rows = CachingEngine(engine), pairs["source"].to_list(), []
    for strategy in track(strategies, "Translating", len(strategies)):
        terms = glossary if strategy == "promote" else None
        translator = Translator(*languages, model=engine, glossary=terms, strategy=strategy)
        translations = [each.translation for each in translator.translate_many(sources)]
        scores = asdict(score(translations, pairs["target"]))
        rows.append({"strategy": strategy, **scores, "kept": kept_share(sources, translations, terms)})
    return pl.DataFrame(rows)


def paper_split(pairs: pl.DataFrame, last: int = 200) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The pairs to learn from and, to test on, the last of each `file`. Rows must run from old to new."""
    newest = pl.int_range(pl.len()).over("file") >= pl.len().over("file").cast(pl.Int64) - last
    train, test = pairs.filter(~newest), pairs.filter(newest)
    if train.is_empty():
        raise TagsenseError(
            f"no file has more than {last:,} pairs, so none is left to learn from: lower `last=`"
        )
    return train, test


def select(pairs: pl.DataFrame, *, tagged: bool = False, sample: int | None = None) -> pl.DataFrame:
    """The pairs whose source has a hashtag, and a sample that is spread evenly over the rows."""
    if tagged:
        pairs = pairs.filter(
            pl.Series([bool(find_hashtags(text)) for text in pairs["source"]], dtype=pl.Boolean)
        )
    if pairs.is_empty():
        raise TagsenseError("there is no pair to test on")
    size = min(sample or pairs.height, pairs.height)
    return pairs[[row * pairs.height // size for row in range(size)]]


def corpus_statistics(parts: Mapping[str, pl.DataFrame], languages: tuple[str, str]) -> pl.DataFrame:
    """Table 7."""
    rows = []
    for name, pairs in parts.items():
        for side, lang in zip(("source", "target"), languages, strict=True):
            tokens = Counter(token for text in pairs[side] for token in paper_tokens(text))
            hashtags = sum(count for token, count in tokens.items() if is_tag(token))
            rows.append((f"{name}.{lang}", pairs.height, tokens.total(), len(tokens), hashtags))
    return pl.DataFrame(rows, ["corpus", "posts", "tokens", "types", "hashtags"], orient="row")


def kept_share(
    sources: Sequence[str], translations: Sequence[str], glossary: Glossary | None = None
) -> float:
    """The percentage of posts whose URLs, mentions, addresses and emoji are their source's, or its twins."""

    def fixed(text: str) -> Counter[str]:
        return Counter(t.text for t in split(text) if t.kind in GUARDED and t.kind is not Kind.HASHTAG)

    def is_whole(source: str, translation: str) -> bool:
        before, after = fixed(source), fixed(translation)
        twins = Counter(glossary and glossary.get(text) for text in (before - after).elements())
        return twins == after - before

    return 100 * sum(map(is_whole, sources, translations)) / len(sources)
