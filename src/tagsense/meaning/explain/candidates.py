"""What a hashtag may stand for: phrases in its posts, and names from anywhere in the corpus or Wikipedia.

A candidate's `score` is a log-odds, in nats: how well it spells the hashtag, less how easily such a phrase
would turn up by chance. The weights are guesses, checked on the tuning half of the labelled abbreviations.
"""

from functools import cached_property

import numpy as np
import polars as pl

from tagsense.base.linalg import unit
from tagsense.meaning.explain.acronyms import INITIAL, Texts, find_phrases, letters_of, stop_words
from tagsense.meaning.explain.subjects import Subjects
from tagsense.meaning.explain.uses import Uses
from tagsense.text.tokens import tokenize
from tagsense.text.words import read_words

PRIOR_POSTS = 10  # so that one post in one is not taken for a habit
CAPITALISED, PART_OF_NAME, GLOSSED = 2.0, -2.0, 3.0
LONE = -2.5  # seen once, and neither a name nor spelt by three initials
SIMILARITY, NAME_PRIOR = 12.0, -13.5
OWN_PAGE = 2.5
TWO_INITIALS = -3.5  # dozens of names share them
OWN_PAGE_SHARE = 0.3  # of the hashtag's posts
SUPPORTED = 0.25  # the least cosine of a hashtag with a page's description
QUALIFIER = r" \([^()]*\)$"


