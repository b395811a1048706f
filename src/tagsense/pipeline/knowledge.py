"""The knowledge base built from the posts themselves, in Wikipedia's stored form.

An entity is a recurring phrase that people mark: as a hashtag, as a mention, or with capitals in
mid-sentence. Its link probability is the share of the posts holding it in which it is marked. Its in-links
are the hashtags that it occurs with twice or more.
"""

import operator
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.counts import Total, at_least, incidence, renumbered, row_numbers, together
from tagsense.base.files import Files
from tagsense.graph.post_words import stored_words
from tagsense.graph.shards import Shard
from tagsense.kb.phrases import PhraseTable, phrase_hashes
from tagsense.kb.store import KnowledgeBase
from tagsense.kb.writing import write_knowledge
from tagsense.pipeline.run import Numbering, Run, ShardIndex
from tagsense.text.frequencies import zipf
from tagsense.text.hashtags import fold_all

LEAST_MARKS = 2
LEAST_LINK_PROBABILITY = 0.1
LEAST_POSTS_TOGETHER = 2
LINKS_PER_HASHTAG = 300  # as a page has only so many links; it also bounds the cost of entity edges
EDGES_PER_ENTITY = 30
COMMONEST_ZIPF = 5.6  # "the", "good" and "new" name nothing, however they are written
MARKS_BATCH = 500_000


def knowledge_from_posts(
    run: Run, split: pl.DataFrame, capitalised: pl.DataFrame, tags: Numbering, lang: str
) -> KnowledgeBase:
    candidates = _candidates(split, capitalised, lang)
    phrases = _numbered(_with_holders(run, candidates))
    run.files.write_table("phrases", phrases)
    entities = phrases.filter(pl.col("entity").is_not_null()).sort("entity")
    rows = np.arange(len(entities))
    about = write_knowledge(
        run.files / "kb",
        source="posts",
        lang=lang,
        fingerprint=f"{int(entities['hash'].to_numpy().sum()):016x}",
        entities=entities.select("title"),
        anchors=entities.select(phrase="title", articles="holders"),
        senses=pl.DataFrame({"anchor": rows, "entity": rows, "links": entities["marks"]}),
        in_links=_in_links(run, candidates, entities, tags),
        pages=len(tags),
    )
    return KnowledgeBase(run.files / "kb", about)


def _candidates(split: pl.DataFrame, capitalised: pl.DataFrame, lang: str) -> pl.DataFrame:
    """hash, title, marks and from_mention of each phrase that is marked often enough."""
    words = pl.col("words").list.join(" ")
    marks = pl.concat(
        [
            capitalised.select(title="phrase", marks="posts", mention=False),
            split.select(title=words, marks="as_hashtag", mention=False),
            split.select(title=words, marks="as_mention", mention=True),
        ]
    ).filter(pl.col("marks") > 0, pl.col("title").str.contains(r"\p{L}"), pl.col("title").str.len_chars() > 1)
    hashes = [phrase_hashes(part["title"]) for part in marks.iter_slices(MARKS_BATCH)]
    phrases = (
        marks.with_columns(hash=np.concatenate([np.empty(0, np.uint64), *hashes]))
        .filter(pl.col("hash") != 0, pl.col("marks").sum().over("hash") >= LEAST_MARKS)
        .sort("mention", "marks", "title", descending=[False, True, False])
        .group_by("hash")
        .agg(
            pl.col("title").first(),
            pl.col("marks").sum(),
            # A handle stays a handle until people also write it twice in another way.
            from_mention=(pl.col("marks") * ~pl.col("mention")).sum() < LEAST_MARKS,
        )
        .sort("title", "hash")
    )
    return phrases.filter(zipf(fold_all(phrases["title"]), lang) < COMMONEST_ZIPF)


def _with_holders(run: Run, phrases: pl.DataFrame) -> pl.DataFrame:
    """Add `holders`, the posts that hold each phrase, and `entity` as an earlier run numbered it."""
    table = run.scratch / "candidates"
    PhraseTable.of(phrases["title"]).write(table)
    counts = run.map(partial(_spot, run.files, run.scratch, table, len(phrases)), "Counting phrases")
    holders = sum(counts, np.zeros(len(phrases), int))
    phrases = phrases.with_columns(holders=holders, entity=pl.lit(None, pl.Int32))
    if run.earlier is None:
        return phrases
    return (
        pl.concat([run.earlier.files.table("phrases"), phrases])
        .group_by("hash")
        .agg(
            pl.col("title").first(),
            pl.col("marks").max(),
            pl.col("from_mention").last(),
            pl.col("holders").sum(),
            pl.col("entity").first(),
        )
        .sort("title", "hash")
    )


def _numbered(phrases: pl.DataFrame) -> pl.DataFrame:
    """New entities are numbered after the earlier ones, which keep their numbers."""
    entity = pl.col("entity")
    new = entity.is_null() & (pl.col("marks") >= LEAST_LINK_PROBABILITY * pl.col("holders"))
    number = (entity.count() + new.cum_sum() - 1).cast(pl.Int32)
    return phrases.with_columns(entity=pl.when(new).then(number).otherwise(entity))


def _in_links(run: Run, candidates: pl.DataFrame, entities: pl.DataFrame, tags: Numbering) -> pl.DataFrame:
    numbers = candidates.join(entities, on="hash", how="left", maintain_order="left")["entity"]
    run.scratch.write_array("candidate_entities", numbers.fill_null(-1).to_numpy())
    shape = len(tags), len(entities)
    first = csr_array(shape, dtype=np.int32)
    if earlier := run.earlier:
        rows = tags.numbers(earlier.hashtags["hashtag"])
        first = renumbered(earlier.tag_entity, rows, earlier.entities["entity"].to_numpy(), shape)
    total = Total(operator.add, first)
    for part in run.map(partial(_tag_entities, run.scratch, tags, len(entities)), "Relating phrases"):
        total.add(part)
    counts = at_least(total.result(), LEAST_POSTS_TOGETHER)
    links = pl.DataFrame({"entity": counts.indices, "page": row_numbers(counts), "posts": counts.data})
    return links.filter(pl.col("posts").rank("ordinal", descending=True).over("page") <= LINKS_PER_HASHTAG)


def _spot(files: Files, scratch: Files, table: Files, count: int, shard: Shard) -> np.ndarray:
    """Note which candidates each post holds, and count each one's posts."""
    words = stored_words(files, shard)
    spots = PhraseTable.read(table).spot(words.hashes, words.offsets)
    held = incidence(words.post[spots.first], spots.anchor, (shard.size, count))
    (scratch / shard.name).write_matrix("candidates", held.astype(bool))
    return np.bincount(held.indices, minlength=count)


def _tag_entities(scratch: Files, tags: Numbering, count: int, shard: Shard) -> csr_array:
    held = (scratch / shard.name).matrix("candidates")
    entity = scratch.array("candidate_entities")[held.indices]
    post_entity = incidence(row_numbers(held)[entity >= 0], entity[entity >= 0], (shard.size, count))
    return together(ShardIndex(scratch, shard).post_tag(tags), post_entity)
