"""From wikitext to running text, links and a one-sentence description, in linear time."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tagsense.base.compiled import kernel
from tagsense.text.escapes import unescape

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

_END = chr(END)
_VERBATIM = ("nowiki", "pre", "math", "chem", "source", "syntaxhighlight", "timeline", "score", "includeonly")
# Each of these also matches when left open, so that no search fails late and starts over.
_NOT_WIKITEXT = "(?s)<!--.*?(?:-->|\\z)|" + "|".join(
    rf"<(?i-u:{tag})(?: [^<>]*[^/<>])? ?>.*?(?:</(?i-u:{tag}) ?>|\z)" for tag in _VERBATIM
)
_ASIDES = "(?i-u:ref|gallery|table|imagemap)"
_ARGUMENT = r"[^{}\[|=]*"
_MORE_ARGUMENTS = r"(?:\|[^{}\[]*)?\}\}"
# Text in several scripts, as in -{zh-cn:A;zh-tw:B}-: rules that show nothing, the first variant, plain text.
_VARIANT_RULES = (
    (r"-\{\s*[HTDN-]\|[^{}]*\}-", ""),
    (r"-\{(?:[A-Z]\|)?\s*[a-z]{2,3}(?:-[a-zA-Z]+)?\s*:\s*([^;{}]*)[^{}]*\}-", "$1"),
    (r"-\{(?:[A-Z]\|)?([^{}]*)\}-", "$1"),
)
_RULES = (
    (r"\]\]<nowiki", "]]''<nowiki"),  # it ends the link's trail, as the empty italics will
    (_NOT_WIKITEXT, ""),
    (rf"<{_ASIDES}(?: [^<>]*[^/<>])? ?>", "{{"),
    (rf"</{_ASIDES} ?>", "}}"),
    (r"</?(?i-u:br) ?/?>", " "),
    (r"</?[a-zA-Z][^<>\n]*>", ""),
    # The commonest templates that stand for words in mid-sentence.
    (
        rf"\{{\{{(?i-u:(?:lang|langue|transl)\|[a-z-]+|nowrap|nobr|nihongo)\|({_ARGUMENT}){_MORE_ARGUMENTS}",
        "$1",
    ),
    (
        rf"\{{\{{(?:[Cc]onvert|cvt|[Uu]nité|[Nn]ombre|[Dd]ate(?:-| de naissance| de décès)?)\|({_ARGUMENT})"
        rf"(?:\|({_ARGUMENT}))?(?:\|(\d{{3,4}}))?{_MORE_ARGUMENTS}",
        "$1 $2 $3",
    ),
)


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


class Parsed(NamedTuple):
    prose: pl.Series
    """For each page, what a reader sees outside templates, tables, notes and captions."""
    links: pl.DataFrame
    """Columns row (the page's), target as written, label and in_prose."""


def simplify(texts: pl.Series) -> pl.Series:
    """Drop comments, code and HTML tags. Notes and galleries become templates."""
    for signs, rules in ((r"-\{", _VARIANT_RULES), (r"<|\{\{", _RULES)):
        marked = texts.str.contains(signs).arg_true()
        simplified = texts.gather(marked)
        for pattern, replacement in rules:
            simplified = simplified.str.replace_all(pattern, replacement)
        texts = texts.clone().scatter(marked, simplified)
    return texts


def parse(texts: pl.Series) -> Parsed:
    """Split the texts, which have been through `simplify`, into prose and links."""
    joined = texts.str.join(f"{_END}\n").cast(pl.Binary).item()
    text = np.frombuffer(b"\n%b\0" % joined if len(texts) else b"", np.uint8)
    prose, targets, labels = np.empty((3, len(text)), np.uint8)
    rows, in_prose = np.empty(len(text) // 4, np.int32), np.empty(len(text) // 4, bool)
    prose_end, targets_end, labels_end, count = _scan(text, prose, targets, labels, rows, in_prose)
    links = {
        "row": rows[:count].copy(),
        "target": _strings(targets[:targets_end]),
        "label": _strings(labels[:labels_end]),
        "in_prose": in_prose[:count].copy(),
    }
    return Parsed(_strings(prose[:prose_end]), pl.DataFrame(links))


def _strings(data: np.ndarray) -> pl.Series:
    """The scanner's output as a column, with HTML entities decoded."""
    return unescape(pl.Series([data.tobytes()]).cast(pl.String).str.split(_END)[0][:-1])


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


@kernel
def _scan(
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
    at = page = links = last_link = prose_end = targets_end = labels_end = templates = captions = _ZERO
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
                labels_end = _copy(
                    text, _prefix_start(text, last_link, start - 2), start - 2, labels, labels_end
                )
                labels_end = _copy(text, label, end, labels, labels_end - 1)
                labels_end = _copy(text, end + 2, at, labels, labels_end - 1)
                targets_end = _copy(text, start, pipe, targets, targets_end)
                in_prose = not hidden and not _is_special_link(text, start, colon, pipe, end)
                if in_prose:
                    prose_end = _copy(text, label, end, prose, prose_end) - 1
                    prose_end = _copy(text, end + 2, at, prose, prose_end) - 1
                link_pages[links], link_in_prose[links] = page, in_prose
                links, last_link = links + 1, at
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
def _prefix_start(text: np.ndarray, earliest: int, link: int) -> int:
    """Arabic letters join the link after them, since that script writes "the" and "and" as prefixes."""
    while link - 2 >= earliest and 0xD8A1 <= (np.int64(text[link - 2]) << 8 | text[link - 1]) <= 0xD992:
        link -= 2
    return link


@kernel
def _is_special_link(text: np.ndarray, start: int, colon: int, pipe: int, end: int) -> bool:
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
