"""The phrases that an abbreviation spells, by initials (NDAA), syllables (AssNat) or other letters (MD)."""

from typing import NamedTuple

import numpy as np
import polars as pl

from tagsense.base.arrays import frozen
from tagsense.base.compiled import kernel
from tagsense.text.characters import code_points
from tagsense.text.frequencies import word_list
from tagsense.text.normalize import strip_accents_all
from tagsense.text.words import BREAK, CAPITAL, JOINED, OPENS, PAUSE, SHOUTED, TAG

LONGEST_ABBREVIATION = 10  # letters
LONGEST_PHRASE = 12  # words
STOP_WORD_ZIPF = 6.3  # about 50 words in English

# Log-likelihood ratios against a chance match, in nats. A random word has a given initial about once in
# e^2.7; the rest are guesses, checked on the tuning half of the labelled abbreviations.
INITIAL = 2.7
STOP_WORD_INITIAL = 1.7
NEXT_LETTER, SYLLABLE = 1.2, 3  # letters beyond a syllable add nothing
INNER_LETTER = -0.8
SKIPPED_STOP_WORD = -0.3
SKIPPED_WORD = -3.5
PUNCTUATION = -1.5
TWO_HASHTAGS = -4.0  # a row of hashtags is seldom a phrase
_NINE = ord("9")


class Texts(NamedTuple):
    """Text `i` has the words `word[offsets[i]:offsets[i + 1]]`, as in `Words`."""

    offsets: np.ndarray
    word: np.ndarray
    flags: np.ndarray
    letters: np.ndarray
    letter_offsets: np.ndarray
    is_stop_word: np.ndarray

    @classmethod
    def of(
        cls, offsets: np.ndarray, word: np.ndarray, flags: np.ndarray, vocabulary: pl.Series, lang: str
    ) -> "Texts":
        is_stop_word = vocabulary.is_in(stop_words(lang).implode()).to_numpy()
        arrays = [offsets, word, flags, *code_points(letters_of(vocabulary)), is_stop_word]
        return cls(*map(frozen, arrays))


def stop_words(lang: str) -> pl.Series:
    """The short function words, which abbreviations usually leave out."""
    common = word_list(lang, small=True).filter(pl.col("zipf") >= STOP_WORD_ZIPF)["word"]
    return common.filter(common.str.contains(r"^\pL{1,4}$"))


def letters_of(words: pl.Series) -> pl.Series:
    """Words as an abbreviation takes them: in lower case, with no accents, punctuation or elided article."""
    letters = words.str.to_lowercase()
    other = (~letters.str.contains(r"^[a-z0-9]*$")).arg_true()
    plain = strip_accents_all(letters.gather(other)).str.replace(r"^(?:[ld]|d?[ae]ll)['’](\w\w)", "$1")
    return letters.scatter(other, plain.str.replace_all(r"[\W_]", ""))


def find_phrases(abbreviations: pl.Series, which: np.ndarray, text: np.ndarray, texts: Texts) -> pl.DataFrame:
    """Search text number `text[i]` for abbreviation number `which[i]`, for every i.

    Returns:
        A row for each phrase found: `search` (the i), its `start` and `end` in `texts.word`, a hash of its
        words (`phrase`), `fit` (the log-likelihood ratio), and whether it is `capitalised`, is only
        `part_of_name`, and is followed by the abbreviation in brackets (`glossed`).
    """
    spans = which.astype(np.int64), texts.offsets[text], texts.offsets[text + 1]
    found = _search(*code_points(abbreviations), *spans, *texts[1:])
    columns = ["search", "start", "end", "phrase", "fit", "capitalised", "part_of_name", "glossed"]
    return pl.from_numpy(found, columns, orient="row").with_columns(
        pl.col("fit") / 1000, pl.col(columns[5:]).cast(pl.Boolean)
    )


