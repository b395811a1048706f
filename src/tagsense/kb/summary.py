"""Knowledge bases as rows, for people to read."""

from typing import Any

import polars as pl

from tagsense.kb.installed import installed, installed_path
from tagsense.kb.store import KnowledgeBase

_LISTED = {
    "name": pl.String,
    "lang": pl.String,
    "dump_date": pl.String,
    "entities": pl.Int64,
    "bytes": pl.Int64,
    "path": pl.String,
}


def summary(kb: KnowledgeBase) -> dict[str, Any]:
    """Where a knowledge base came from, and what it holds."""
    return {
        "source": kb.kind,
        "wiki": kb.about.get("wiki"),
        "lang": kb.lang,
        "dump_date": kb.about.get("dump_date"),
        **kb.about["counts"],
        "pages": kb.pages,
        "bytes": sum(path.stat().st_size for path in kb.files.elsewhere.values()),
        "fingerprint": kb.fingerprint,
    }


def list_kbs() -> pl.DataFrame:
    """The installed knowledge bases."""
    rows = [
        summary(kb) | {"name": name, "path": str(installed_path(name))} for name, kb in installed().items()
    ]
    return pl.DataFrame(rows, schema=_LISTED)
