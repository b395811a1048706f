"""The knowledge bases in the user's data folder."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from platformdirs import user_data_path

from tagsense.base.errors import TagsenseError
from tagsense.base.folders import MANIFEST
from tagsense.base.progress import warn
from tagsense.kb.store import KnowledgeBase
from tagsense.text.languages import known_language, same_language, wiki_code

_LISTED = {
    "name": pl.String,
    "lang": pl.String,
    "dump_date": pl.String,
    "entities": pl.Int64,
    "bytes": pl.Int64,
    "path": pl.String,
}


def data_folder() -> Path:
    return Path(os.environ.get("TAGSENSE_HOME") or user_data_path("tagsense", appauthor=False))


def wiki_name(name: str) -> str:
    """The short name of a wiki, however it is typed: `fr` for `FRwiki`, `no` for `nb`."""
    name = name.strip().lower().removesuffix("wiki").replace("_", "-")
    return wiki_code(name) if known_language(name) == name else name


def installed_path(name: str) -> Path:
    return data_folder() / "kb" / wiki_name(name)


def installed() -> dict[str, KnowledgeBase]:
    """Every installed knowledge base by name. A damaged one is reported and left out."""
    found = {}
    for manifest in sorted((data_folder() / "kb").glob(f"[!.]*/{MANIFEST}")):
        try:
            found[manifest.parent.name] = KnowledgeBase.open(manifest.parent)
        except TagsenseError as error:
            warn(str(error))
    return found


def installed_for(lang: str) -> KnowledgeBase | None:
    """The largest installed Wikipedia in a language: `en` before `simple`, `hr` before `bs` for Croatian."""
    close = [kb for kb in installed().values() if kb.lang and same_language(kb.lang, lang)]
    exact = [kb for kb in close if kb.lang and wiki_code(kb.lang) == wiki_code(lang)]
    return max(exact or close, key=len, default=None)


def find_kb(kb: str | Path | KnowledgeBase) -> KnowledgeBase:
    """Open a knowledge base by its folder, or by the name it was installed under."""
    if isinstance(kb, KnowledgeBase):
        return kb
    path = Path(kb).expanduser()
    if len(path.parts) == 1 and not (path / MANIFEST).exists():
        if installed_path(path.name).is_dir():
            return KnowledgeBase.open(installed_path(path.name))
        if not path.exists():
            raise TagsenseError(
                f"{kb} is neither a folder nor an installed knowledge base: "
                "see tagsense kb list, or get one with tagsense kb install WIKI"
            )
    return KnowledgeBase.open(path)


def summary(kb: KnowledgeBase) -> dict[str, Any]:
    """Where a knowledge base came from, and what it holds."""
    return {
        "source": kb.kind,
        "wiki": kb.about.get("wiki"),
        "lang": kb.lang,
        "dump_date": kb.about.get("dump_date"),
        **kb.about["counts"],
        "pages": kb.pages,
        "wikidata_ids": int(np.count_nonzero(kb.files.array("wikidata"))) if kb.files.has("wikidata") else 0,
        "bytes": sum(path.stat().st_size for path in kb.files.elsewhere.values()),
        "fingerprint": kb.fingerprint,
    }


def list_kbs() -> pl.DataFrame:
    """List the installed knowledge bases.

    Returns:
        Columns name, lang, dump_date, entities, bytes and path.

    Example:
        >>> list_kbs()["name"].to_list()  # doctest: +SKIP
        ['simple']
    """
    rows = [
        summary(kb) | {"name": name, "path": str(installed_path(name))} for name, kb in installed().items()
    ]
    return pl.DataFrame(rows, schema=_LISTED)
