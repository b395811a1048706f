"""Find the values of JSON records in one pass over their bytes, and decode the wanted ones.

Polars' JSON reader needs one type for each field and stops at the first broken record. Real exports have
fields that are a string here and a list there, NaN, trailing commas, half emoji and cut lines.
"""

import numpy as np

from tagsense.base.compiled import lean_kernel
from tagsense.base.hashing import FNV_PRIME, chain

NULL, LITERAL, STRING, OBJECT, ARRAY = range(5)
# The fields of a node, which is a value at any depth. END is -1 while it is open.
START, END, KEY, KEY_END, PARENT, KIND = range(6)
# In place of a KEY's position: an item of a list, or the key under which such an item stood.
ITEM, LABEL = -1, -2

QUOTE, BACKSLASH, COMMA, COLON, SEMICOLON, NEWLINE, SPACE, ZERO, NINE, LOWER_U = b'"\\,:;\n 09u'
OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY = b"{}[]"
BYTE_ORDER_MARK = (0xEF, 0xBB, 0xBF)
LITERAL_STARTS, NULL_STARTS = tuple(b"-0123456789tfI"), tuple(b"nN")
ESCAPES = np.frombuffer(bytes.maketrans(b"bfnrt", b"\b\f\n\r\t"), np.uint8)
HEX_DIGITS = np.array([int(chr(c), 16) if chr(c) in "0123456789abcdefABCDEF" else 0 for c in range(256)])
REPLACEMENT = 0xFFFD


@lean_kernel
def _string_end(data: np.ndarray, at: int, by_line: bool) -> int:
    """Past the closing quote, or -1."""
    at += 1
    while at < len(data):
        byte = data[np.uint64(at)]
        at += 1
        if byte == QUOTE:
            return at
        if byte == NEWLINE and by_line:
            break
        if byte == BACKSLASH and at < len(data) and data[at] != NEWLINE:
            at += 1
    return -1


@lean_kernel
def _literal_end(data: np.ndarray, at: int) -> int:
    at += 1
    while at < len(data) and data[at] > SPACE and data[at] not in (COMMA, CLOSE_OBJECT, CLOSE_ARRAY, QUOTE):
        at += 1
    return at


@lean_kernel
def _add(
    data: np.ndarray, nodes: np.ndarray, paths: np.ndarray, at: int, node: tuple[int, int, int, int, int, int]
) -> int:
    """Write a node, with the hash of the keys that lead to it."""
    for field in range(len(node)):
        nodes[at, field] = node[field]
    key = np.uint64(-min(node[KEY], 0))
    for letter in range(node[KEY], node[KEY_END]):
        key = (key ^ np.uint64(data[letter])) * FNV_PRIME
    paths[at] = chain(paths[node[PARENT]], key) if node[PARENT] >= 0 else np.uint64(0)
    return at + 1


@lean_kernel
def _is_number(data: np.ndarray, start: int, end: int) -> bool:
    while start < end and ZERO <= data[start] <= NINE:
        start += 1
    return start == end


