"""The metrics of Gotti, Langlais and Farzindar 2014 (section 5.2)."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tagsense.base.errors import TagsenseError, require
from tagsense.text.normalize import fold, key
from tagsense.text.tokens import Kind, Token, split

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
        return [[token[1:] if is_tag(token) else token for token in post] for post in posts]

    return bleu(dehashed(candidates), dehashed(references))


def hash_prf(candidates: Tokenized, references: Tokenized) -> tuple[float, float, float]:
    """hash-P, hash-R and hash-F. A tag is right if its own post's reference has it, as often."""
    produced, wanted = ([Counter(filter(is_tag, post)) for post in side] for side in (candidates, references))
    right = 100 * sum((a & b).total() for a, b in zip(produced, wanted, strict=True))
    made, needed = (sum(tags.total() for tags in side) for side in (produced, wanted))
    return right / max(made, 1), right / max(needed, 1), 2 * right / max(made + needed, 1)


def is_tag(token: str) -> bool:
    return token[0] == "#" and len(token) > 1 and token[-1] != "\u20e3"  # a keycap is an emoji


def _lines(posts: Tokenized) -> list[str]:
    return [" ".join(post) for post in posts]
