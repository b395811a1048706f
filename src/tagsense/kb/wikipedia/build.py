"""`build_kb`: three maps over the pieces of a dump, each followed by a merge."""

import hashlib
import json
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.folders import write_folder
from tagsense.base.progress import inform, track, track_bytes
from tagsense.base.workers import Workers, cores
from tagsense.kb.indexing import Categories, write_knowledge
from tagsense.kb.phrases import MAX_WORDS, PhraseTable
from tagsense.kb.store import KIND, KnowledgeBase
from tagsense.kb.wikipedia import links
from tagsense.kb.wikipedia.categories import categories
from tagsense.kb.wikipedia.dump import Dump, SiteInfo
from tagsense.kb.wikipedia.links import Span
from tagsense.kb.wikipedia.page_props import PageProps
from tagsense.kb.wikipedia.pages import Catalogue, Piece, catalogue, read_piece
from tagsense.kb.wikipedia.spill import Spill
from tagsense.text.languages import language_code

SETTINGS = {"max_words": MAX_WORDS, "min_links": links.MIN_LINKS, "title_links": links.TITLE_LINKS}
# A guess: one thread decompresses as fast as this many can parse.
WORKERS_PER_DECODER = 3


def build_kb(
    dumps: str | Path | Iterable[str | Path],
    out: str | Path,
    *,
    lang: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    installed_as: str | None = None,
) -> KnowledgeBase:
    """Build a knowledge base from the dump of one wiki.

    Args:
        dumps: Files, or folders of files, of MediaWiki XML: bz2, gzip or plain. With the wiki's
            page_props.sql.gz among them, entities have Wikidata ids, and disambiguation pages and hidden
            categories are known in any language.
        out: The folder to write.
        lang: The wiki's language. By default, what the dump says.
        workers: How many threads to use. By default, one a core.
        scheduler: The address of a Dask cluster, whose workers must reach `out` by the same path.
        installed_as: The name that `install_kb` gave it, for messages about a damaged folder.

    Returns:
        The knowledge base, opened.

    Example:
        >>> kb = build_kb("frwiki-20270101-pages-articles.xml.bz2", "kb-fr")  # doctest: +SKIP
    """
    files, tables = _find_dumps(dumps)
    site = _common_site(files)
    site = replace(site, lang=language_code(lang) if lang else site.lang)
    props = PageProps.read(tables, site)
    with write_folder(out, KIND) as draft, Workers(workers, scheduler) as pool:
        spill = Spill(draft.scratch)
        pages, spans = _read(files, site, props, spill, pool)
        if not len(pages.entities) and not len(pages.category_pages):
            raise TagsenseError(f"{files[0].path} holds no article and no category")
        in_links, category_graph, labels = _link(pages, spans, site, spill, pool)
        phrases, senses = links.anchors_and_senses(spill.scan("labels", len(spans)), labels)
        table = PhraseTable.of(phrases)
        anchors = _count(table, len(phrases), spans, spill, pool).with_columns(phrase=phrases)
        inputs = sorted((dump.describe() for dump in files + tables), key=lambda each: each["name"])
        draft.about |= write_knowledge(
            draft.files,
            source="wikipedia",
            lang=site.lang,
            fingerprint=_fingerprint(inputs, pages),
            entities=pages.entities,
            redirects=pages.redirects,
            pages=pages.sources,
            anchors=anchors,
            senses=senses,
            table=table,
            in_links=in_links,
            categories=category_graph,
        )
        draft.about |= {"wiki": site.name, "base_url": site.base_url, "dump_date": files[0].date()}
        draft.about |= {"inputs": inputs, "settings": SETTINGS, "installed_as": installed_as}
        draft.about |= {"simplified": site.mixes_chinese, "no_maintenance_categories": True}
    return KnowledgeBase.open(out)


