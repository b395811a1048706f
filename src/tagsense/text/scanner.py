"""The grammar of a post, as compiled loops over code points.

Each `_x_end` returns where the x that starts at `at` ends, or `at` if none starts there. Text is padded with
spaces, so looking a few characters to either side needs no bounds check. Lookahead that can fail is
bounded or made once per run of characters, so time is linear.
"""

import numpy as np

from tagsense.base.compiled import lean_kernel
from tagsense.base.hashing import FNV_OFFSET, FNV_PRIME
from tagsense.text.characters import (
    ADDRESS,
    DIGIT,
    EMOJI_TAIL,
    FLAG_HALF,
    HANDLE,
    LETTER,
    MARK,
    PICTURE,
    PUNCTUATION_MARK,
    SEPARATOR,
    SPACE,
    TAG_BODY,
    UNSPACED,
    URL_STOP,
)
from tagsense.text.sites import CLOSED, JOINED, TO_SPACE, WITH_EMOJI

WORD, NUMBER, HASHTAG, MENTION, URL, EMAIL, EMOJI, PUNCTUATION = range(8)
PADDING = 3
LONGEST_MAILBOX = 64  # RFC 5321
LONGEST_HOST = 253  # RFC 1035
LONGEST_PHRASE_TAG = 64  # Bluesky's limit; for Weibo a guess

HASH, WIDE_HASH, AT, WIDE_AT, DOT, COMMA, COLON, SLASH, HYPHEN, PLUS, AMPERSAND, STAR = map(
    ord, "#＃@＠.,:/-+&*"
)
APOSTROPHE, CURLY_APOSTROPHE, OPENING, CLOSING, LOWER_S, NEWLINE = map(ord, "'’()s\n")
NON_JOINER, JOINER, SELECTOR, KEYCAP = 0x200C, 0x200D, 0xFE0F, 0x20E3
SEPARATOR_POINT = ord(SEPARATOR)
LOWER_CASE_BIT = 0x20


def _packed(words: str) -> np.ndarray:
    return np.array([int.from_bytes(word.encode()) for word in words.split()], np.int64)


ELIDED = _packed("l d j m n s t c qu jusqu lorsqu puisqu quoiqu dell nell all dall sull un")
SCHEMES = _packed("http https ftp")
WWW = _packed("www")
# Without a scheme or a path, only these make a URL: "done.it" is more likely a missing space.
BARE_DOMAINS = _packed("com org net gov edu info ca fr uk io ly eu de tv")
SENTENCE_MARKS = np.array([ord(mark) for mark in ".,;:!?'’*]}"], np.int64)


@lean_kernel
def _contains(values: np.ndarray, value: int) -> bool:
    for i in range(len(values)):  # noqa: SIM110 (Numba has no generator expressions)
        if values[i] == value:
            return True
    return False


@lean_kernel
def _pack(text: np.ndarray, start: int, end: int) -> int:
    """A short ASCII word in lower case as one integer, else 0."""
    value = 0
    for at in range(start, end):
        if text[at] > 127 or at - start > 6:
            return 0
        value = value << 8 | text[at] | LOWER_CASE_BIT
    return value


@lean_kernel
def _run_end(text: np.ndarray, classes: np.ndarray, at: int, flags: int) -> int:
    while classes[text[at]] & flags:
        at += 1
    return at


@lean_kernel
def _host_end(text: np.ndarray, classes: np.ndarray, at: int, letters: int) -> tuple[int, int]:
    """The end of a dotted host name whose last label is a word, and that label's start; else `at` twice."""
    end = last = label = scan = at
    while scan - at < LONGEST_HOST and classes[text[scan]] & letters:
        scan += 1
        follows = text[scan]
        if classes[follows] & letters:
            continue
        if label > at and scan - label > 1 and classes[text[label]] & LETTER:
            end, last = scan, label
        if follows == DOT:
            label = scan + 1
        if follows == DOT or follows == HYPHEN:  # noqa: SIM109
            scan += 1
    return end, last


@lean_kernel
def _path_end(text: np.ndarray, classes: np.ndarray, at: int) -> int:
    """Leaves out the sentence's own punctuation, and a bracket that was opened before the URL."""
    end = scan = at
    depth = 0
    while not classes[text[scan]] & (SPACE | URL_STOP):
        depth += int(text[scan] == OPENING) - int(text[scan] == CLOSING)
        if depth < 0:
            break
        scan += 1
        if text[scan - 1] != OPENING and not _contains(SENTENCE_MARKS, np.int64(text[scan - 1])):
            end = scan
    return end


@lean_kernel
def _is_scheme_separator(text: np.ndarray, at: int) -> bool:
    return text[at] == COLON and text[at + 1] == SLASH and text[at + 2] == SLASH


