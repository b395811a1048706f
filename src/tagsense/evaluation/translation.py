"""The metrics of Gotti, Langlais and Farzindar 2014 (section 5.2), and their way of splitting a corpus."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from tagsense.base.errors import TagsenseError, require
from tagsense.base.progress import track
from tagsense.bilingual.glossary.entries import Glossary
from tagsense.bilingual.translation.engine import Engine, Hypothesis, ask
from tagsense.bilingual.translation.placeholders import GUARDED
from tagsense.bilingual.translation.strategies import STRATEGIES
from tagsense.bilingual.translation.translator import Translator
from tagsense.text.hashtags import fold, key
from tagsense.text.tokens import Kind, Token, find_hashtags, split

Tokenized = list[list[str]]
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'"})


@dataclass(frozen=True)
class Scores:
    """Percentages over a whole corpus."""

    wer: float
    bleu: float
    bleu_nohash: float
    hash_p: float
    hash_r: float
    hash_f: float


class Remembering:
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
    strategies: Sequence[str] = STRATEGIES,
) -> pl.DataFrame:
    """Tables 8 to 11: a row for each strategy, on pairs with the columns `source` and `target`."""
    engine, sources, rows = Remembering(engine), pairs["source"].to_list(), []
    for strategy in track(strategies, "Translating", len(strategies)):
        terms = glossary if strategy == "promote" else None
        translator = Translator(*languages, model=engine, glossary=terms, strategy=strategy)
        translations = [each.translation for each in translator.translate_many(sources)]
        scores = asdict(score(translations, pairs["target"]))
        rows.append({"strategy": strategy, **scores, "kept": kept_share(sources, translations)})
    return pl.DataFrame(rows)


def paper_split(pairs: pl.DataFrame, last: int = 200) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The pairs to learn from and, to test on, the last of each `file`. Rows must run from old to new."""
    newest = pl.int_range(pl.len()).over("file") >= pl.len().over("file").cast(pl.Int64) - last
    train, test = pairs.filter(~newest), pairs.filter(newest)
    if train.is_empty():
        raise TagsenseError(
            f"no file has more than {last:,} pairs, so none is left to learn from: lower --last"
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
            hashtags = sum(count for token, count in tokens.items() if _is_tag(token))
            rows.append((f"{name}.{lang}", pairs.height, tokens.total(), len(tokens), hashtags))
    return pl.DataFrame(rows, ["corpus", "posts", "tokens", "types", "hashtags"], orient="row")


def paper_tokens(text: str) -> list[str]:
    """Lower case, a hashtag as one token, every URL as `<url>`, and `l'` apart from its word."""
    return [_paper_token(token) for token in split(text.translate(_TYPOGRAPHY))]


def _paper_token(token: Token) -> str:
    if token.kind is Kind.URL:
        return "<url>"
    return f"#{key(token.text)}" if token.kind is Kind.HASHTAG else fold(token.text)


def score(translations: Iterable[str], references: Iterable[str]) -> Scores:
    candidates, wanted = list(map(paper_tokens, translations)), list(map(paper_tokens, references))
    if len(candidates) != len(wanted) or not any(wanted):
        raise TagsenseError(
            f"there are {len(candidates):,} translations to score and {sum(map(bool, wanted)):,} references"
        )
    return Scores(
        wer(candidates, wanted),
        bleu(candidates, wanted),
        bleu_nohash(candidates, wanted),
        *hash_prf(candidates, wanted),
    )


def wer(candidates: Tokenized, references: Tokenized) -> float:
    return 100 * require("jiwer", "translate").wer(_lines(references), _lines(candidates))


def bleu(candidates: Tokenized, references: Tokenized) -> float:
    metric = require("sacrebleu", "translate").BLEU(tokenize="none", force=True)
    return metric.corpus_score(_lines(candidates), [_lines(references)]).score


def bleu_nohash(candidates: Tokenized, references: Tokenized) -> float:
    def dehashed(posts: Tokenized) -> Tokenized:
        return [[token[1:] if _is_tag(token) else token for token in post] for post in posts]

    return bleu(dehashed(candidates), dehashed(references))


def hash_prf(candidates: Tokenized, references: Tokenized) -> tuple[float, float, float]:
    """hash-P, hash-R and hash-F. A tag is right if its own post's reference has it, as often."""
    produced, wanted = (
        [Counter(filter(_is_tag, post)) for post in side] for side in (candidates, references)
    )
    right = 100 * sum((a & b).total() for a, b in zip(produced, wanted, strict=True))
    made, needed = (sum(tags.total() for tags in side) for side in (produced, wanted))
    return right / max(made, 1), right / max(needed, 1), 2 * right / max(made + needed, 1)


def kept_share(sources: Sequence[str], translations: Sequence[str]) -> float:
    """The percentage of posts whose URLs, mentions, addresses and emoji are exactly their source's."""

    def fixed(text: str) -> Counter[str]:
        return Counter(t.text for t in split(text) if t.kind in GUARDED and t.kind is not Kind.HASHTAG)

    return 100 * sum(fixed(a) == fixed(b) for a, b in zip(sources, translations, strict=True)) / len(sources)


def _is_tag(token: str) -> bool:
    return token[0] == "#" and len(token) > 1 and token[-1] != "\u20e3"  # a keycap is an emoji


def _lines(posts: Tokenized) -> list[str]:
    return [" ".join(post) for post in posts]
