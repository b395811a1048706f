"""The features of a candidate link in a post.

No feature names a word or a language, and in-links count as a share of all pages, so that the same weights
serve any Wikipedia. In a script without capitals every phrase is judged as a common noun is in English.
"""

from functools import cache

import numpy as np
import polars as pl

from tagsense.base.hashtable import HashTable
from tagsense.kb.phrases import Spots
from tagsense.kb.store import AnchorSource, KnowledgeBase, is_whole_title
from tagsense.linking.spots import across, cuts_a_tag, flags_after, rest, words_in_script
from tagsense.text.frequencies import word_list
from tagsense.text.words import (
    BREAK,
    CAPITAL,
    HASHTAG,
    MENTION,
    OPENS,
    PAUSE,
    SHOUTED,
    TAG,
    Words,
    word_hashes,
)

Features = dict[str, np.ndarray]

SENSE_INPUTS = ("everyday", "lower_case")

# Set by hand, like the factors in the features. The features' weights are fitted.
RARE_ZIPF = 3  # once in a million words: every language's list goes down to here
FUNCTION_WORD = 6.4 - RARE_ZIPF
LONG_BYTES = 10  # in UTF-8, so that two Chinese characters are not short
FAMOUS = 0.01  # the share of all pages that link to a page which everyone knows


def span_features(kb: KnowledgeBase, words: Words, spots: Spots) -> Features:
    """The features that need only a spot's place. Phrases learnt from posts are judged by these alone."""
    first = words.flags.take(spots.first)
    cut = cuts_a_tag(first, flags_after(words, spots))
    return {
        "link_probability": np.log(kb.anchors.link_probability.take(spots.anchor)),
        # The words of a hashtag are usually its subject; those of a handle seldom are.
        "part_of_tag": cut * np.where(_has(first, MENTION), np.float32(1), np.float32(0.3)),
        "spans_punctuation": _has(_later_flags(words, spots), PAUSE),
    }


def spot_features(kb: KnowledgeBase, words: Words, spots: Spots, lang: str) -> Features:
    """The features that all senses of a spot share."""
    first, later, following = (
        words.flags.take(spots.first),
        _later_flags(words, spots),
        flags_after(words, spots),
    )
    whole_hashtag = _has(first, HASHTAG) & ~cuts_a_tag(first, following)

    reliability = _capital_reliability(words).take(words.post.take(spots.first))
    capital = _has(first | later, CAPITAL)
    only_opens = ((first & (OPENS | SHOUTED)) == OPENS) & ~_has(later, CAPITAL)
    chosen_capital = capital & ~only_opens & ~_has(first, TAG)
    name_before = (words.flags.take(spots.first - 1) & (CAPITAL | OPENS | TAG)) == CAPITAL
    name_after = (following & (CAPITAL | PAUSE | BREAK | TAG)) == CAPITAL

    everyday = everyday_frequencies(words_in_script(kb, words), lang).take(words.word)
    function_word = (everyday > FUNCTION_WORD) & ((words.flags & (CAPITAL | OPENS)) != CAPITAL)
    letters = words.vocabulary.str.replace_all(r"\d+", "").str.len_bytes().cast(pl.Float32).to_numpy()
    length = across(np.add, letters.take(words.word), spots)
    length[whole_hashtag] *= 2  # "#flu" is no stray abbreviation

    usage = kb.anchors.lower_case.take(spots.anchor), kb.anchors.occurrences.take(spots.anchor)
    return span_features(kb, words, spots) | {
        "length": np.log(np.clip(length, 1, LONG_BYTES) / LONG_BYTES),
        "common_noun": _share(*usage),
        # The author set it off, with a capital that no rule demands or, less surely, as a hashtag.
        "marked": chosen_capital * reliability + whole_hashtag * np.float32(0.5),
        # "Texas" in "at the Texas Saloon".
        "part_of_name": (capital & (name_after | name_before & ~_has(first, PAUSE | BREAK))) * reliability,
        # "Vancouver is", which would be the island.
        "loose_end": (spots.length > 1)
        & (function_word.take(spots.first) | function_word.take(spots.first + spots.length - 1)),
        # SENSE_INPUTS count only together with a sense. A tag's capitals separate words, and mark no name.
        "everyday": across(np.minimum, everyday, spots),
        "lower_case": np.where(_has(first, TAG), np.float32(0.7), ~capital | only_opens & (spots.length > 1)),
    }


