"""The language of a tag that comes alone.

Naive Bayes on letters and their 4-grams proposes one. In plain a to z it must also split the tag better than
English does, since most such tags are English, and names look foreign.
"""

from functools import cache
from importlib.metadata import version

import numpy as np
import polars as pl

from tagsense.base.arrays import offsets_of, ranges
from tagsense.base.cache import Arrays, cached_arrays
from tagsense.text.frequencies import word_list
from tagsense.text.languages import WORD_LISTS
from tagsense.text.segmentation.crf import UNIT, lexicon_for
from tagsense.text.segmentation.letters import CAMEL, Letters
from tagsense.text.segmentation.viterbi import Paths, search

LANGUAGES = ["en", *sorted(WORD_LISTS - {"en"})]
# A tag in plain a to z is taken for one of these only, so that few lexicons are ever built.
PLAIN_LATIN = ("en", "es", "pt", "fr", "de", "it", "nl", "id", "tr")

# These win over a neighbour with the same alphabet, unless a letter says otherwise.
WIDELY_WRITTEN = (*PLAIN_LATIN, "ru", "ar", "zh", "ja")

# In nats. Chosen on the labelled English and Russian tags, and on Spanish, French and Portuguese ones.
WIDELY_WRITTEN_PRIOR = 8
GOOD_ENGLISH = -1.2  # a split that scores more than this a letter is not questioned
MIN_LEAD = 3  # of naive Bayes over English
LEAD_WEIGHT, MIN_GAIN = 0.2, 3  # the split's gain in score, plus this share of the lead

# Evidence is in quarters of a nat above what an unseen letter or 4-gram gets.
_EVIDENCE_UNIT = 4
_GRAM_BITS = 18
_SAMPLED_WORDS = 60_000
_COMMONEST_WORDS = 10_000
_FLATTENING = 0.7  # of word frequencies: tags have fewer function words than sentences do
_LETTER_WEIGHT = 2
_PRIORS = WIDELY_WRITTEN_PRIOR * np.isin(LANGUAGES, WIDELY_WRITTEN)
_NEVER_PLAIN = ~np.isin(LANGUAGES, PLAIN_LATIN)


def prefer_other_languages(tags: Letters, paths: Paths, margin: int) -> None:
    """Replace the English `paths` of the tags that are in another language."""
    sizes, english = np.diff(tags.offsets), paths.scores[:, 0] / UNIT
    split_by_case = (tags.count_marked(tags.gaps & CAMEL) > 0) & (tags.count_marked(tags.letters > 127) == 0)
    rows = np.flatnonzero((english < GOOD_ENGLISH * sizes) & (sizes > 0) & ~split_by_case)
    if not len(rows):
        return
    evidence, plain = _language_evidence(tags, rows)
    evidence += _PRIORS
    lead = evidence.max(axis=1) - evidence[:, 0]
    proposed = evidence.argmax(axis=1) * (lead > MIN_LEAD)
    for language in np.unique(proposed[proposed > 0]):
        chosen = np.flatnonzero(proposed == language)
        tag, places = ranges(tags.offsets[rows[chosen]], sizes[rows[chosen]])
        some = Letters(
            tags.letters[places], tags.gaps[places], tags.origins[places], offsets_of(sizes[rows[chosen]])
        )
        found = search(some, lexicon_for(LANGUAGES[language]), len(paths.starts), margin)
        gain = found.scores[:, 0] / UNIT - english[rows[chosen]]
        better = ~plain[chosen] | (gain + LEAD_WEIGHT * lead[chosen] > MIN_GAIN)
        paths.scores[rows[chosen[better]]] = found.scores[better]
        paths.starts[:, places[better[tag]]] = found.starts[:, better[tag]]


def _language_evidence(tags: Letters, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For these tags, the log likelihood of each of LANGUAGES plus a constant; and which are in a to z."""
    sizes = np.diff(tags.offsets)[rows]
    tag, places = ranges(tags.offsets[rows], sizes)
    letters, tables = tags.letters[places], _tables()
    evidence = tables["grams"][_gram_hashes(letters)]
    evidence[places - tags.offsets[rows][tag] < 3] = 0
    other = np.flatnonzero(letters > 127)
    known = tables["letters"][tables["letter_rows"][letters[other]]]
    evidence[other] = (evidence[other] + _LETTER_WEIGHT * known) * (known > 0)
    totals = np.add.reduceat(evidence, offsets_of(sizes)[:-1], dtype=np.int32) / _EVIDENCE_UNIT
    plain = np.bincount(tag[other], known.any(axis=1), len(rows)) == 0
    totals[plain[:, None] & _NEVER_PLAIN] = 0
    return totals, plain


def _gram_hashes(letters: np.ndarray) -> np.ndarray:
    """A hash of the 4-gram that ends at each letter."""
    hashes = np.zeros(len(letters), np.uint32)
    for back in range(4):
        hashes = (hashes + np.roll(letters, back).view(np.uint32)) * np.uint32(0x9E3779B1)
        hashes ^= hashes >> 15
    return hashes >> 32 - _GRAM_BITS


@cache
def _tables() -> Arrays:
    name = f"segmenter-languages-{version('wordfreq')}"
    return cached_arrays(name, _count)


def _count() -> Arrays:
    texts = [_running_text(lang) for lang in LANGUAGES]
    alphabet = np.unique(np.concatenate([np.unique(text) for text in texts]))
    letter_rows = np.zeros(0x110000, np.uint16)
    letter_rows[alphabet] = np.arange(1, len(alphabet) + 1)
    letters = [_evidence(letter_rows[text], len(alphabet) + 1, unseen=2e-5) for text in texts]
    grams = [_evidence(_gram_hashes(text), 1 << _GRAM_BITS, unseen=2e-6) for text in texts]
    return {
        "letter_rows": letter_rows,
        "letters": np.stack(letters, axis=1),
        "grams": np.stack(grams, axis=1),
    }


def _running_text(lang: str) -> np.ndarray:
    """Random words run together as in a tag, half of them without their accents."""
    words = word_list(lang, small=True).head(_COMMONEST_WORDS).filter(pl.col("word").str.contains(r"^\p{L}"))
    spelled, weights = Letters.of(words["word"]), 10 ** (_FLATTENING * words["zipf"].to_numpy().astype(float))
    drawn = np.random.default_rng(0).choice(len(words), _SAMPLED_WORDS, p=weights / weights.sum())
    word, places = ranges(spelled.offsets[drawn], np.diff(spelled.offsets)[drawn])
    letters = spelled.letters[places]
    return letters[(word < _SAMPLED_WORDS // 2) | (letters < 0x300) | (letters > 0x36F)]


def _evidence(items: np.ndarray, size: int, unseen: float) -> np.ndarray:
    shares = np.bincount(items, minlength=size) / len(items)
    return np.rint(_EVIDENCE_UNIT * np.log(np.maximum(shares / unseen, 1))).astype(np.uint8)
