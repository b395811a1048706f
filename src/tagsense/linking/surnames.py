"""A surname takes the person who was named in full earlier in the text: "Justin Trudeau ... Trudeau".

No knowledge base says in every language which pages are people. So a full name is any link of two or three
capitalised words, and its last word keeps a meaning of its own only where that fits: "New Mexico ... Mexico".
"""

import numpy as np

from tagsense.kb.phrases import Spots
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.features import RARE_ZIPF, everyday_frequencies
from tagsense.linking.milne_witten import pair_relatedness
from tagsense.linking.spots import LinkedSpots, across, take
from tagsense.text.words import BREAK, CAPITAL, JOINED, PAUSE, Words

# Guesses.
MAX_NAME_WORDS = 3
MIN_RHO = 0.3  # of the full name
GIVEN_NAME_ZIPF = 4.3  # a rarer capitalised word before the surname is another name, unlike "President"
ADJECTIVE_ZIPF = 5.6  # a commoner first word is no given name: "New York"
MIN_RELATEDNESS = 0.3  # between the full name and the page whose title is its last word
SAMPLED_IN_LINKS = 64


def resolve_surnames(kb: KnowledgeBase, words: Words, linked: LinkedSpots, lang: str) -> LinkedSpots:
    """`linked` has no overlaps. A surname gets the page, rho and anchor of the last full name before it."""
    name, word = _repeated_last_words(words, linked)
    if not len(word):
        return linked
    spots = linked.spots
    row = np.searchsorted(spots.first, word, side="right") - 1  # the last link that starts by this word
    covered = spots.first[row] + spots.length[row] > word
    zipf = everyday_frequencies(words, lang) + RARE_ZIPF
    follows_name = (words.flags[word - 1] & CAPITAL != 0) & (words.flags[word] & (PAUSE | BREAK) == 0)
    wanted = ~(covered & (spots.length[row] > 1)) & ~(
        follows_name & (zipf[words.word[word - 1]] < GIVEN_NAME_ZIPF)
    )

    own = np.flatnonzero(wanted & covered)
    page, person = linked.entity[row[own]], linked.entity[name[own]]
    is_title = ~kb.titles.take(page).str.contains(" ", literal=True).to_numpy()
    related = pair_relatedness(kb.in_links, page, person, SAMPLED_IN_LINKS) >= MIN_RELATEDNESS
    no_person = zipf[words.word[spots.first[name[own]]]] > ADJECTIVE_ZIPF
    wanted[own[is_title & (related | no_person)]] = False

    kept = np.delete(np.arange(len(spots.first)), row[wanted & covered])
    rows, first = np.append(kept, name[wanted]), np.append(spots.first[kept], word[wanted])
    length = np.append(spots.length[kept], np.ones(wanted.sum(), np.int32))
    order = np.argsort(first, kind="stable")
    rows = rows[order]
    found = Spots(first[order].astype(np.int32), length[order], spots.anchor[rows])
    return LinkedSpots(found, linked.entity[rows], linked.rho[rows])


def _repeated_last_words(words: Words, linked: LinkedSpots) -> tuple[np.ndarray, np.ndarray]:
    """Each capitalised word that repeats the end of an earlier full name: the name's row, and the word."""
    length = linked.spots.length
    names = np.flatnonzero((length > 1) & (length <= MAX_NAME_WORDS) & (linked.rho >= MIN_RHO))
    names = names[across(np.bitwise_and, words.flags, take(linked.spots, names)) & CAPITAL != 0]
    last = linked.spots.first[names] + length[names] - 1
    # Sorted by post and word, and then by place, each word follows the names that end in it.
    is_surname = np.zeros(len(words.vocabulary), bool)
    is_surname[words.word[last]] = True
    places = np.flatnonzero(words.flags & CAPITAL != 0)
    places = places[is_surname[words.word[places]]]
    key = words.post[places].astype(np.int64) * len(is_surname) + words.word[places]
    order = np.argsort(key, kind="stable")
    places, key = places[order], key[order]
    ends_name = np.isin(places, last, kind="table")
    latest = np.maximum.accumulate(np.where(ends_name, np.arange(len(places)), -1))
    repeats = (latest >= 0) & (key[latest] == key) & ~ends_name
    word = places[repeats]
    in_a_tag = (words.flags[word] | words.flags.take(word + 1, mode="clip")) & JOINED != 0
    return names[np.searchsorted(last, places[latest[repeats]])][~in_a_tag], word[~in_a_tag]
