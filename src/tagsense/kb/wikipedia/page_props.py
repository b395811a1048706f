"""A wiki's page_props table: Wikidata ids, disambiguation pages and hidden categories, in any language."""

import re
from dataclasses import dataclass
from typing import Self

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.kb.wikipedia.dump import HEADER_BYTES, PIECE_BYTES, Dump, SiteInfo

# A quote inside a value has a backslash before it, so no value can pass for a row.
_ROW = re.compile(rb"\((\d{1,18}), ?'(wikibase_item|disambiguation|hiddencat)', ?'[Qq]?(\d{0,18})'")
_SCHEMA = pl.Schema({"id": pl.Int64, "name": pl.String, "item": pl.Int64})


@dataclass(frozen=True)
class PageProps:
    """Pages are given by their ids."""

    disambiguation: pl.Series
    hidden_categories: pl.Series
    wikidata: pl.DataFrame
    """Columns id and wikidata, the number after the Q."""

    @classmethod
    def read(cls, files: list[Dump], site: SiteInfo) -> Self:
        rows = pl.concat([_SCHEMA.to_frame(), *(_read_rows(file, site) for file in files)])
        name = pl.col("name")
        return cls(
            rows.filter(name == "disambiguation")["id"],
            rows.filter(name == "hiddencat")["id"],
            rows.filter(name == "wikibase_item").select("id", wikidata="item").unique("id", keep="last"),
        )


def _read_rows(file: Dump, site: SiteInfo) -> pl.DataFrame:
    header = file.head(HEADER_BYTES)
    if b"page_props" not in header:
        raise TagsenseError(f"{file.path} is a table other than page_props, which is the only one needed")
    database = re.search(rb"(?m)^-- Host:.*Database: (\w+)", header)
    if database and "." not in site.name and database[1].decode() != site.name:
        raise TagsenseError(f"{file.path} is of {database[1].decode()}, and the dump is of {site.name}")
    parts, last = [_SCHEMA.to_frame()], b""
    with file.open() as sql:
        while block := b"".join(sql.readlines(PIECE_BYTES)):
            found = pl.DataFrame(_ROW.findall(block), dict.fromkeys(_SCHEMA, pl.Binary), orient="row")
            parts.append(found.cast(pl.String).cast(_SCHEMA, strict=False))
            last = block.rstrip().rpartition(b"\n")[2] or last
    if not (last.endswith(b";") or last.startswith(b"--")):
        raise TagsenseError(f"{file.path} is cut short: download it again")
    return pl.concat(parts)
