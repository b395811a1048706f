"""The language of each post, by naive Bayes over wordfreq's commonest words."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

import numpy as np
import polars as pl

from tagsense.base.cache import cached_arrays
from tagsense.base.compiled import kernel
from tagsense.base.hashing import hash_strings
from tagsense.base.hashtable import MISSING, HashTable
from tagsense.text.frequencies import word_list
from tagsense.text.languages import WORD_LISTS, word_list_code
from tagsense.text.tokens import Kind, Tokens

# Set by hand. Evidence is in tenths of a Zipf unit: a lead of 10 means ten times as likely.
_RAREST = 3.5  # words under this Zipf frequency say nothing
_MARGIN = 20.0  # the lead over the runner-up below which a post gets no language
_ENGLISH = 15  # a head start, since English words turn up in every language's posts
_CAPITAL_WEIGHT = 0.4  # capitalised words are often names, which belong to no language
_CODES = sorted(WORD_LISTS)


def detect_languages(tokens: Tokens, among: Sequence[str] | None = None) -> pl.Series:
    """Each post's language code, or null where its words do not settle it.

    Hashtags, mentions and links are not read. Given `among`, the post is taken to be in one of
    those languages, and slight evidence is enough.
    """
    names = {code: code for code in _CODES}
    prior = np.where(np.equal(_CODES, "en"), _ENGLISH, 0.0)
    if among is not None:
        names = {word_list_code(lang) or lang: lang for lang in among}
        prior = np.where(np.isin(_CODES, list(names)), 0.0, -np.inf)
    rows, weights = _look_up(tokens)
    best = np.empty(len(tokens.offsets) - 1, np.int64)
    _choose(
        np.array(tokens.offsets),
        np.array(tokens.form),
        weights,
        np.asarray(_profiles()["evidence"]).take(rows, axis=0),
        prior.astype(np.float32),
        _MARGIN if among is None else _MARGIN / 10,
        best,
    )
    return pl.Series("lang", [*map(names.get, _CODES), None], pl.String).gather(best)


def _look_up(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """Each form's row of evidence, and its weight. An unlisted word goes by its first letter outside a-z."""
    forms = np.flatnonzero(tokens.form_kinds == Kind.WORD)
    words = tokens.form_keys.gather(forms).str.replace_all("’", "'", literal=True).str.strip_chars("'")
    found = _find(words)
    unlisted = np.flatnonzero((found == MISSING) & (words.str.len_bytes() > words.str.len_chars()).to_numpy())
    found[unlisted] = _find(pl.select(_letter(pl.lit(words.gather(unlisted)))).to_series())
    capital = tokens.forms.gather(forms).str.contains(r"^\p{Lu}").to_numpy()
    rows, weights = np.zeros(len(tokens.forms), np.int32), np.zeros(len(tokens.forms), np.float32)
    rows[forms], weights[forms] = found, (found != MISSING) * np.where(capital, _CAPITAL_WEIGHT, 1.0)
    return rows, weights


def _find(words: pl.Series) -> np.ndarray:
    return HashTable(_profiles()["keys"], _profiles()["values"]).get(hash_strings(words))


@kernel
def _choose(
    offsets: np.ndarray,
    form: np.ndarray,
    weights: np.ndarray,
    evidence: np.ndarray,
    prior: np.ndarray,
    margin: float,
    best: np.ndarray,
) -> None:
    count = len(prior)
    score = np.empty(count, np.float32)
    for post in range(len(best)):
        for lang in range(count):
            score[lang] = prior[lang]
        for token in range(offsets[post], offsets[post + 1]):
            row = form[token]
            weight = weights[row]
            if weight > 0:
                for lang in range(count):
                    score[lang] += weight * np.float32(evidence[row, lang])
        winner, top, second = count, np.float32(0), np.float32(0)
        for lang in range(count):
            if score[lang] > top:
                winner, top, second = lang, score[lang], top
            elif score[lang] > second:
                second = score[lang]
        best[post] = winner if top - second >= margin else count


@cache
def _profiles() -> dict[str, np.ndarray]:
    return cached_arrays(f"languages-wordfreq-{version('wordfreq')}", _build_profiles)


def _build_profiles() -> dict[str, np.ndarray]:
    table = pl.concat(_profile(lang).with_columns(lang=number) for number, lang in enumerate(_CODES))
    hashes, rows = np.unique(hash_strings(table["word"]), return_inverse=True)
    evidence = np.zeros((len(hashes), len(_CODES)), np.uint8)
    evidence[rows, table["lang"].to_numpy()] = table["evidence"].to_numpy()
    return HashTable.of_hashes(hashes)._asdict() | {"evidence": evidence}


def _profile(lang: str) -> pl.DataFrame:
    """One language's evidence for its words and, after a ^, for its letters beyond a to z."""
    word, zipf = pl.col("word"), pl.col("zipf")
    words = word_list(lang, small=True).filter(zipf > _RAREST, word.str.contains(r"\p{L}"))
    letters = words.group_by(word=_letter(word)).agg(zipf=(10**zipf).sum().log10()).drop_nulls()
    evidence = (10 * (zipf - _RAREST)).round().cast(pl.UInt8)
    return pl.concat([words, letters], how="vertical_relaxed").select(word, evidence=evidence)


def _letter(word: pl.Expr) -> pl.Expr:
    return "^" + word.str.extract(r"([\p{L}&&[^a-z]])")
