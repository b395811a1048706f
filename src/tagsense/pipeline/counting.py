"""Last pass over the posts: link them, and count each hashtag's entities, words and fellow hashtags."""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from tagsense.base.counts import Total, incidence, renumbered, row_numbers, together
from tagsense.base.files import Files
from tagsense.graph.graph import Graph
from tagsense.graph.post_words import stored_words
from tagsense.graph.shards import Shard
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.linker import Linker
from tagsense.pipeline.run import Numbering, Run, ShardIndex


class Counts(NamedTuple):
    """Entities are numbered as in the knowledge base."""

    tag_entity: csr_array
    tag_word: csr_array
    tag_tag: csr_array


def write_counts(
    run: Run, linker: Linker, tags: Numbering, words: Numbering, tag_post: csr_array
) -> np.ndarray:
    """Store the count matrices and the table of entities. Returns the entities' numbers."""
    run.scratch.write_array("last_posts", _last_posts(tag_post, run.settings.posts_per_tag))
    shapes = [(len(tags), columns) for columns in (len(linker.kb), len(words), len(tags))]
    first = Counts(*(csr_array(shape, dtype=np.int32) for shape in shapes))
    post_entities: list[csr_array] = []
    if run.earlier:
        first, post_entities = _earlier_counts(run.earlier, tags, words, shapes)
    total = Total(_add, first)
    del first
    for counts, linked in run.map(partial(_count, run.files, run.scratch, linker, tags, words), "Linking"):
        total.add(counts)
        post_entities.append(linked)
    counts = total.result()
    post_entity = vstack(post_entities, format="csr")
    posts = np.bincount(post_entity.indices)
    entities = np.flatnonzero(posts)

    run.files.write_matrix("tag_word", counts.tag_word)
    counts.tag_tag.data[row_numbers(counts.tag_tag) == counts.tag_tag.indices] = 0
    counts.tag_tag.eliminate_zeros()
    run.files.write_matrix("tag_tag", counts.tag_tag)
    columns = np.cumsum(posts > 0) - 1
    for name, matrix in (("tag_entity", counts.tag_entity), ("post_entity", post_entity)):
        rows = np.arange(matrix.shape[0])
        run.files.write_matrix(name, renumbered(matrix, rows, columns, (len(rows), len(entities))))
    run.files.write_table("entities", _describe(run, linker.kb, entities).with_columns(posts=posts[entities]))
    return entities


def _count(
    files: Files, scratch: Files, linker: Linker, tags: Numbering, vocabulary: Numbering, shard: Shard
) -> tuple[Counts, csr_array]:
    words = stored_words(files, shard)
    links = linker.link_words(words)
    post_entity = incidence(links.post, links.entity, (shard.size, len(linker.kb)))
    numbers = vocabulary.numbers(words.vocabulary)[words.word]
    post_word = incidence(words.post, numbers, (shard.size, len(vocabulary)))
    post_tag = ShardIndex(scratch, shard).post_tag(tags)
    capped = post_tag.copy()
    capped.data[shard.first + row_numbers(capped) > scratch.array("last_posts")[capped.indices]] = 0
    capped.eliminate_zeros()
    counts = Counts(together(capped, post_entity), together(capped, post_word), together(post_tag, post_tag))
    return counts, post_entity.astype(bool)


def _add(left: Counts, right: Counts) -> Counts:
    return Counts(*(a + b for a, b in zip(left, right, strict=True)))


def _last_posts(tag_post: csr_array, cap: int | None) -> np.ndarray:
    """The last post that counts for each hashtag."""
    sizes = np.diff(tag_post.indptr)
    return tag_post.indices[tag_post.indptr[:-1] + np.minimum(sizes, min(cap or np.inf, sizes.max())) - 1]


def _earlier_counts(
    earlier: Graph, tags: Numbering, words: Numbering, shapes: list[tuple[int, int]]
) -> tuple[Counts, list[csr_array]]:
    rows, entities = tags.numbers(earlier.hashtags["hashtag"]), earlier.entities["entity"].to_numpy()
    counts = Counts(
        renumbered(earlier.tag_entity, rows, entities, shapes[0]),
        renumbered(earlier.tag_word, rows, words.numbers(earlier.words["word"]), shapes[1]),
        renumbered(earlier.tag_tag, rows, rows, shapes[2]),
    )
    posts = len(earlier.posts)
    return counts, [renumbered(earlier.post_entity, np.arange(posts), entities, (posts, shapes[0][1]))]


def _describe(run: Run, kb: KnowledgeBase, entities: np.ndarray) -> pl.DataFrame:
    """What queries show of each entity, so that they need not open the knowledge base."""
    members = kb.page_categories[entities]
    used, places = np.unique(members.indices, return_inverse=True)
    categories = (
        pl.DataFrame({"entity": entities[row_numbers(members)].astype(np.int32)})
        .with_columns(categories=kb.category_names.take(used).gather(places))
        .group_by("entity")
        .agg("categories")
    )
    handles: pl.Series | list[int] = (
        run.files.table("phrases").filter("from_mention")["entity"] if kb.kind == "posts" else []
    )
    return (
        kb.describe(entities)
        .join(categories, on="entity", how="left", maintain_order="left")
        .with_columns(pl.col("categories").fill_null([]), from_mention=np.isin(entities, np.asarray(handles)))
    )