@lean_kernel
def _email_end(text: np.ndarray, classes: np.ndarray, at: int) -> int:
    scan = at
    while scan - at < LONGEST_MAILBOX and (
        classes[text[scan]] & ADDRESS or text[scan] in (DOT, HYPHEN, PLUS, APOSTROPHE, CURLY_APOSTROPHE)
    ):
        scan += 1
    if text[scan] != AT or not classes[text[scan - 1]] & ADDRESS:
        return at
    # An ASCII host comes first, since Korean joins its particles to it.
    end, _ = _host_end(text, classes, scan + 1, np.int64(HANDLE))
    if end == scan + 1:
        end, _ = _host_end(text, classes, scan + 1, np.int64(ADDRESS))
    return end if end > scan + 1 else at


@lean_kernel
def _address_end(text: np.ndarray, classes: np.ndarray, at: int, word_end: int) -> tuple[int, int]:
    """A URL or an e-mail address whose first word is `at:word_end`, and which of the two it is."""
    first = _pack(text, at, word_end)
    if _is_scheme_separator(text, word_end) and _contains(SCHEMES, first):
        return _path_end(text, classes, at), URL
    end = _email_end(text, classes, at)
    if end > at and classes[text[word_end - 1]] & ADDRESS:  # an elided l' is a word of its own
        return end, EMAIL
    end, last = _host_end(text, classes, at, np.int64(HANDLE))
    if end > at and text[last] & LOWER_CASE_BIT:
        domain = _pack(text, last, end)
        known = _contains(BARE_DOMAINS, domain) or first == WWW[0]
        if text[end] == SLASH and (known or end - last <= 3):
            return _path_end(text, classes, end), URL
        if known and not classes[text[end]] & LETTER:
            return end, URL
    return at, WORD


@lean_kernel
def _hashtag_end(text: np.ndarray, classes: np.ndarray, at: int, last: int, rules: int) -> int:
    if rules & CLOSED:
        return _closed_tag_end(text, classes, at, last)
    if rules & TO_SPACE:
        return _spaced_tag_end(text, classes, at)
    before = text[at - 1]
    if before == AMPERSAND or (classes[before] & TAG_BODY and not rules & JOINED):
        return at
    end, seen = at + 1, 0
    while True:
        here = classes[text[end]]
        if here & TAG_BODY:
            end += 1
        elif here & PICTURE and rules & WITH_EMOJI:
            end = _emoji_end(text, classes, end)
        else:
            break
        seen |= here
    touches_next = text[end] in (HASH, WIDE_HASH) and not rules & JOINED
    if not seen & (LETTER | MARK | PICTURE) or touches_next or _is_scheme_separator(text, end):
        return at
    return end


@lean_kernel
def _closed_tag_end(text: np.ndarray, classes: np.ndarray, at: int, last: int) -> int:
    """Weibo's `#topic#`, which may hold spaces and punctuation, but is on one line."""
    for end in range(at + 1, min(last, at + LONGEST_PHRASE_TAG + 2)):
        if text[end] == NEWLINE or text[end] == SEPARATOR_POINT:
            break
        if text[end] in (HASH, WIDE_HASH):
            padded = (classes[text[at + 1]] | classes[text[end - 1]]) & SPACE
            return at if end == at + 1 or padded else end + 1
    return at


@lean_kernel
def _spaced_tag_end(text: np.ndarray, classes: np.ndarray, at: int) -> int:
    """Bluesky's tag: from a space to a space, with something besides digits and punctuation."""
    if not classes[text[at - 1]] & SPACE or text[at + 1] == SELECTOR:
        return at
    end, scan, worded = at, at + 1, False
    while not classes[text[scan]] & SPACE and text[scan] not in (NON_JOINER, JOINER):
        here = classes[text[scan]]
        scan += 1
        if not here & PUNCTUATION_MARK:
            end, worded = scan, worded or not here & DIGIT
    return end if worded and end - at <= LONGEST_PHRASE_TAG + 1 else at


@lean_kernel
def _mention_end(text: np.ndarray, classes: np.ndarray, at: int) -> int:
    """`@name`, Mastodon's `@name@host` or Bluesky's `@name.bsky.social`."""
    if classes[text[at - 1]] & HANDLE or not classes[text[at + 1]] & HANDLE:
        return at
    end = at + 1
    while classes[text[end]] & (HANDLE | LETTER | MARK) and not classes[text[end]] & UNSPACED:
        end += 1
    if text[end] == AT:
        host_end, _ = _host_end(text, classes, end + 1, np.int64(HANDLE))
        return host_end if host_end > end + 1 else end
    host_end, last = _host_end(text, classes, at + 1, np.int64(HANDLE))
    dots = 0
    for scan in range(at, host_end):
        dots += text[scan] == DOT
    if host_end > end and (dots > 1 or _contains(BARE_DOMAINS, _pack(text, last, host_end))):
        return host_end
    return end


