"""Posts as bags of stems, and which stems translate which, learned from the pairs themselves."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from tagsense.base.counts import incidence, with_values
from tagsense.bilingual.wording import plain_all, split_by_case
from tagsense.text.tokens import Kind, Tokens, tokenize

STEM = 5  # letters; words that share so many are taken for cognates, or forms of one word
# Guesses at when two stems go together.
_MIN_PAIRS = 3
_MIN_DICE = 0.15
MOST_PAIRS = 20_000  # more teach little, and the work grows with the square of a post's length
_LONGEST_POST = 150  # stems


def stems(words: pl.Series) -> pl.Series:
    return plain_all(words).str.strip_chars("'’").str.head(STEM)


@dataclass(frozen=True)
class Bags:
    """Which stems each post has, for two lists of posts over one `vocabulary`."""

    source: sparse.csr_array
    target: sparse.csr_array
    source_letters: np.ndarray
    target_letters: np.ndarray
    vocabulary: pl.Series

    @classmethod
    def of(cls, source: pl.Series, target: pl.Series) -> "Bags":
        tokens = tokenize(pl.concat([source.rename(""), target.rename("")]))
        found = _form_stems(tokens)
        vocabulary = found["stem"].unique().sort()
        columns = vocabulary.search_sorted(found["stem"]).to_numpy()
        form_stem = incidence(found["form"].to_numpy(), columns, (len(tokens.forms), len(vocabulary)))
        post_form = sparse.csr_array(
            (np.ones(len(tokens.form), np.float32), tokens.form, tokens.offsets),
            (len(source) + len(target), len(tokens.forms)),
        )
        bags = present(post_form @ form_stem)
        letters = post_form @ (tokens.forms.str.len_chars().to_numpy() * (tokens.form_kinds != Kind.URL))
        cut = len(source)
        return cls(bags[:cut], bags[cut:], letters[:cut], letters[cut:], vocabulary)


def present(matrix: sparse.csr_array) -> sparse.csr_array:
    """Ones in place of the stored values."""
    return with_values(matrix, np.ones(matrix.nnz, np.float32))


def learn_lexicon(source: sparse.csr_array, target: sparse.csr_array) -> sparse.csr_array:
    """Ones where a source stem (row) goes with a target stem (column), from bags of paired posts.

    A stem always goes with itself, which covers names, numbers, links and cognates.
    """
    short = np.flatnonzero(np.maximum(np.diff(source.indptr), np.diff(target.indptr)) <= _LONGEST_POST)
    sample = short[:: len(short) // MOST_PAIRS + 1]
    source, target = source[sample], target[sample]
    together = (source.T @ target).tocoo()
    rows, columns = together.coords
    dice = 2 * together.data / (source.sum(axis=0)[rows] + target.sum(axis=0)[columns])
    kept = (together.data >= _MIN_PAIRS) & (dice >= _MIN_DICE)
    rows, columns, dice = rows[kept], columns[kept], dice[kept]
    # Words that merely co-occur each have a much better partner.
    best = np.zeros((2, source.shape[1]))
    np.maximum.at(best[0], rows, dice)
    np.maximum.at(best[1], columns, dice)
    kept = dice >= 0.9 * np.minimum(best[0, rows], best[1, columns])
    return present(incidence(rows[kept], columns[kept], together.shape) + sparse.eye_array(source.shape[1]))


def _form_stems(tokens: Tokens) -> pl.DataFrame:
    """A word gives its stem, a number its digits, a link itself and its host, a tag itself and its words."""
    forms = pl.DataFrame({"text": tokens.forms, "kind": tokens.form_kinds}).with_row_index("form")
    text, kind = pl.col("text"), pl.col("kind")
    signed = kind.is_in([Kind.HASHTAG.value, Kind.MENTION.value])
    words = pl.concat(
        [
            forms.filter(kind == Kind.WORD.value),
            forms.filter(signed)
            .with_columns(split_by_case(text).str.extract_all(r"\p{L}{4,}|\b\p{Ll}{3}\b|\d+"))
            .explode("text"),
        ]
    ).drop_nulls()
    address = text.str.replace(r"^https?://(www\.)?", "")
    whole = pl.concat(
        [
            forms.filter(kind == Kind.NUMBER.value).with_columns(text.str.replace_all(r"\D", "")),
            forms.filter(kind == Kind.URL.value).with_columns(address.str.extract("^([^/]*)") + "/"),
            forms.filter(~kind.is_in([Kind.WORD.value, Kind.NUMBER.value])).with_columns(address),
        ]
    )
    return pl.concat(
        [words.select("form", stem=stems(words["text"])), whole.select("form", stem=plain_all(whole["text"]))]
    )
