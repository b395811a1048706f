"""TMX 1.4b, the format in which translation memories are exchanged."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import polars as pl

from tagsense import __version__
from tagsense.base.errors import TagsenseError
from tagsense.base.escaping import NOT_XML
from tagsense.base.outputs import protect, whole_file
from tagsense.tables.arguments import FilePath
from tagsense.text.languages import checked_language, known_language

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def is_tmx(path: object) -> bool:
    return isinstance(path, str | PathLike) and Path(path).suffix.lower() == ".tmx"


def read_tmx(path: Path, languages: tuple[str, str]) -> pl.DataFrame:
    """A column for each of the two languages, with null where a unit lacks it."""
    protect(path)
    try:
        root = ElementTree.parse(path.expanduser()).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # the last two: its encoding
        raise TagsenseError(f"{path} is not valid TMX: {error}") from error
    rows, present = [], set()
    for unit in root.iterfind(".//{*}tu"):
        texts: dict[str | None, str] = {}
        for variant in unit.iterfind("{*}tuv"):
            lang = (variant.get(_LANG) or variant.get("lang") or "").lower().replace("_", "-")
            text = "".join(map(_text, variant.iterfind("{*}seg"))).strip()
            texts = {known_language(lang): text, **texts, lang: text}
            present.add(lang)
        rows.append([texts.get(lang) or None for lang in languages])
    if not any(map(all, rows)):
        found = ", ".join(sorted(present)) or "no translation unit"
        raise TagsenseError(f"{path} has no pair in {' and '.join(languages)}: it has {found}")
    return pl.DataFrame(rows, dict.fromkeys(languages, pl.String), orient="row")


def write_tmx(pairs: Iterable[tuple[str, str]], path: FilePath, source_lang: str, target_lang: str) -> None:
    """Write pairs of posts as a translation memory.

    Args:
        pairs: Each post with its translation. Pairs with an empty side are left out.
        path: The file to write.
        source_lang: The posts' language, such as `en` or `en-CA`.
        target_lang: The translations' language.

    Example:
        >>> write_tmx([("Good night", "Bonne nuit")], "memory.tmx", "en", "fr")
    """
    languages = [checked_language(lang).replace("_", "-") for lang in (source_lang, target_lang)]
    root = Element("tmx", version="1.4")
    header = {"creationtool": "tagsense", "creationtoolversion": __version__, "o-tmf": "tagsense"}
    header |= {"segtype": "block", "adminlang": "en", "srclang": languages[0], "datatype": "plaintext"}
    SubElement(root, "header", header)
    body = SubElement(root, "body")
    for pair in filter(all, pairs):
        unit = SubElement(body, "tu")
        for lang, text in zip(languages, pair, strict=True):
            SubElement(SubElement(unit, "tuv", {_LANG: lang}), "seg").text = NOT_XML.sub(" ", text)
    ElementTree.indent(root)
    with whole_file(Path(path)) as draft:
        ElementTree.ElementTree(root).write(draft, encoding="utf-8", xml_declaration=True)


def _text(segment: Element) -> str:
    """Of the inline elements only `hi` holds the segment's words. The others hold a file format's markup."""
    parts, pending = [], list[Element | str]([segment])
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif item is segment or item.tag.rpartition("}")[2] == "hi":
            parts.append(item.text or "")
            pending += [part for child in reversed(item) for part in (child.tail or "", child)]
    return "".join(parts)
