"""The entities of each post: Wikipedia's pages, with the corpus's own phrases beside them.

Each shard's links are stored as the linkers gave them. Which of them count depends on all the posts, so it
is decided afresh by every `add`: unsupported links of hashtags go, and two names of one thing become one.
"""

from dataclasses import dataclass
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from tagsense.base.arrays import offsets_of
from tagsense.base.counts import (
    Tally,
    Total,
    cells,
    column_counts,
    incidence,
    renumbered,
    row_numbers,
    together,
)
from tagsense.base.files import Files
from tagsense.base.workers import Workers
from tagsense.graph.shards import Shard
from tagsense.kb.phrases import phrase_hashes
from tagsense.kb.store import QUALIFIER, KnowledgeBase, category_lists
from tagsense.linking.linker import Linker, link_spots
from tagsense.linking.spots import spot_pages, take
from tagsense.pipeline.corpus_phrases import phrase_spots
from tagsense.pipeline.run import Numbering, Run
from tagsense.pipeline.self_links import TagCounts, self_links
from tagsense.text.languages import same_language

ONE_WORD = 1  # the stored value of a one-word link; a longer one is 2
# Guesses. If unsupported tags make this much of a page's one-word links, the rest are the same word unsigned.
MIN_UNSUPPORTED_POSTS, MIN_UNSUPPORTED_SHARE = 5, 0.2
SAME_NAME_SHARE = 0.5  # a phrase is a page's name if this share of its uses are linked to that page
TAG_PAGE_SHARE = 1 / 3  # of a tag's posts, for the page that it names

_PHRASE_PAGES = pl.Schema({"phrase": pl.Int64, "page": pl.Int64, "posts": pl.Int64})


@dataclass(frozen=True)
class Linkers:
    """Entities are numbered through the Wikipedias and then the phrases, which `add` can extend."""

    wikipedias: list[Linker]
    phrases: Linker | None

    @property
    def kbs(self) -> list[KnowledgeBase]:
        return [linker.kb for linker in (*self.wikipedias, self.phrases) if linker]

    @property
    def offsets(self) -> np.ndarray:
        return offsets_of(np.array([len(kb) for kb in self.kbs]))


class _Unsupported(NamedTuple):
    """One-word links that do not count: in the posts of a tag, or in any post."""

    by_tag: csr_array
    everywhere: np.ndarray


def write_entities(run: Run, linkers: Linkers, shards: list[Shard], words: Numbering) -> None:
    """Link the new shards, and store the entities of all `shards`."""
    phrase_pages = Tally(run.earlier.files.table("phrase_pages") if run.earlier else _PHRASE_PAGES.to_frame())
    for part in run.map(partial(_link, run.files, run.scratch, linkers), "Linking"):
        phrase_pages.add(part)

    size, (post_tag, counted) = int(linkers.offsets[-1]), map(run.scratch.matrix, ("post_tag", "counted"))
    tag_posts = column_counts(counted)
    with Workers(run.workers.threads) as workers:
        links = [_stored_links(run.files, shard, size) for shard in shards]
        tags = [[matrix[shard.rows] for shard in shards] for matrix in (post_tag, counted)]
        own_links = workers.start(_own_links, run, workers, linkers, links, tags[1], tag_posts, words)
        entities = _describe(run, linkers, np.flatnonzero(sum(column_counts(part) for part in links)))
        pairs = phrase_pages.result()
        run.files.write_table("phrase_pages", pairs)
        names, own = _names_of_pages(entities, pairs), own_links.result()
        unsupported = _unsupported(own, links, (post_tag.shape[1], size))
        same = _same_entities(entities, names, unsupported.everywhere)
        linked = list(
            workers.map(lambda pair: _select(*pair, unsupported, same), zip(links, tags[0], strict=True))
        )
        del links
        counts = workers.start(_tag_counts, workers, tags[1], linked)
        is_used = _write_used(run.files, linkers.kbs[0], entities, vstack(linked, format="csr"))
        tag_entity = counts.result()
    run.files.write_matrix("tag_entity", _used_columns(tag_entity, is_used))
    run.files.write_array("tag_page", _tag_pages(own, same, tag_entity, tag_posts, np.cumsum(is_used) - 1))


def _write_used(
    files: Files, kb: KnowledgeBase, entities: pl.DataFrame, post_entity: csr_array
) -> np.ndarray:
    """Store the entities that some post has, with their posts and in-links. Returns which they are."""
    posts = column_counts(post_entity)
    used = np.flatnonzero(posts)
    files.write_matrix("post_entity", _used_columns(post_entity, posts > 0))
    entities = entities.filter(posts[entities["entity"].to_numpy()] > 0)
    files.write_table("entities", entities.with_columns(posts=posts[used]))
    in_links = kb.in_links[used[used < len(kb)]]
    in_links.resize(len(used), kb.pages)
    files.write_matrix("entity_in_links", in_links)
    return posts > 0