def sense_features(kb: KnowledgeBase, of_spots: Features, spot: np.ndarray, sense: np.ndarray) -> Features:
    """The features of each candidate: a row of the spots, with a row of `kb.senses`."""
    entity, source = kb.senses.entity.take(sense), kb.senses.source.take(sense)
    in_links = kb.in_links.indptr.take(entity + 1) - kb.in_links.indptr.take(entity)
    prominence = np.log(np.minimum(1, (in_links + 1).astype(np.float32) / (FAMOUS * kb.pages)))
    obscurity = np.minimum(1, prominence / np.float32(np.log(FAMOUS)))
    is_name, everyday = kb.senses.capitals.take(sense), of_spots["everyday"].take(spot)
    own_title = is_whole_title(kb, sense)
    seldom_linked = 1 / np.log2(1 + kb.senses.links.take(sense), dtype=np.float32)
    return {
        "commonness": np.log(kb.senses.commonness.take(sense)),
        "prominence": prominence,
        "own_title": own_title,
        # "Hello (song)" is named after something else, unless its name is a rare word.
        "namesake": (_has(source, AnchorSource.QUALIFIED) & ~own_title)
        * seldom_linked
        * np.minimum(1, 0.4 + everyday),
        # "Good morning" is not a song, least of all in small letters.
        "everyday_name": is_name * everyday,
        "everyday_name_in_lower_case": is_name * everyday * obscurity * of_spots["lower_case"].take(spot),
        "marked_but_no_name": (1 - is_name) * of_spots["marked"].take(spot),
    }


def everyday_frequencies(words: Words, lang: str) -> np.ndarray:
    """For each word of the vocabulary, its Zipf frequency above RARE_ZIPF, or 0."""
    table, frequencies = _everyday_table(lang)
    return frequencies[table.get(words.vocabulary_hashes)]


@cache
def _everyday_table(lang: str) -> tuple[HashTable, np.ndarray]:
    listed = word_list(lang, small=True).select("word", pl.col("zipf") - RARE_ZIPF)
    # The lists drop the apostrophe of "l'" and "'s", which tokens keep.
    short = listed.filter(pl.col("word").str.len_chars() <= 2)
    marked = [short.with_columns(word=pl.format(form, "word")) for form in ("{}'", "'{}")]
    unlisted = pl.DataFrame([("", 0)], listed.schema, orient="row")  # the last row, for MISSING
    listed = pl.concat([listed, *marked, unlisted])
    return HashTable.of_hashes(word_hashes(listed["word"])), listed["zipf"].to_numpy().clip(min=0)


def _capital_reliability(words: Words) -> np.ndarray:
    """For each post, from 1 if it is sparing with capitals to near 0 if it has them throughout."""
    free = words.flags & (CAPITAL | OPENS | TAG)
    capitals = np.diff(np.searchsorted(np.flatnonzero(free == CAPITAL), words.offsets))
    small = np.diff(np.searchsorted(np.flatnonzero(free == 0), words.offsets))
    return 1 - _share(capitals, capitals + small + 1)


def _later_flags(words: Words, spots: Spots) -> np.ndarray:
    """The flags that any word of a spot but its first has."""
    return across(np.bitwise_or, words.flags, rest(spots)) * (spots.length > 1)


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part.astype(np.float32) / (whole + 1).astype(np.float32)


def _has(flags: np.ndarray, flag: int) -> np.ndarray:
    return (flags & np.uint8(flag)) != 0