@lean_kernel
def _emoji_end(text: np.ndarray, classes: np.ndarray, at: int) -> int:
    first = text[at]
    if first == HASH or first == STAR or classes[first] & DIGIT:  # noqa: SIM109
        cap = at + 1 + (text[at + 1] == SELECTOR)
        return cap + 1 if text[cap] == KEYCAP else at
    if not classes[first] & PICTURE:
        return at
    end = at + 1 + (classes[first] & classes[text[at + 1]] & FLAG_HALF != 0)
    while True:
        if classes[text[end]] & EMOJI_TAIL:
            end += 1
        elif text[end] == JOINER and classes[text[end + 1]] & PICTURE:
            end += 2
        else:
            return end


@lean_kernel
def _word_end(text: np.ndarray, classes: np.ndarray, at: int) -> tuple[int, int]:
    """A word or a number, and which of the two it is."""
    end, seen = at, 0
    while True:
        here = classes[text[end]]
        if here & (LETTER | DIGIT | MARK) and not here & UNSPACED:
            seen |= here
            end += 1
            continue
        mark, following = text[end], classes[text[end + 1]]
        if mark in (APOSTROPHE, CURLY_APOSTROPHE) and seen & LETTER:
            if _contains(ELIDED, _pack(text, at, end)) and (
                following & LETTER or text[end + 1] in (HASH, AT)
            ):
                return end + 1, WORD
            joins = following & LETTER != 0 and not _is_possessive(text, classes, end)
        elif mark in (DOT, COMMA, COLON):
            joins = not seen & LETTER and following & DIGIT != 0
        else:
            joins = mark in (NON_JOINER, JOINER) and following & (LETTER | MARK) != 0
        if not joins:
            return end, WORD if seen & LETTER or not seen & DIGIT else NUMBER
        end += 1


@lean_kernel
def _is_possessive(text: np.ndarray, classes: np.ndarray, at: int) -> bool:
    return (
        text[at] in (APOSTROPHE, CURLY_APOSTROPHE)
        and text[at + 1] | LOWER_CASE_BIT == LOWER_S
        and classes[text[at - 1]] & TAG_BODY != 0
        and not classes[text[at + 2]] & TAG_BODY
    )


@lean_kernel
def _token_end(text: np.ndarray, classes: np.ndarray, at: int, last: int, rules: int) -> tuple[int, int]:
    first = text[at]
    here = classes[first]
    if not here & LETTER:
        end = _emoji_end(text, classes, at)
        if end > at:
            return end, EMOJI
    if here & UNSPACED and here & (LETTER | DIGIT | MARK):
        return _run_end(text, classes, at + 1, np.int64(MARK)), WORD
    if here & (LETTER | DIGIT | MARK):
        end, kind = _word_end(text, classes, at)
        if here & ADDRESS and not classes[text[end]] & SPACE and not classes[text[end + 1]] & SPACE:
            address_end, address_kind = _address_end(text, classes, at, end)
            if address_end > at:
                return address_end, address_kind
        return end, kind
    end, kind = at, PUNCTUATION
    if first in (HASH, WIDE_HASH):
        end, kind = _hashtag_end(text, classes, at, last, rules), HASHTAG
    elif first in (AT, WIDE_AT):
        end, kind = _mention_end(text, classes, at), MENTION
    elif _is_possessive(text, classes, at):
        end, kind = at + 2, WORD
    return (end, kind) if end > at else (at + 1, PUNCTUATION)


@lean_kernel
def scan(
    text: np.ndarray,
    classes: np.ndarray,
    bounds: np.ndarray,
    rules: np.ndarray,
    offsets: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    kinds: np.ndarray,
    hashes: np.ndarray,
) -> None:
    """Fill the last five arrays. Text `i` starts at `bounds[i]`, with `PADDING` spaces on either side.

    Its hashtags follow `rules[i]`, the flags of `text.sites`.
    """
    count = 0
    for i in range(len(bounds) - 1):
        at = bounds[i]
        while at < bounds[i + 1] - PADDING:
            if classes[text[at]] & SPACE:
                at += 1
                continue
            end, kind = _token_end(text, classes, at, bounds[i + 1] - PADDING, rules[i])
            value = (FNV_OFFSET + np.uint64(kind)) * FNV_PRIME
            for inside in range(at, end):
                value = (value ^ np.uint64(text[inside])) * FNV_PRIME
                value ^= value >> np.uint64(32)
            starts[count], ends[count] = at - bounds[i], end - bounds[i]
            kinds[count], hashes[count] = kind, value
            count += 1
            at = end
        offsets[i + 1] = count