@lean_kernel
def scan(
    data: np.ndarray,
    by_line: bool,
    labelled: int,
    deepest: int,
    nodes: np.ndarray,
    paths: np.ndarray,
    broken: np.ndarray,
) -> tuple[int, int, int, bool, bool]:
    """Fill the last three arrays, the last with where each broken record starts.

    A record is a value at the top, or an item of an array there. With `by_line`, it ends with its line.
    An object's members count as a list's items if they are objects under numbers, or at depth `labelled`.
    Returns the numbers of nodes and of broken records, where the last whole record ends, whether that is
    inside an array, and whether the scan stopped at a record nested beyond `deepest`.
    """
    at = count = faults = done = depth = first = 0
    top = key = key_end = ITEM
    in_array = bad = after_value = after_colon = False
    while at < len(data):
        byte, end = data[at], at + 1
        if byte <= SPACE and not (byte == NEWLINE and by_line and depth):
            at = end
            continue
        if not depth:
            opens = byte == OPEN_ARRAY and not in_array
            if opens or byte in (CLOSE_ARRAY, COMMA, SEMICOLON) or byte in BYTE_ORDER_MARK:
                in_array = opens or (in_array and byte != CLOSE_ARRAY)
                at = done = end
                continue
            first, broken[faults], after_value = count, at, False
            bad = byte not in (OPEN_OBJECT, OPEN_ARRAY, QUOTE)
        wants_key = depth > 0 and not bad and nodes[top, KIND] == OBJECT and not after_colon
        if byte in (COMMA, NEWLINE):
            bad, after_value = bad or key >= 0 or byte == NEWLINE, False
        elif byte == COLON:
            bad, after_colon = bad or key < 0, True
        elif byte in (CLOSE_OBJECT, CLOSE_ARRAY):
            bad, after_value, depth = bad or key >= 0, True, max(depth - 1, 0)
            if not bad:
                nodes[top, END], top = end, nodes[top, PARENT]
        else:
            kind = OBJECT if byte == OPEN_OBJECT else ARRAY if byte == OPEN_ARRAY else STRING
            if byte == QUOTE:
                end = _string_end(data, at, by_line)
            elif kind == STRING:
                kind, end = NULL if byte in NULL_STARTS else LITERAL, _literal_end(data, at)
                bad = bad or (kind == LITERAL and byte not in LITERAL_STARTS)
            if not by_line and (end < 0 or (end == len(data) and kind < STRING)):
                break  # the next block has the rest of it
            bad = bad or end < 0 or after_value or (wants_key and (kind != STRING or key >= 0))
            if wants_key:
                key, key_end = at + 1, end - 1
            elif not bad:
                listed = key >= 0 and (
                    depth == labelled or (kind == OBJECT and _is_number(data, key, key_end))
                )
                name, name_end = (ITEM, ITEM) if listed else (key, key_end)
                count = _add(
                    data, nodes, paths, count, (at, -1 if kind > STRING else end, name, name_end, top, kind)
                )
                top = count - 1 if kind > STRING else top
                if listed and kind == OBJECT:
                    count = _add(data, nodes, paths, count, (key - 1, key_end + 1, LABEL, LABEL, top, STRING))
                key, key_end, after_colon, after_value = ITEM, ITEM, False, kind <= STRING
            depth += kind > STRING
            if depth > deepest:
                return count, faults, broken[faults], in_array, True
        if bad and by_line:
            end, depth, in_array = at, 0, False
            while end < len(data) and data[end] != NEWLINE:
                end += 1
        if bad and not depth:
            count, faults, top, key, key_end = first, faults + 1, ITEM, ITEM, ITEM
            bad = after_colon = False
        at = end
        done = done if depth else at
    return count, faults, done, in_array, False


@lean_kernel
def _code_point(data: np.ndarray, at: int) -> int:
    """Of the escape `\\uXXXX` at `at`."""
    point = 0
    for digit in range(at + 2, at + 6):
        point = point << 4 | HEX_DIGITS[data[digit]]
    return point


@lean_kernel
def _put_utf8(point: int, out: np.ndarray, size: int) -> int:
    more = (point > 0x7F) + (point > 0x7FF) + (point > 0xFFFF)
    out[size] = (0xFF80 >> more & 0xFF | point >> 6 * more) if more else point
    for byte in range(1, more + 1):
        out[size + byte] = 0x80 | point >> 6 * (more - byte) & 0x3F
    return size + more + 1


@lean_kernel
def decode(data: np.ndarray, spans: np.ndarray, out: np.ndarray) -> int:
    """Write these strings and literals end to end as UTF-8, less any NUL, and return the size.

    The two rows of `spans` come with each one's start and end, and leave with its start and size in `out`.
    """
    size = 0
    for value in range(spans.shape[1]):
        quoted = data[spans[0, value]] == QUOTE
        at, end, start = spans[0, value] + quoted, spans[1, value] - quoted, size
        while at < end:
            byte = data[np.uint64(at)]  # unsigned, or Numba checks each index for a minus sign
            if byte != BACKSLASH or at + 1 == end:
                if byte:
                    out[np.uint64(size)] = byte
                    size += 1
                at += 1
            elif data[at + 1] != LOWER_U or at + 6 > end:
                out[size] = ESCAPES[data[at + 1]]
                at, size = at + 2, size + (data[at + 1] != 0)
            else:
                point, at = _code_point(data, at), at + 6
                follows = at + 6 <= end and data[at] == BACKSLASH and data[at + 1] == LOWER_U
                if (
                    point >> 10 == 0x36 and follows and _code_point(data, at) >> 10 == 0x37
                ):  # a surrogate pair
                    point, at = 0x10000 + ((point & 0x3FF) << 10 | _code_point(data, at) & 0x3FF), at + 6
                if point:
                    size = _put_utf8(REPLACEMENT if point >> 11 == 0x1B else point, out, size)
        spans[0, value], spans[1, value] = start, size - start
    return size
