"""A page's one-sentence description."""

import polars as pl

MAX_CHARACTERS = 300

_LEAD_CHARACTERS = 3000
_PARAGRAPH_CHARACTERS = 1000
# Lists, headings, magic words, and notes such as ''For other uses, see ...''.
_NOT_PARAGRAPHS = r"(?m)^ *(?:[=*#:;_|!].*|----.*|''[^'\n].*\.'' *|[^\p{L}\n]*)$"
_ELISION = r"((?:^| )[LlDd])'{3,}"
_MARKUP = r"''+|\{\{[^{}]*\}\}|\[(?:https?:)?//[^\s\[\]]* ?|[\[\]]"
_BRACKETS = r"\s*[(（](?:[^()（）]|\([^()]*\))*[)）]"
# A full stop after a word too long to be an initial or "St.", unless lower case follows.
_AFTER_SENTENCE = r"""((?:[\p{L}\p{M}\d]{4}|[\p{Lu}\d]{2}| \p{Ll}{3}|["”»])\.["”]?) [^\p{Ll}].*|([。।]).*"""


def first_sentences(prose: pl.Series) -> pl.Series:
    """Each first paragraph's first sentence, less its brackets, which hold dates and pronunciations."""
    lead = prose.str.head(_LEAD_CHARACTERS).str.replace_all(_NOT_PARAGRAPHS, "").str.strip_chars()
    sentences = (
        lead.str.splitn("\n\n", 2)
        .struct[0]
        .str.head(_PARAGRAPH_CHARACTERS)
        .str.replace_all(_ELISION, "$1’")
        .str.replace_all(_MARKUP, "")
        .str.replace_all(_BRACKETS, "")
        .str.replace_all(r"\s\s+|[^\S ]", " ")
        .str.replace_all(r"(?: ,)* ([,.])( |$)", "$1$2")
        .str.replace(_AFTER_SENTENCE, "$1$2")
        .str.strip_chars(" ,;:")
    )
    shortened = sentences.str.head(MAX_CHARACTERS - 1).str.replace(r" \S{0,30}$", "") + "…"
    return sentences.zip_with(sentences.str.len_chars() <= MAX_CHARACTERS, shortened)
