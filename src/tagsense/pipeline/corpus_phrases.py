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

from tagsense.base.counts import Total, at_least, column_counts, incidence, renumbered, row_numbers, together
from tagsense.base.files import Files
from tagsense.base.hashtable import MISSING
from tagsense.graph.shards import Shard
from tagsense.kb.indexing import NO_IN_LINKS, write_knowledge
from tagsense.kb.phrases import MAX_WORDS, PhraseTable, Spots, phrase_hashes
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.spots import spot_anchors, take
from tagsense.pipeline.run import Numbering, Run
from tagsense.text.frequencies import zipf
from tagsense.text.normalize import fold_all
from tagsense.text.words import BREAK, CAPITAL, OPENS, PAUSE, TAG, Words

# Guesses.
MIN_MARKS = 2
MIN_LINK_PROBABILITY = 0.1
MIN_POSTS_TOGETHER = 2
LINKS_PER_HASHTAG = 300  # as a page has only so many links; it also bounds the cost of entity edges
COMMONEST_ZIPF = 5.6  # "the", "good" and "new" name nothing, however they are written
MARKS_BATCH = 500_000

CAPITALISED = pl.Schema({"phrase": pl.String, "posts": pl.Int64})
HEADLINE_SHARE = 0.6  # with more capitals than this a post is a headline, or shouted
HEADLINE_WORDS = 5
# Capitals that grammar asks for.
_ALWAYS_CAPITAL = ["i", "i'm", "i’m", "i've", "i’ve", "i'll", "i’ll", "i'd", "i’d", "rt"]


def knowledge_from_posts(
    run: Run, split: pl.DataFrame, capitalised: pl.DataFrame, lang: str, with_links: bool
) -> KnowledgeBase:
    """The phrases need no in-links where Wikipedia gives the entity edges."""
    phrases = _with_earlier(run, _candidates(split, capitalised, lang))
    table = PhraseTable.of(phrases["title"])
    table.write(run.scratch / "candidates")
    holders = sum(run.map(partial(_spot, run.files, run.scratch, len(phrases)), "Counting phrases"))
    phrases = _numbered(phrases.with_columns(pl.col("holders") + holders))
    run.files.write_table("phrases", phrases)
    entity_of_candidate = np.append(phrases["entity"].fill_null(MISSING).to_numpy(), np.int32(MISSING))
    run.scratch.write_array("candidate_entities", entity_of_candidate)
    entities = phrases.filter(pl.col("entity").is_not_null()).sort("entity")
    rows, tags = np.arange(len(entities)), Numbering(run.scratch / "tags")
    about = write_knowledge(
        run.files / "kb",
        source="posts",
        lang=lang,
        fingerprint=f"{int(entities['hash'].to_numpy().sum()):016x}",
        entities=entities.select("title"),
        anchors=entities.select(phrase="title", articles="holders"),
        senses=pl.DataFrame({"anchor": rows, "entity": rows, "links": entities["marks"]}),
        in_links=_in_links(run, tags, len(entities)) if with_links else NO_IN_LINKS,
        pages=len(tags) if with_links else 1,
        table=PhraseTable(table.keys, entity_of_candidate[table.values]),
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
        .filter(pl.col("hash") != 0, pl.col("marks").sum().over("hash") >= MIN_MARKS)
        .sort("mention", "marks", "title", descending=[False, True, False])
        .group_by("hash")
        .agg(
            pl.col("title").first(),
            pl.col("marks").sum(),
            # A handle stays a handle until people also write it twice in another way.
            from_mention=(pl.col("marks") * ~pl.col("mention")).sum() < MIN_MARKS,
        )
        .sort("title", "hash")
    )
    return phrases.filter(zipf(fold_all(phrases["title"]), lang, small=True) < COMMONEST_ZIPF)


