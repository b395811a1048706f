"""What speaks for or against a link in a post. Each signal is a share or a ratio, so that its weight
holds for a knowledge base of any size.
"""

from functools import cache

import numpy as np
import polars as pl

from tagsense.kb.phrases import Spots, word_hashes
from tagsense.kb.store import KnowledgeBase, Source
from tagsense.linking.spots import across, cuts_a_tag, flags_after, rest
from tagsense.linking.words import BREAK, CAPITAL, HASHTAG, MENTION, OPENS, PAUSE, SHOUTED, TAG, Words
from tagsense.text.frequencies import word_list

Signals = dict[str, np.ndarray]

RARE_ZIPF = 3  # once in a million words: every language's list goes down to here
FUNCTION_WORD = 3.4  # above RARE_ZIPF
LONG_BYTES = 10  # in UTF-8, so that two Chinese characters are not short
FAMOUS = 0.01  # the share of all pages that link to a page which everyone knows


def spot_signals(kb: KnowledgeBase, words: Words, spots: Spots, lang: str) -> Signals:
    """The signals that all senses of a spot share."""
    first, following = words.flags.take(spots.first), flags_after(words, spots)
    later = across(np.bitwise_or, words.flags, rest(spots)) * (spots.length > 1)
    everyday = everyday_frequencies(words, lang).take(words.word)
    letters = words.vocabulary.str.replace_all(r"\d+", "").str.len_bytes().cast(pl.Float32).to_numpy()
    length = across(np.add, letters.take(words.word), spots)
    telling = _capitals_tell(words).take(words.post.take(spots.first))
    opening_capital = (first & (OPENS | SHOUTED)) == OPENS
    capital = _has(first | later, CAPITAL)
    chosen_capital = (_has(first, CAPITAL) & ~opening_capital | _has(later, CAPITAL)) & ~_has(first, TAG)
    name_goes_on = (following & (CAPITAL | PAUSE | BREAK | TAG)) == CAPITAL
    name_before = (words.flags.take(spots.first - 1) & (CAPITAL | OPENS | TAG)) == CAPITAL
    function_word = (everyday > FUNCTION_WORD) & ((words.flags & (CAPITAL | OPENS)) != CAPITAL)
    loose_end = function_word.take(spots.first) | function_word.take(spots.first + spots.length - 1)
    cut = cuts_a_tag(first, following)
    length *= np.float32(1) + (_has(first, HASHTAG) & ~cut)  # "#nba" was chosen as a topic, however short
    return {
        "link_probability": np.log(kb.anchors.link_probability.take(spots.anchor)),
        "length": np.log(np.clip(length, 1, LONG_BYTES) / LONG_BYTES),
        "everyday": across(np.minimum, everyday, spots),
        "lower_case": ~capital,
        "capital": chosen_capital * telling,
        "part_of_name": (capital & (name_goes_on | name_before & ~_has(first, PAUSE | BREAK))) * telling,
        "part_of_tag": cut,
        "part_of_mention": cut & _has(first, MENTION),
        "spans_punctuation": _has(later, PAUSE),
        "loose_end": loose_end & (spots.length > 1),
        "common_noun": _share(
            kb.anchors.lower_case.take(spots.anchor), kb.anchors.occurrences.take(spots.anchor)
        ),
    }


def sense_signals(kb: KnowledgeBase, of_spots: Signals, spot: np.ndarray, sense: np.ndarray) -> Signals:
    """The signals of each candidate: a row of the spots, with a row of `kb.senses`."""
    entity, source = kb.senses.entity.take(sense), kb.senses.source.take(sense)
    in_links = kb.in_links.indptr.take(entity + 1) - kb.in_links.indptr.take(entity)
    prominence = np.log(np.minimum(1, (in_links + 1).astype(np.float32) / (FAMOUS * kb.pages)))
    obscurity = np.minimum(1, prominence / np.float32(np.log(FAMOUS)))
    is_name = kb.senses.capitals.take(sense)
    everyday_name = is_name * of_spots["everyday"].take(spot)
    return {
        "commonness": np.log(kb.senses.commonness.take(sense)),
        "prominence": prominence,
        "own_title": (source & np.uint8(Source.TITLE | Source.QUALIFIED)) == np.uint8(Source.TITLE),
        "namesake": _has(source, Source.QUALIFIED)
        / np.log2(1 + kb.senses.links.take(sense), dtype=np.float32),
        "everyday_name": everyday_name,
        "everyday_name_in_lower_case": everyday_name * obscurity * of_spots["lower_case"].take(spot),
        "capital_on_no_name": (1 - is_name) * of_spots["capital"].take(spot),
    }


def everyday_frequencies(words: Words, lang: str) -> np.ndarray:
    """For each word of the vocabulary, how many powers of ten it is commoner than a rare word."""
    hashes, frequencies = _everyday_table(lang)
    row = np.searchsorted(hashes, words.vocabulary_hashes).clip(max=len(hashes) - 1)
    return frequencies[row] * (hashes[row] == words.vocabulary_hashes)


@cache
def _everyday_table(lang: str) -> tuple[np.ndarray, np.ndarray]:
    listed = word_list(lang, small=True).select("word", pl.col("zipf") - RARE_ZIPF)
    # The lists drop the apostrophe of "l'" and "'s", which tokens keep.
    short = listed.filter(pl.col("word").str.len_chars() <= 2)
    marked = [short.with_columns(word=pl.format(form, "word")) for form in ("{}'", "'{}")]
    unlisted = pl.DataFrame([("", 0)], listed.schema, orient="row")
    listed = pl.concat([listed, *marked, unlisted])
    hashes, commonest = np.unique(word_hashes(listed["word"]), return_index=True)
    return hashes, listed["zipf"].to_numpy()[commonest].clip(min=0)


def _capitals_tell(words: Words) -> np.ndarray:
    """For each post, from 1 if it is sparing with capitals to near 0 if it has them throughout."""
    free = words.flags & (CAPITAL | OPENS | TAG)
    capitals = np.diff(np.searchsorted(np.flatnonzero(free == CAPITAL), words.offsets))
    small = np.diff(np.searchsorted(np.flatnonzero(free == 0), words.offsets))
    return 1 - _share(capitals, capitals + small + 1)


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part.astype(np.float32) / (whole + 1).astype(np.float32)


def _has(flags: np.ndarray, flag: int) -> np.ndarray:
    return (flags & np.uint8(flag)) != 0
