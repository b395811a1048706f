"""From a site's escaped text or HTML to what its readers saw."""

import html
from html.entities import html5

import polars as pl

# Only with the semicolon: `html.unescape` alone would also take the `&reg` of `&region=2`.
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"


def unescape(texts: pl.Series) -> pl.Series:
    escaped = texts.str.contains(_ENTITY).arg_true()
    if escaped.is_empty():
        return texts
    some = texts.gather(escaped)
    entities = [
        it for it in some.str.extract_all(_ENTITY).explode().unique() if it[1] == "#" or it[1:] in html5
    ]
    if entities:
        some = some.str.replace_many(entities, list(map(html.unescape, entities)))
    return texts.clone().scatter(escaped, some)


def html_to_text(pages: pl.Series) -> pl.Series:
    """Inline tags leave no gap, since Mastodon splits a hashtag or a URL over several of them."""
    texts = (
        pages.str.replace_all(r"(?i)(?:\s*</(?:p|blockquote|pre|ul|ol|h[1-6])>\s*)+", "\n\n")
        .str.replace_all(r"(?i)<br\s*/?>\n?|</li>", "\n")
        .str.replace_all(r"</?[A-Za-z][^<>]*>", "")
        .str.strip_chars()
    )
    return unescape(texts)
