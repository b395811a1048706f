"""What pages' wikitext says: its running text and its links."""

import html
from typing import NamedTuple

import numpy as np
import polars as pl

from tagsense.kb.wikipedia import scanner

_END = chr(scanner.END)
_VERBATIM = ("nowiki", "pre", "math", "chem", "source", "syntaxhighlight", "timeline", "score", "includeonly")
# Each of these also matches when left open, so that no search fails late and starts over.
_NOT_WIKITEXT = "(?s)<!--.*?(?:-->|\\z)|" + "|".join(
    rf"<(?i-u:{tag})(?: [^<>]*[^/<>])? ?>.*?(?:</(?i-u:{tag}) ?>|\z)" for tag in _VERBATIM
)
_ASIDES = "(?i-u:ref|gallery|table|imagemap)"
_ARGUMENT = r"[^{}\[|=]*"
_MORE_ARGUMENTS = r"(?:\|[^{}\[]*)?\}\}"
_RULES = (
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


class Parsed(NamedTuple):
    prose: pl.Series
    """For each page, what a reader sees outside templates, tables, notes and captions."""
    links: pl.DataFrame
    """Columns row (the page's), target as written, label and in_prose."""


def simplify(texts: pl.Series) -> pl.Series:
    """Drop comments, code and HTML tags. Notes and galleries become templates."""
    marked = texts.str.contains_any(["<", "{{"]).arg_true()
    simplified = texts.gather(marked)
    for pattern, replacement in _RULES:
        simplified = simplified.str.replace_all(pattern, replacement)
    return texts.clone().scatter(marked, simplified)


def parse(texts: pl.Series) -> Parsed:
    """Part the texts, which have been through `simplify`, into prose and links."""
    joined = texts.str.join(f"{_END}\n").cast(pl.Binary).item()
    text = np.frombuffer(b"\n%b\0" % joined if len(texts) else b"", np.uint8)
    prose, targets, labels = np.empty((3, len(text)), np.uint8)
    rows, in_prose = np.empty(len(text) // 4, np.int32), np.empty(len(text) // 4, bool)
    prose_end, targets_end, labels_end, count = scanner.scan(text, prose, targets, labels, rows, in_prose)
    links = {
        "row": rows[:count].copy(),
        "target": _strings(targets[:targets_end]),
        "label": _strings(labels[:labels_end]),
        "in_prose": in_prose[:count].copy(),
    }
    return Parsed(_strings(prose[:prose_end]), pl.DataFrame(links))


def _strings(data: np.ndarray) -> pl.Series:
    """The scanner's output as a column, with HTML entities decoded."""
    joined = pl.Series([data.tobytes()]).cast(pl.String)
    entities = joined.str.extract_all(r"&#?[0-9a-zA-Z]{1,10};")[0].unique()
    decoded = {entity: _character(entity) for entity in entities}
    return (joined.str.replace_many(decoded) if decoded else joined).str.split(_END)[0][:-1]


def _character(entity: str) -> str:
    # html.unescape alone would read "&region;" as "®ion;".
    return html.unescape(entity) if entity[1] == "#" else html.entities.html5.get(entity[1:], entity)