def _with_earlier(run: Run, phrases: pl.DataFrame) -> pl.DataFrame:
    """Add `holders`, the earlier posts that hold each phrase, and `entity` as an earlier run numbered it."""
    phrases = phrases.with_columns(holders=pl.lit(0, pl.Int64), entity=pl.lit(None, pl.Int32))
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
    new = entity.is_null() & (pl.col("marks") >= MIN_LINK_PROBABILITY * pl.col("holders"))
    number = (entity.count() + new.cum_sum() - 1).cast(pl.Int32)
    return phrases.with_columns(entity=pl.when(new).then(number).otherwise(entity))


def _in_links(run: Run, tags: Numbering, count: int) -> pl.DataFrame:
    shape = len(tags), count
    first = csr_array(shape, dtype=np.int32)
    if earlier := run.earlier:
        rows = tags.numbers(earlier.hashtags["hashtag"])
        first = renumbered(earlier.tag_entity, rows, earlier.entities["entity"].to_numpy(), shape)
    total = Total(operator.add, first)
    for part in run.map(partial(_tag_entities, run.scratch, count), "Relating phrases"):
        total.add(part)
    counts = at_least(total.result(), MIN_POSTS_TOGETHER)
    links = pl.DataFrame({"entity": counts.indices, "page": row_numbers(counts), "posts": counts.data})
    return links.filter(pl.col("posts").rank("ordinal", descending=True).over("page") <= LINKS_PER_HASHTAG)


def _spot(files: Files, scratch: Files, count: int, shard: Shard) -> np.ndarray:
    """Keep a shard's spots for the later passes, and count each candidate's posts."""
    words = shard.words(files)
    spots = spot_anchors(PhraseTable.read(scratch / "candidates"), words)
    held = incidence(words.post[spots.first], spots.anchor, (shard.size, count), bool)
    (scratch / shard.name).write_array("spots", np.stack(spots))
    (scratch / shard.name).write_matrix("candidates", held)
    return column_counts(held)


def phrase_spots(scratch: Files, shard: Shard) -> Spots:
    """The spots of the candidates that became entities."""
    first, length, candidate = (scratch / shard.name).array("spots")
    anchor = scratch.array("candidate_entities")[candidate]
    return take(Spots(first, length, anchor), anchor != MISSING)


def _tag_entities(scratch: Files, count: int, shard: Shard) -> csr_array:
    held = (scratch / shard.name).matrix("candidates")
    entity = scratch.array("candidate_entities")[held.indices]
    post_entity = incidence(row_numbers(held)[entity >= 0], entity[entity >= 0], (shard.size, count))
    return together(scratch.matrix("post_tag")[shard.rows], post_entity)


def capitalised_phrases(words: Words, texts: pl.Series) -> pl.DataFrame:
    """Each whole run of capitalised words that does not open a sentence, as written, with its posts."""
    flags, post = words.flags, words.post
    plain = flags & TAG == 0
    capital = plain & (flags & CAPITAL != 0) & ~words.vocabulary.is_in(_ALWAYS_CAPITAL).to_numpy()[words.word]
    goes_on = capital & np.roll(capital, 1) & (flags & (PAUSE | BREAK) == 0)
    first = np.flatnonzero(capital & ~goes_on)
    last = np.flatnonzero(capital & ~np.roll(goes_on, -1))

    plain_words, capitals = (np.bincount(post[chosen], minlength=len(texts)) for chosen in (plain, capital))
    headline = (plain_words >= HEADLINE_WORDS) & (capitals > HEADLINE_SHARE * plain_words)
    kept = (flags[first] & OPENS == 0) & (last - first < MAX_WORDS) & ~headline[post[first]]
    first, last = first[kept], last[kept]
    start = words.start[first]
    phrases = texts.gather(post[first]).str.slice(pl.Series(start), pl.Series(words.end[last] - start))
    found = pl.DataFrame({"post": post[first], "phrase": phrases.str.replace_all(r"\s+", " ")})
    return found.unique().group_by("phrase").len("posts").cast(CAPITALISED)
