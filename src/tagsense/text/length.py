"""A post's length, as each site counts it."""

from unicodedata import normalize

import polars as pl
import regex

from tagsense.text.tokens import Kind, Token, split

LIMITS = {"x": 280, "mastodon": 500, "bluesky": 300}
URL_LENGTH = 23  # on X and Mastodon, whatever the link

_HEAVY = regex.compile(r"[^\u0000-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")
_GRAPHEME = regex.compile(r"\X")


def weight(text: str) -> int:
    """X's weighted length of plain text: wide characters, such as Chinese, count twice."""
    return len(text) + len(_HEAVY.findall(text))


def lengths(text: str) -> dict[str, int]:
    text = normalize("NFC", text)
    tokens = split(text)
    graphemes = _graphemes(text)
    return {
        "x": weight(text) - sum(map(_saved_on_x, tokens)),
        "mastodon": graphemes - sum(map(_saved_on_mastodon, tokens)),
        "bluesky": graphemes,
    }


def over_limit(text: str) -> tuple[str, ...]:
    """The sites for which the post is too long."""
    return tuple(site for site, length in lengths(text).items() if length > LIMITS[site])


def may_be_over(texts: pl.Series) -> pl.Series:
    """A quick prefilter: true for every post that is over a limit, and for some that are not."""
    heavy = texts.str.count_matches(_HEAVY.pattern)
    return texts.str.len_chars() + heavy + _link_allowance(texts) > min(LIMITS.values())


def _link_allowance(texts: pl.Series) -> pl.Series:
    dotted = texts.str.extract_all(r"[\w/:-]+(?:\.[\w/-]+)+")
    return dotted.list.eval((URL_LENGTH - pl.element().str.len_chars().cast(pl.Int64)).clip(0)).list.sum()


def _graphemes(text: str) -> int:
    return len(_GRAPHEME.findall(text))


def _saved_on_x(token: Token) -> int:
    if token.kind is Kind.URL:
        return weight(token.text) - URL_LENGTH
    return weight(token.text) - 2 * _graphemes(token.text) if token.kind is Kind.EMOJI else 0


def _saved_on_mastodon(token: Token) -> int:
    """Mastodon links only what has a scheme, and a mention's domain is free."""
    if token.kind is Kind.URL and "://" in token.text:
        return _graphemes(token.text) - URL_LENGTH
    if token.kind is Kind.MENTION and "@" in token.text[1:]:
        return _graphemes(token.text[token.text.index("@", 1) :])
    return 0