def _used_columns(matrix: csr_array, is_used: np.ndarray) -> csr_array:
    rows = np.arange(matrix.shape[0])
    return renumbered(matrix, rows, np.cumsum(is_used) - 1, (len(rows), int(is_used.sum())))


def _link(files: Files, scratch: Files, linkers: Linkers, shard: Shard) -> pl.DataFrame:
    """Store a shard's links. Returns how often each phrase is linked to each page, or to none (-1)."""
    words, offsets = shard.words(files), linkers.offsets
    wiki_of_post = _wiki_of_posts(files, shard, linkers.wikipedias)
    found = []
    for number, linker in enumerate(linkers.wikipedias):
        spots = spot_pages(linker.kb, words)
        if len(linkers.wikipedias) > 1:
            spots = take(spots, wiki_of_post[words.post[spots.first]] == number)
        found.append(link_spots(linker, words, spots))
    if linkers.phrases:
        found.append(link_spots(linkers.phrases, words, phrase_spots(scratch, shard)))
    spans = pl.concat(
        pl.DataFrame({"first": each.spots.first, "length": each.spots.length, "entity": each.entity + offset})
        for each, offset in zip(found, offsets, strict=False)
    )
    post, entity = words.post[spans["first"].to_numpy()], spans["entity"].to_numpy()
    shape, long = (shard.size, int(offsets[-1])), (spans["length"] > 1).to_numpy()
    links = incidence(post, entity, shape, np.uint8) + incidence(post[long], entity[long], shape, np.uint8)
    files.write_matrix(f"links/{shard.number:06}", links)

    is_page = pl.col("entity") < offsets[len(linkers.wikipedias)]
    phrases = spans.filter(~is_page) if linkers.wikipedias else spans.clear()
    # By their last word, so that "Holocaust" meets "the Holocaust".
    pairs = phrases.join(spans.filter(is_page), on=pl.col("first") + pl.col("length"), how="left")
    pairs = pairs.select(phrase="entity", page=pl.col("entity_right").fill_null(-1))
    return pairs.group_by("phrase", "page").len("posts").cast(_PHRASE_PAGES)


def _wiki_of_posts(files: Files, shard: Shard, wikipedias: list[Linker]) -> np.ndarray:
    """A post is linked with the Wikipedia of its language, or else with the first."""
    wiki = np.zeros(shard.size, np.int8)
    for number, linker in enumerate(wikipedias[1:], 1):
        langs = shard.read(files, ["lang"]).to_series()
        served = [lang for lang in langs.unique().drop_nulls() if same_language(lang, linker.lang)]
        wiki[langs.is_in(served).fill_null(False).to_numpy()] = number
    return wiki


def _stored_links(files: Files, shard: Shard, size: int) -> csr_array:
    links = files.matrix(f"links/{shard.number:06}")
    return csr_array((links.data, links.indices, links.indptr), (shard.size, size))


def _tag_counts(workers: Workers, post_tags: list[csr_array], post_entities: list[csr_array]) -> csr_array:
    total = Total(add, csr_array((post_tags[0].shape[1], post_entities[0].shape[1]), dtype=np.int32))
    for part in workers.map(lambda pair: together(*pair), zip(post_tags, post_entities, strict=True)):
        total.add(part)
    return total.result()


def _own_links(
    run: Run,
    workers: Workers,
    linkers: Linkers,
    links: list[csr_array],
    tags: list[csr_array],
    tag_posts: np.ndarray,
    words: Numbering,
) -> pl.DataFrame:
    """`self_links` of every Wikipedia. With TagMe as published there are none, so no link is dropped."""
    schema = {"tag": pl.Int64, "entity": pl.Int64, "posts": pl.Int64}
    found = [pl.DataFrame(schema=schema | dict.fromkeys(("whole", "is_title", "supported"), pl.Boolean))]
    judged = linkers.wikipedias if run.settings.read_tags and run.settings.linker != "tagme" else []
    for linker, offset in zip(judged, linkers.offsets, strict=False):
        pages = _tag_counts(workers, tags, [part[:, offset : offset + len(linker.kb)] > 0 for part in links])
        counts = TagCounts(tag_posts, pages, run.files.matrix("tag_word"), words)
        own = self_links(linker.kb, run.files.table("hashtags", ["words"]).to_series(), counts)
        found.append(own.with_columns(pl.col("entity") + offset))
    return pl.concat(found, how="vertical_relaxed")


