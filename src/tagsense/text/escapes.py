"""From text as files hold it (HTML, escapes, mojibake) to what its readers saw."""

import html
import sys
from collections.abc import Callable
from html.entities import html5

import polars as pl

# Only with the semicolon: `html.unescape` alone would also take the `&reg` of `&region=2`.
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
_HTML = r"</(?:a|p|span|div|b|i|em|strong)>|<br\s*/?>"
_BYTE_STRING = r"""^b(?:'[ -~]*'|"[ -~]*")$"""
# As Python, JSON, R and Excel spell a character that they could not, or would not, write.
_ESCAPE = r"(?:\\x[0-9a-f]{2})+|(?:\\u[0-9a-fA-F]{4})+|\\U[0-9a-fA-F]{8}|<U\+[0-9A-F]{4,8}>|_x000D_|\\n|\\r\b"
_WINDOWS_PATH = r"\b[A-Za-z]:\\[^nr]|\b[A-Z]:\\"
_SHORT_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# UTF-8 read as Latin-1, Windows-1252 or Mac Roman: a first byte, then one that continues it.
_NEXT_BYTE = r"[\x{80}-\x{BF}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = rf"[Â-ß]{_NEXT_BYTE}|[à-ô]{_NEXT_BYTE}{{2}}|√[©®™†¢ß°≠±≥∂∫º§£ü]|‚Ä|üò"


def unescape(texts: pl.Series) -> pl.Series:
    """Resolve HTML entities."""
    return _replace(texts, _ENTITY, lambda it: html.unescape(it) if it[1] == "#" else html5.get(it[1:], it))


def html_to_text(pages: pl.Series) -> pl.Series:
    """Inline tags leave no gap, since Mastodon splits a hashtag or a URL over several of them."""
    return unescape(_without_tags(pages))


def undo_escapes(texts: pl.Series) -> pl.Series:
    """Undo what scripts and spreadsheets do to posts: byte strings, typed escapes, HTML and entities."""
    suspect = texts.str.contains(r"\\|<|_x000D_") | texts.str.starts_with("b'") | texts.str.starts_with('b"')
    return unescape(_where(texts, suspect, _without_escapes))


def repair_encoding(texts: pl.Series) -> pl.Series:
    """`café` for `cafÃ©`. ftfy is slow, so it gets only the texts that look damaged."""

    def repaired(damaged: pl.Series) -> pl.Series:
        from ftfy import fix_encoding

        return pl.Series([fix_encoding(text) for text in damaged], dtype=pl.String)

    # The pattern is slow too. All that it matches has a √, or a letter whose UTF-8 starts with this byte.
    accented = texts.cast(pl.Binary).bin.contains(b"\xc3") | texts.str.contains("√", literal=True)
    return _where(texts, accented, lambda some: _where(some, some.str.contains(_MOJIBAKE), repaired))


def _without_escapes(texts: pl.Series) -> pl.Series:
    is_bytes = texts.str.contains(_BYTE_STRING)
    # Among real line breaks a lone `\n` is what the author typed, as in a post on programming.
    is_typed = texts.str.contains(r"(?s)\\n.*\n|\n.*\\n") & ~texts.str.contains(r"\\n[#\\]")
    escaped = ~is_bytes & ~is_typed & ~texts.str.contains(_WINDOWS_PATH)
    texts = _where(
        texts, is_bytes, lambda it: _replace(it.str.slice(2).str.head(-1), _ESCAPE + r"|\\.", _character)
    )
    texts = _where(texts, escaped, lambda it: _replace(it, _ESCAPE, _character))
    return _where(texts, texts.str.contains(_HTML), _without_tags)


def _without_tags(pages: pl.Series) -> pl.Series:
    return (
        pages.str.replace_all(r'(?s)<p class="quote-inline">.*?</p>', "")  # Mastodon's link to a quoted post
        .str.replace_all(r"(?i)(?:\s*</(?:p|div|blockquote|pre|ul|ol|h[1-6])>\s*)+", "\n\n")
        .str.replace_all(r"(?i)<br\s*/?>\n?|</li>", "\n")
        .str.replace_all(r"</?[A-Za-z][^<>]*>", "")
        .str.strip_chars()
    )


def _character(escape: str) -> str:
    if escape == "_x000D_":
        return ""
    if len(escape) == 2:
        return _SHORT_ESCAPES.get(escape[1], escape[1])
    if escape.startswith(r"\x"):
        return bytes.fromhex(escape.replace(r"\x", "")).decode(errors="replace")
    if escape.startswith(r"\u"):
        return bytes.fromhex(escape.replace(r"\u", "")).decode("utf-16-be", "replace")
    point = int(escape.strip(r"\<U+>"), 16)
    return chr(min(point, sys.maxunicode)).encode(errors="replace").decode()


def _replace(texts: pl.Series, pattern: str, meaning: Callable[[str], str]) -> pl.Series:
    """`meaning` is asked once for each distinct match."""

    def replaced(some: pl.Series) -> pl.Series:
        matches = sorted(some.str.extract_all(pattern).explode().unique(), key=len, reverse=True)
        return some.str.replace_many(matches, list(map(meaning, matches)), leftmost=True)

    return _where(texts, texts.str.contains(pattern), replaced)


def _where(texts: pl.Series, chosen: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    rows = chosen.arg_true()
    return texts.clone().scatter(rows, change(texts.gather(rows))) if len(rows) else texts
