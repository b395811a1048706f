"""A hashtag is not evidence for itself: a page that one of its own words names needs support from its posts.

Otherwise `#ppp` is Purchasing power parity in every post that has it. A name of two words or more is
seldom ambiguous, and needs no support.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.arrays import ranges, runs_of
from tagsense.base.counts import cells, incidence, row_numbers
from tagsense.kb.phrases import WordRuns
from tagsense.kb.store import KnowledgeBase, in_script, is_whole_title
from tagsense.linking import logistic
from tagsense.linking.features import RARE_ZIPF, everyday_frequencies
from tagsense.linking.milne_witten import pair_relatedness
from tagsense.linking.spots import senses_of
from tagsense.pipeline.run import Numbering
from tagsense.text.tokens import tokenize
from tagsense.text.words import read_words

# Chosen by reading some 200 links that tags in English posts gave themselves.
FUNCTION_ZIPF = 5.5  # a commoner word is no evidence
ENOUGH_WORD_SUPPORT = 0.05  # about six times what chance gives
ENOUGH_RELATEDNESS = 0.1
MAX_RELATEDNESS = 0.6
MIN_SHARE_OF_COMMONEST = 0.2  # an entity that is rarer in the tag's posts has no vote
SAMPLED_IN_LINKS = 32


class TagCounts(NamedTuple):
    """What each hashtag's posts hold."""

    posts: np.ndarray
    pages: csr_array
    words: csr_array
    word_numbers: Numbering


def self_links(kb: KnowledgeBase, tag_words: pl.Series, counts: TagCounts) -> pl.DataFrame:
    """The pages that each tag's own words name, and that its posts were linked to.

    Columns: tag, entity, posts (of the tag, with that link), whole (all the tag's words name the page),
    is_title (they are its title) and supported.
    """
    spelled = WordRuns.of(in_script(kb, tag_words.list.join(" ")))
    spots = kb.table.spot(spelled.hashes, spelled.offsets)
    spot, sense = senses_of(kb, spots, logistic.MIN_COMMONNESS, logistic.MAX_SENSES)
    tag, entity = runs_of(spelled.offsets)[spots.first[spot]], kb.senses.entity[sense]
    links = (
        pl.DataFrame({"tag": tag, "entity": entity, "posts": cells(counts.pages, tag, entity)})
        .with_columns(length=spots.length[spot], is_title=is_whole_title(kb, sense))
        .with_columns(whole=pl.col("length") == spelled.lengths[tag])
        .filter(pl.col("posts") > 0)
        .sort("tag", "entity", "length", "is_title")
        .unique(["tag", "entity"], keep="last", maintain_order=True)
    )
    tag, entity = links["tag"].to_numpy(), links["entity"].to_numpy()
    pages = kb.describe(np.unique(entity)).select("entity", "title", "description")
    links = links.join(pages, on="entity", maintain_order="left")
    # #ISIS is an abbreviation, and not the title Isis.
    written = pl.lit(tag_words.gather(tag))
    shouted = written.list.contains(pl.col("title").str.to_uppercase()) & ~written.list.contains(
        pl.col("title")
    )
    links = links.with_columns(pl.col("is_title") & ~shouted)

    support = np.full(len(links), np.inf)
    rows = np.flatnonzero(links["length"] == 1)
    page = np.searchsorted(pages["entity"].to_numpy(), entity[rows])
    support[rows] = _word_support(kb, pages, page, tag[rows], spelled, counts) / ENOUGH_WORD_SUPPORT
    rows = np.flatnonzero(support < 1)
    own, others = incidence(tag, entity, counts.pages.shape)[tag[rows]], counts.pages[tag[rows]]
    related = _mean_relatedness(kb, entity[rows], others - others.multiply(own))
    # Relatedness is broad: it can confirm a title, but an abbreviation needs some of the page's words too.
    is_title = links["is_title"].to_numpy()[rows]
    support[rows] += np.where(is_title, related / ENOUGH_RELATEDNESS, related.clip(max=MAX_RELATEDNESS))
    return links.select("tag", "entity", "posts", "whole", "is_title", supported=support >= 1)


def _word_support(
    kb: KnowledgeBase,
    pages: pl.DataFrame,
    page: np.ndarray,
    tag: np.ndarray,
    spelled: WordRuns,
    counts: TagCounts,
) -> np.ndarray:
    """Over the words of a page's title and description, the sum of rarity x share of the tag's posts."""
    words = read_words(tokenize(pages["title"] + ". " + pages["description"]))
    rarity = (FUNCTION_ZIPF - RARE_ZIPF - everyday_frequencies(words, kb.lang or "en")).clip(min=0)
    numbers = counts.word_numbers.numbers(words.vocabulary)
    useful = np.flatnonzero(((rarity > 0) & (numbers >= 0))[words.word])
    page_word = incidence(words.post[useful], words.word[useful], (len(pages), len(rarity)))[page]
    link, word = row_numbers(page_word), page_word.indices
    share = cells(counts.words, tag[link], numbers[word]) / counts.posts[tag[link]]
    pair, own = ranges(spelled.offsets[tag[link]], spelled.lengths[tag[link]])
    share[pair[spelled.hashes[own] == words.vocabulary_hashes[word[pair]]]] = 0
    return np.bincount(link, share * rarity[word], len(tag))


def _mean_relatedness(kb: KnowledgeBase, entity: np.ndarray, others: csr_array) -> np.ndarray:
    """Of each entity to those in its row of `others`, weighted by their posts."""
    row, commonest = row_numbers(others), np.zeros(len(entity))
    np.maximum.at(commonest, row, others.data)
    voters = np.flatnonzero(others.data >= MIN_SHARE_OF_COMMONEST * commonest[row])
    row, weight = row[voters], others.data[voters]
    related = pair_relatedness(kb.in_links, entity[row], others.indices[voters], SAMPLED_IN_LINKS)
    return np.bincount(row, related * weight, len(entity)) / np.bincount(row, weight, len(entity)).clip(min=1)