def _unsupported(own: pl.DataFrame, links: list[csr_array], shape: tuple[int, int]) -> _Unsupported:
    own = own.filter(~pl.col("supported"))
    by_tag = incidence(own["tag"].to_numpy(), own["entity"].to_numpy(), shape)
    ambiguous = own.filter(~pl.col("is_title"))
    posts = np.bincount(ambiguous["entity"], ambiguous["posts"], shape[1])
    one_word = sum(np.bincount(part.indices[part.data == ONE_WORD], minlength=shape[1]) for part in links)
    return _Unsupported(by_tag, posts >= np.maximum(MIN_UNSUPPORTED_POSTS, MIN_UNSUPPORTED_SHARE * one_word))


def _describe(run: Run, linkers: Linkers, entities: np.ndarray) -> pl.DataFrame:
    """What queries show of each entity, so that they need not open a knowledge base."""
    parts = []
    for kb, offset in zip(linkers.kbs, linkers.offsets, strict=False):
        rows = entities[(entities >= offset) & (entities < offset + len(kb))] - offset
        handles = np.zeros(0, int)
        if kb.kind == "posts":
            handles = run.files.table("phrases").filter("from_mention")["entity"].to_numpy()
        parts.append(
            kb.describe(rows).with_columns(
                pl.col("entity") + int(offset),
                categories=category_lists(kb, rows),
                source=pl.lit(kb.kind),
                from_mention=np.isin(rows, handles),
            )
        )
    return pl.concat(parts)


def _names_of_pages(entities: pl.DataFrame, phrase_pages: pl.DataFrame) -> pl.DataFrame:
    """Each `phrase` that is only another name for a `page`.

    A phrase of several words stays beside a page with another title, as it may be the better explanation.
    """
    titles = entities.select(pl.col("entity").cast(pl.Int64), pl.col("title").str.replace(QUALIFIER, ""))
    names = (
        phrase_pages.filter(pl.col("posts") > SAME_NAME_SHARE * pl.col("posts").sum().over("phrase"))
        .join(titles, left_on="phrase", right_on="entity")
        .join(titles, left_on="page", right_on="entity", suffix="_of_page")
    )
    alike = phrase_hashes(names["title"]) == phrase_hashes(names["title_of_page"])
    return names.filter(alike | names["title"].str.contains(r"^\w+$").to_numpy())


def _same_entities(entities: pl.DataFrame, names: pl.DataFrame, dropped: np.ndarray) -> np.ndarray:
    """The entity that stands for each: the first page with its Wikidata id, or the page that it names."""
    same = np.arange(len(dropped), dtype=np.int32)
    pages = entities.drop_nulls("wikidata").select("entity", first=pl.col("entity").min().over("wikidata"))
    same[pages["entity"].to_numpy()] = pages["first"].to_numpy()
    names = names.filter(~dropped[names["page"].to_numpy()])
    same[names["phrase"].to_numpy()] = same[names["page"].to_numpy()]
    return same


def _select(links: csr_array, post_tag: csr_array, unsupported: _Unsupported, same: np.ndarray) -> csr_array:
    """A shard's entities. A phrase stays a phrase in a post where its page is unsupported."""
    post, entity = row_numbers(links), same[links.indices]
    refused = post_tag @ unsupported.by_tag
    kept = ~((links.data == ONE_WORD) & unsupported.everywhere[links.indices])
    doubtful = np.flatnonzero((links.data == ONE_WORD) & (np.diff(refused.indptr) > 0)[post])
    kept[doubtful] &= cells(refused, post[doubtful], links.indices[doubtful]) == 0
    unmerged = doubtful[cells(refused, post[doubtful], entity[doubtful]) > 0]
    entity[unmerged] = links.indices[unmerged]
    return incidence(post[kept], entity[kept], links.shape, bool)


def _tag_pages(
    own: pl.DataFrame, same: np.ndarray, tag_entity: csr_array, tag_posts: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """For each tag, the row in the table of entities of the page that all its words name, or -1."""
    named = own.filter("whole", "supported").sort("posts", "entity").unique("tag", keep="last")
    tag, page = named["tag"].to_numpy(), same[named["entity"].to_numpy()]
    usual = cells(tag_entity, tag, page) >= np.maximum(1, TAG_PAGE_SHARE * tag_posts[tag])
    tag_page = np.full(tag_entity.shape[0], -1, np.int32)
    tag_page[tag[usual]] = columns[page[usual]]
    return tag_page