class Candidates:
    def __init__(self, subjects: Subjects) -> None:
        self._corpus, self._subjects, self._graph = subjects.corpus, subjects, subjects.corpus.graph

    def phrases(self, letters: pl.Series, uses: Uses) -> pl.DataFrame:
        """Phrases in the hashtags' own posts: tag, score, start, end, and lists of post and author."""
        found = find_phrases(letters, uses.tag, uses.post, self._posts)
        search = found["search"].to_numpy()
        found = found.with_columns(
            tag=uses.tag[search],
            post=uses.post[search],
            author=uses.author[search],
            weight=uses.weight[search],
            total=np.bincount(uses.tag, uses.weight)[uses.tag[search]],
            form=CAPITALISED * pl.col("capitalised") + PART_OF_NAME * pl.col("part_of_name"),
        )
        found = found.sort("glossed", "form", descending=True, maintain_order=True)
        share = pl.col("weight").sum() / (pl.col("total").first() + PRIOR_POSTS)
        convincing = (pl.col("capitalised") | pl.col("glossed")) & (pl.col("fit") > 2.5 * INITIAL)
        return (
            found.unique(["search", "phrase"], keep="first", maintain_order=True)
            .group_by("tag", "phrase", maintain_order=True)
            .agg(
                pl.col("start", "end").first(),
                "post",
                "author",
                score=pl.col("fit").max()
                + share.log()
                + pl.col("form").mean()
                + GLOSSED * (pl.col("glossed").any() & (pl.col("fit").max() > INITIAL))
                + LONE * ((pl.len() == 1) & ~convincing.any()),
            )
        )

    def entities(self, rows: np.ndarray, letters: pl.Series, abbreviations: pl.Series) -> pl.DataFrame:
        """Entities that a hashtag spells, or whose Wikipedia page it names.

        Returns:
            tag, entity, whether the hashtag `names` it, and the `expansion` of an abbreviation that its
            title or description holds, with a score.
        """
        graph = self._graph
        pairs = self._pairs(rows, letters, abbreviations)
        tag, entity = pairs["tag"].to_numpy(), pairs["entity"].to_numpy()
        titles = graph.entities["title"].gather(entity).str.replace(QUALIFIER, "")
        texts = titles + " | " + graph.entities["description"].gather(entity).fill_null("")
        words = read_words(tokenize(texts))

        # The hashtag's own word is no evidence for it.
        own_word = letters_of(words.vocabulary).gather(words.word) == letters.gather(tag[words.post])
        vectors = self._subjects.of_tags(rows[tag])
        by_text = np.einsum("ij,ij->i", vectors, self._subjects.of_texts(words, own_word.to_numpy()))
        by_use = np.einsum("ij,ij->i", vectors, self._entity_vectors(entity, rows[tag], pairs["together"]))
        pairs = pairs.with_row_index("search").with_columns(
            title=titles,
            text=texts,
            by_text=by_text,
            context=SIMILARITY * (by_text + by_use) / 2
            + np.log(graph.entities["posts"].to_numpy()[entity]) / 2
            + NAME_PRIOR,
        )

        searches = np.flatnonzero(abbreviations.is_not_null().to_numpy()[tag])
        in_texts = Texts.of(words.offsets, words.word, words.flags, words.vocabulary, graph.lang)
        found = find_phrases(abbreviations.fill_null(""), tag[searches], searches, in_texts)
        found = found.with_columns(
            search=pl.Series(searches[found["search"].to_numpy()], dtype=pl.UInt32),
            start=words.start[found["start"].to_numpy()],
            end=words.end[found["end"].to_numpy() - 1],
        ).join(pairs, "search")
        start, end, title = pl.col("start"), pl.col("end"), pl.col("title")
        in_title = end <= title.str.len_chars()
        whole_title = (start == 0) & (end >= title.str.strip_chars_end(".").str.len_chars()) & in_title
        prior = pl.when("own").then(OWN_PAGE).otherwise(TWO_INITIALS * (pl.col("fit") <= 2 * INITIAL))
        best = (
            found.filter(whole_title | pl.col("own") & (in_title | pl.col("names")))
            .with_columns(
                expansion=pl.when(in_title)
                .then(title)
                .otherwise(pl.col("text").str.slice(start, end - start)),
                score=pl.col("fit") + pl.col("context") + prior,
            )
            .sort("score", "start", descending=[True, False])
            .unique("search", keep="first")
        )
        return pairs.filter(~pl.col("own") | (pl.col("by_text") >= SUPPORTED)).join(
            best.select("search", "expansion", "score"), "search", how="left", maintain_order="left"
        )

    def _pairs(self, rows: np.ndarray, letters: pl.Series, abbreviations: pl.Series) -> pl.DataFrame:
        """Each hashtag with the pages in many of its posts (`own`), and with entities of its initials."""
        graph = self._graph
        counts = graph.tag_entity[rows].tocoo()
        together = pl.DataFrame(
            {"tag": counts.row, "entity": counts.col, "together": counts.data},
            {"tag": pl.Int64, "entity": pl.Int64, "together": pl.Int64},
        )
        is_page = graph.entities["url"].is_not_null().to_numpy()
        usual = counts.data >= OWN_PAGE_SHARE * graph.hashtags["posts"].to_numpy()[rows][counts.row]
        linked = counts.col == graph.tag_page[rows][counts.row]
        own = together.with_columns(names=linked).filter(is_page[counts.col] & usual | linked)
        titles = letters_of(graph.entities["title"].gather(own["entity"]).str.replace(QUALIFIER, ""))
        own = own.select(
            *together.columns, own=True, names=own["names"] | (titles == letters.gather(own["tag"]))
        )
        own = own.filter(pl.col("names") | abbreviations.gather(own["tag"]).is_not_null())

        initials = abbreviations.to_frame("initials").with_row_index("tag").drop_nulls()
        others = initials.cast({"tag": pl.Int64}).join(self._initials, "initials")
        others = (
            others.join(together, ["tag", "entity"], how="left")
            .filter(pl.col("together").is_not_null() | (pl.col("initials").str.len_chars() > 2))
            .drop("initials")
            .with_columns(pl.col("together").fill_null(0), own=False, names=False)
        )
        return pl.concat([own, others]).unique(["tag", "entity"], keep="first").sort("tag", "entity")

    def _entity_vectors(self, entities: np.ndarray, rows: np.ndarray, together: pl.Series) -> np.ndarray:
        """Each entity placed by the hashtags that it goes with, but for the one in `rows`."""
        distinct, place = np.unique(entities, return_inverse=True)
        counts = self._graph.tag_entity[:, distinct]
        tags = np.flatnonzero(np.diff(counts.indptr))
        sums = counts[tags].astype(np.float32).sqrt().T @ self._subjects.of_tags(tags)
        others = sums[place] - np.sqrt(together.to_numpy())[:, None] * self._subjects.of_tags(rows)
        return unit(others * (np.abs(others).max(axis=1, keepdims=True, initial=0) > 1e-3))

    @cached_property
    def _posts(self) -> Texts:
        corpus = self._corpus
        return Texts.of(corpus.offsets, corpus.word, corpus.flags, corpus.vocabulary, self._graph.lang)

    @cached_property
    def _initials(self) -> pl.DataFrame:
        """Entities by the initials of their titles, with and without stop words."""
        titles = self._graph.entities.select(pl.col("title").str.replace(QUALIFIER, "").str.to_lowercase())
        titles = titles.with_row_index("entity").filter(pl.col("title").str.contains(r"\w\W+\w"))
        stops = rf"\b(?:{'|'.join([*stop_words(self._graph.lang), '[ld]'])})[ '’]"
        forms = pl.concat([titles, titles.with_columns(pl.col("title").str.replace_all(stops, ""))]).unique()
        initials = letters_of(forms["title"].str.replace_all(r"(\w)[\w'’]*", "$1"))
        return pl.DataFrame({"entity": forms["entity"].cast(pl.Int64), "initials": initials})
