"""Take whatever points to a person or a post out of text that is to be passed on.

These patterns are wider than the tokeniser's on purpose: masking too much is the lesser fault.
"""

import polars as pl

_MASKS = (
    # A link to a post spells out its author and its id.
    (r"(?i)(https?://|ftp://|at://|\bwww\.|\b[\w-]+(\.[\w-]+)*\.[a-z]{2,}/)\S*", "[link]"),
    (r"[@＠][\w.-]+[@＠][\w.-]*\w", "@…"),
    (r"[A-Za-z0-9_.+-]*[A-Za-z0-9][@＠][\w-]+(\.[\w-]+)+", "[address]"),
    (r"[@＠]\w+([.@＠-]\w+)*", "@…"),
    (r"(?i)\b[\w-]+\.bsky\.social\b", "@…"),
    (r"\b\d{15,}\b", "[id]"),
)
_BARE_WORD = r"[#＃]?\w+"
_LIKE_A_HANDLE = r"^(\w*\pL[_\d]\w*|\w*[_\d]\pL\w*)$"


def handles_among(authors: pl.Series) -> pl.Series:
    """The names that cannot be everyday words, such as `ana_b` and `ana92`, in lower case."""
    names = authors.drop_nulls().str.to_lowercase().str.strip_chars_start("@")
    return names.filter(names.str.contains(_LIKE_A_HANDLE))


def mask(texts: pl.Series, handles: pl.Series | None = None) -> pl.Series:
    """`handles` are masked even where they are written with no sign."""
    for pattern, replacement in _MASKS:
        texts = texts.str.replace_all(pattern, replacement)
    if handles is not None:
        words = texts.str.extract_all(_BARE_WORD).explode().str.to_lowercase()
        named = handles.filter(handles.is_in(words.implode()))
        if len(named):
            texts = texts.str.replace_all(rf"(?i)(^|[^#＃\w]\b)({'|'.join(named)})\b", "${1}@…")
    return texts