@kernel
def _search(
    tag_letters: np.ndarray,
    tag_offsets: np.ndarray,
    which: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    word: np.ndarray,
    flags: np.ndarray,
    letters: np.ndarray,
    offsets: np.ndarray,
    is_stop: np.ndarray,
) -> np.ndarray:
    """Viterbi over each run of words: `best[c]` is the best fit that spells the first c letters."""
    found, count = np.empty((1024, 8), np.int64), 0
    best, after = np.empty(LONGEST_ABBREVIATION + 1), np.empty(LONGEST_ABBREVIATION + 1)
    for search in range(len(which)):
        tag = tag_letters[tag_offsets[which[search]] : tag_offsets[which[search] + 1]]
        for start in range(first[search], last[search]):
            begin = offsets[word[start]]
            if flags[start] & JOINED or begin == offsets[word[start] + 1] or letters[begin] != tag[0]:
                continue
            for done in range(len(best)):
                best[done] = -np.inf if done else 0
            phrase, length, copied, capitalised = 0, 0, 0, True
            for at in range(start, min(start + LONGEST_PHRASE, last[search])):
                text, stop = letters[offsets[word[at]] : offsets[word[at] + 1]], is_stop[word[at]]
                if not len(text) or (at > start and flags[at] & (BREAK | OPENS)):
                    break
                # The hashtag's letters in a row are no expansion, but for the start of one plain word (alz).
                more = _shared_start(tag[copied:], text)
                if copied and more < min(len(text), len(tag) - copied):
                    copied, more = 0, _shared_start(tag, text)
                whole = more == len(text) or text[more] <= _NINE  # or all but a number, as in covid19
                if copied + more == len(tag) and (at > start or whole or flags[at] & TAG):
                    break
                copied = copied + more if more == len(text) else 0
                skip = -np.inf if at == start else SKIPPED_STOP_WORD if stop else SKIPPED_WORD
                cost = 0.0 if at == start else _gap_cost(flags[at - 1], flags[at])
                if not _step(tag, text, best, after, STOP_WORD_INITIAL if stop else INITIAL, skip, cost):
                    break
                best, after = after, best
                phrase, length = phrase * 1_000_003 + word[at] + 1, length + len(text)
                capitalised &= stop or _is_capitalised(flags[at], len(text))
                ends = at + 1 == last[search]
                if best[len(tag)] == -np.inf or stop or length < len(tag) + 2:
                    continue
                is_name = capitalised and not (at == start and flags[at] & (OPENS | SHOUTED))
                if (not ends and flags[at + 1] & JOINED) or (at == start and not is_name):
                    continue
                if count == len(found):
                    found = _doubled(found)
                before = start > first[search] and _goes_on(flags[start - 1], flags[start])
                behind = not ends and _goes_on(flags[at + 1], flags[at + 1])
                row = found[count]
                row[0], row[1], row[2], row[3], row[4] = search, start, at + 1, phrase, 1000 * best[len(tag)]
                row[5] = is_name
                row[6] = (before and not is_stop[word[start - 1]]) or (behind and not is_stop[word[at + 1]])
                row[7] = (
                    not ends
                    and flags[at + 1] & (BREAK | OPENS) == BREAK
                    and _shared_start(tag, letters[offsets[word[at + 1]] : offsets[word[at + 1] + 1]]) > 1
                    and flags[at + 1] & (TAG | SHOUTED) != 0
                )
                count += 1
    return found[:count]


@kernel
def _step(
    tag: np.ndarray,
    text: np.ndarray,
    best: np.ndarray,
    after: np.ndarray,
    initial: float,
    skip: float,
    cost: float,
) -> bool:
    """Fill `after` with the fits once one more word is skipped or used. False if none is worth keeping."""
    for done in range(len(tag) + 1):
        after[done] = best[done] + skip + cost if 0 < done < len(tag) else -np.inf
    for done in range(len(tag)):
        if best[done] == -np.inf or tag[done] != text[0]:
            continue
        fit, spelt, place = best[done] + initial + cost, done + 1, 1
        if not (1 < len(text) <= 3 and text[0] == text[1]):  # I does not stand for II
            after[spelt] = max(after[spelt], fit)
        while spelt < len(tag):
            while place < len(text) and text[place] != tag[spelt]:
                place += 1
            if place == len(text):
                break
            fit += NEXT_LETTER * (place <= SYLLABLE) if place == spelt - done else INNER_LETTER
            spelt, place = spelt + 1, place + 1
            after[spelt] = max(after[spelt], fit)
    highest = -np.inf
    for done in range(len(tag) + 1):
        highest = max(highest, after[done])
    return highest > 0


@kernel
def _doubled(rows: np.ndarray) -> np.ndarray:
    """In loops, since `np.concatenate` takes Numba seconds to compile."""
    more = np.empty((2 * len(rows), rows.shape[1]), np.int64)
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            more[row, column] = rows[row, column]
    return more


@kernel
def _gap_cost(before: int, flags: int) -> float:
    two_tags = before & TAG and flags & TAG and not flags & JOINED
    return (TWO_HASHTAGS if two_tags else 0.0) + (PUNCTUATION if flags & PAUSE else 0.0)


@kernel
def _is_capitalised(flags: int, length: int) -> bool:
    """A long word all in capitals is shouted, and no sign of a name."""
    return flags & CAPITAL != 0 and (length <= 4 or not flags & SHOUTED)


@kernel
def _goes_on(neighbour: int, gap: int) -> bool:
    """Whether a neighbouring word, across a gap with these flags, looks like more of the same name."""
    is_capitalised = neighbour & (CAPITAL | SHOUTED | TAG | OPENS) == CAPITAL
    return is_capitalised and not gap & (BREAK | PAUSE | OPENS | TAG)


@kernel
def _shared_start(first: np.ndarray, second: np.ndarray) -> int:
    count = 0
    while count < min(len(first), len(second)) and first[count] == second[count]:
        count += 1
    return count