def _find_dumps(given: str | Path | Iterable[str | Path]) -> tuple[list[Dump], list[Dump]]:
    """The files of XML, and those of SQL."""
    paths = [Path(path).expanduser() for path in ([given] if isinstance(given, str | Path) else given)]
    dumps, tables = [], []
    for dump in map(Dump, dict.fromkeys(file for path in paths for file in _files_in(path))):
        if dump.is_index():
            inform(f"{dump.path} is a multistream index, which is not needed")
        elif dump.is_sql():
            tables.append(dump)
        else:
            dumps.append(dump)
    if not dumps:
        raise TagsenseError(f"no XML dump in {', '.join(map(str, paths)) or 'an empty list of files'}")
    return dumps, tables


def _files_in(path: Path) -> list[Path]:
    return sorted([*path.glob("[!.]*.xml*"), *path.glob("*page_props.sql*")]) if path.is_dir() else [path]


def _common_site(dumps: list[Dump]) -> SiteInfo:
    site = dumps[0].site()
    for dump in dumps[1:]:
        if dump.site().base_url != site.base_url:
            raise TagsenseError(f"{dumps[0].path} and {dump.path} are of different wikis: build them apart")
    return site


def _read(
    dumps: list[Dump], site: SiteInfo, props: PageProps, spill: Spill, pool: Workers
) -> tuple[Catalogue, list[Span]]:
    threads = max(1, min(pool.count // WORKERS_PER_DECODER, cores()))
    with closing(_pieces(dumps, threads)) as pieces:  # so that the decoder's threads end on an error too
        shown = track_bytes(pieces, "Reading the dump", sum(dump.size for dump in dumps))
        frames = list(pool.map(partial(read_piece, site, spill), shown))
    if not frames:
        raise TagsenseError(f"{dumps[0].path} holds no page")
    starts = np.cumsum([0, *map(len, frames[:-1])]).tolist()
    return catalogue(pl.concat(frames), props), [Span(*each) for each in enumerate(starts)]


def _pieces(dumps: list[Dump], threads: int) -> Generator[tuple[Piece, int], None, None]:
    """The pieces of all the files, each with how many of their bytes have been read."""
    numbers, before = count(), 0
    for dump in dumps:
        for xml, position in dump.pieces(threads):
            yield Piece(next(numbers), str(dump.path), xml), before + position
        before += dump.size


def _link(
    pages: Catalogue, spans: list[Span], site: SiteInfo, spill: Spill, pool: Workers
) -> tuple[pl.DataFrame, Categories, int]:
    """The in-links, the categories, and how many rows of label counts were spilled."""
    spill.files.write_array("numbers", pages.numbers)
    pages.titles.write(spill.files / "titles")
    resolving = pool.map(partial(links.resolve_piece, spill), spans)
    in_links, memberships, labels = zip(*track(resolving, "Following links", len(spans)), strict=True)
    spill.discard("links", len(spans))
    names = spill.scan("memberships", len(spans)).select("name").unique().collect().to_series()
    graph = categories(pages, names, pl.concat(memberships), site)
    return pl.concat(in_links, rechunk=True), graph, sum(labels)


def _count(table: PhraseTable, size: int, spans: list[Span], spill: Spill, pool: Workers) -> pl.DataFrame:
    """For each of the table's `size` anchors, how often its phrase is written."""
    table.write(spill.files / "phrases")
    counts = np.zeros((len(links.COLUMNS), size), np.int64)
    counting = pool.map(partial(links.count_piece, spill, size), spans)
    for anchors, tallies in track(counting, "Counting phrases", len(spans)):
        counts[:, anchors] += tallies.T
    return pl.DataFrame(dict(zip(links.COLUMNS, counts, strict=True)))


def _fingerprint(inputs: list[dict[str, Any]], pages: Catalogue) -> str:
    """It covers the entities' numbers too, which another release may give otherwise."""
    recipe = json.dumps([sorted(each["fingerprint"] for each in inputs), SETTINGS]).encode()
    return hashlib.sha256(recipe + pages.entities["id"].to_numpy().tobytes()).hexdigest()[:16]
