"""The compiled pass over wikitext that parts running text from links. It never looks back."""

from typing import Any

import numpy as np

from tagsense.base.compiled import kernel

END = 0
"""Ends each page in the input, and each string in the outputs."""

OPEN, CLOSE, BRACE, UNBRACE, PIPE, BANG, COLON, DOT, SPACE, NEWLINE, EQUALS = b"[]{}|!:. \n="

# A literal 0 would have Numba compile each helper a second time.
_ZERO: Any = np.int64(0)
_IS_MARKUP = np.isin(np.arange(256), [END, OPEN, CLOSE, BRACE, UNBRACE, NEWLINE])
# Letters that join the link before them, as in "[[apple]]s": a-z and the two-byte alphabets.
_TRAIL_BYTES = np.zeros(256, np.int64)
_TRAIL_BYTES[ord("a") : ord("z") + 1] = 1
_TRAIL_BYTES[0xC3:0xE0] = 2


@kernel
def scan(
    text: np.ndarray,
    prose: np.ndarray,
    targets: np.ndarray,
    labels: np.ndarray,
    link_pages: np.ndarray,
    link_in_prose: np.ndarray,
) -> tuple[int, int, int, int]:
    """Fill the outputs, and return the lengths of the first three and the number of links.

    Templates, table rows and captions are left out of the prose, but their links are listed.
    Each page must start with a newline.
    """
    at = page = links = prose_end = targets_end = labels_end = templates = captions = _ZERO
    in_row = hidden = False
    while at < len(text):
        byte = text[at]
        at += 1
        if not _IS_MARKUP[byte]:
            prose[prose_end] = byte
            prose_end += not hidden
            continue
        following = text[at] if byte != END else np.uint8(END)
        if byte in (END, NEWLINE):
            if byte == END or (following == EQUALS and text[at + 1] == EQUALS):
                templates = captions = _ZERO  # markup left open ends with its section
            if templates + captions == 0:
                prose[prose_end] = byte
                prose_end += 1
                in_row = following in (PIPE, BANG) or (following == BRACE and text[at + 1] == PIPE)
            page += byte == END
        elif byte == following == BRACE:
            templates += 1
            at += 1
        elif byte == following == UNBRACE:
            templates -= templates > 0
            at += 1
        elif byte == following == CLOSE:
            captions -= captions > 0
            at += 1
        elif byte == following == OPEN and text[at + 1] != OPEN:
            start = at + 1
            colon, pipe, end = _link_parts(text, start)
            if text[end] == CLOSE:
                at = end + 2
                while _TRAIL_BYTES[text[at]]:
                    at += _TRAIL_BYTES[text[at]]
                label = pipe + 1 if pipe < end else start + (colon == start)
                labels_end = _copy(text, label, end, labels, labels_end)
                labels_end = _copy(text, end + 2, at, labels, labels_end - 1)
                targets_end = _copy(text, start, pipe, targets, targets_end)
                in_prose = not hidden and not _is_apparatus(text, start, colon, pipe, end)
                if in_prose:
                    prose_end = _copy(text, label, end, prose, prose_end) - 1
                    prose_end = _copy(text, end + 2, at, prose, prose_end) - 1
                link_pages[links], link_in_prose[links] = page, in_prose
                links += 1
            else:
                captions += colon > start
                at = start
        elif not hidden and byte in (OPEN, CLOSE):
            prose[prose_end] = byte
            prose_end += 1
        hidden = in_row or templates + captions > 0
    return prose_end, targets_end, labels_end, links


@kernel
def _link_parts(text: np.ndarray, start: int) -> tuple[int, int, int]:
    """Where the target's colon (or -1), the pipe (or the end) and the end are.

    The end is at "]]" or, for a link that holds another or is never closed, at "[[" or END.
    """
    colon = pipe = _ZERO - 1
    at = start
    while text[at] != END and not (text[at] in (OPEN, CLOSE) and text[at + 1] == text[at]):
        if pipe < 0 and text[at] == PIPE:
            pipe = at
        elif pipe < 0 and colon < 0 and text[at] == COLON:
            colon = at
        at += 1
    return colon, pipe if pipe >= 0 else at, at


@kernel
def _is_apparatus(text: np.ndarray, start: int, colon: int, pipe: int, end: int) -> bool:
    """Whether a link looks like a category, a picture or another language, whatever the prefix is called."""
    if colon <= start:
        return False
    starts_line = text[start - 3] == NEWLINE
    has_extension = pipe - colon > 5 and DOT in (text[pipe - 4], text[pipe - 5])
    return starts_line or has_extension or (pipe == end and text[colon + 1] != SPACE)


@kernel
def _copy(source: np.ndarray, start: int, end: int, output: np.ndarray, length: int) -> int:
    """Append a span and END, and return the new length."""
    for at in range(start, end):
        output[length] = source[at]
        length += 1
    output[length] = END
    return length + 1
