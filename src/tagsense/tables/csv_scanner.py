"""Cut delimited text into cells in one pass over its bytes."""

import numpy as np

from tagsense.base.compiled import LazyKernel

QUOTE, SPACE, RETURN, NEWLINE = b'" \r\n'
_UNCLOSED, _UNQUOTED = -1, -2


def _closing_quote(data: np.ndarray, at: int) -> int:
    """Of the cell that starts at `at`. A doubled quote closes nothing."""
    if data[at] != QUOTE:
        return _UNQUOTED
    at += 1
    while at < len(data):
        if data[at] == QUOTE:
            if data[at + 1] != QUOTE:
                return at
            at += 1
        at += 1
    return _UNCLOSED


def _end_after(data: np.ndarray, quote: int, separator: int) -> int:
    """The separator or line break that follows a closing quote, if only blanks lie between."""
    at = quote + 1
    while data[at] == SPACE:
        at += 1
    if data[at] == separator:
        return at
    while data[at] == RETURN:
        at += 1
    return at if data[at] == NEWLINE else _UNQUOTED


def _scan(
    data: np.ndarray, separator: int, padded: bool, more_follows: bool, out: np.ndarray, ends: np.ndarray
) -> int:
    """Copy the cells' values to `out`, and return their number. `data` ends with a line break.

    `ends` gets where each cell ends in `data`, in its first row, and in `out`, in its second.
    """
    at = size = cells = 0
    while at < len(data):
        while padded and data[at] == SPACE:
            at += 1
        quote = _closing_quote(data, at)
        if quote == _UNCLOSED and more_follows:
            break
        end = _end_after(data, quote, separator) if quote >= 0 else _UNQUOTED
        if end >= 0:
            at += 1
            while at < quote:
                out[size] = data[at]
                at, size = at + (2 if data[at] == QUOTE else 1), size + 1
        else:
            end, first = at, size
            while data[end] != separator and data[end] != NEWLINE:
                out[size] = data[end]
                end, size = end + 1, size + 1
            while data[end] == NEWLINE and size > first and out[size - 1] == RETURN:
                size -= 1
        at = end + 1
        ends[0, cells], ends[1, cells] = at, size
        cells += 1
    return cells


scan = LazyKernel(_scan, _closing_quote, _end_after)
