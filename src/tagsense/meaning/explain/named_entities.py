"""The entities that a hashtag names or abbreviates: Wikipedia's pages, and any of the corpus's phrases.

Scores are on the scale of `expansions`. Here the similarity of subject rules out a chance match. The
weights are guesses, checked on the tuning half of the labelled abbreviations.
"""

from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.base.cache import Arrays
from tagsense.base.hashing import hash_strings
from tagsense.base.linalg import unit
from tagsense.meaning.explain.acronyms import INITIAL, Texts, find_phrases, letters_of, stop_words
from tagsense.meaning.explain.subjects import Subjects
from tagsense.text.tokens import tokenize
from tagsense.text.words import Words, read_words

SIMILARITY, POPULARITY, BIAS = 12.0, 0.5, -13.5
OWN_PAGE, NAMED_PAGE = 2.5, 2.0
TWO_INITIALS = -3.5  # dozens of names share them
OWN_PAGE_SHARE = 0.3  # of the hashtag's posts
# The least cosine of a hashtag with its page's description; less where the linker found support too.
SUPPORTED, SUPPORTED_IF_LINKED = 0.25, 0.1


def without_qualifier(titles: pl.Series) -> pl.Series:
    """`Jaws` for `Jaws (film)`."""
    return titles.str.replace(r" \([^()]*\)$", "")


class Names:
    def __init__(self, subjects: Subjects) -> None:
        self._subjects, self._graph = subjects, subjects.corpus.graph
        self._is_page = self._graph.entities["url"].is_not_null().to_numpy()

    def score(self, rows: np.ndarray, letters: pl.Series, abbreviations: pl.Series) -> pl.DataFrame:
        """tag, entity, whether the hashtag `names` that page, and any `expansion`, with its score."""
        pairs = self._pairs(rows, letters, abbreviations)
        tag, entity = pairs["tag"].to_numpy(), pairs["entity"].to_numpy()
        known = self._graph.entities.select("title", "description", "posts")[entity]
        titles = without_qualifier(known["title"])
        texts = titles + " | " + known["description"].fill_null("")
        words = read_words(tokenize(texts))

        # The hashtag's own word is no evidence for it.
        own_word = letters_of(words.vocabulary).gather(words.word) == letters.gather(tag[words.post])
        vectors = self._subjects.of_tags(rows[tag])
        by_text = np.einsum("ij,ij->i", vectors, self._subjects.of_texts(words, own_word.to_numpy()))
        by_use = np.einsum("ij,ij->i", vectors, self._by_other_tags(entity, vectors, pairs["together"]))
        popularity = POPULARITY * np.log(known["posts"].to_numpy().clip(1))
        least = np.where(entity == self._graph.tag_page[rows[tag]], SUPPORTED_IF_LINKED, SUPPORTED)
        pairs = pairs.with_columns(
            search=np.arange(len(pairs)),
            title=titles,
            text=texts,
            by_text=by_text,
            context=SIMILARITY * (by_text + by_use) / 2 + popularity + BIAS,
        ).filter(~pl.col("own") | pl.Series(by_text >= least))
        return pairs.join(
            self._expansions(pairs, abbreviations, words), "search", how="left", maintain_order="left"
        )

    def _expansions(self, pairs: pl.DataFrame, abbreviations: pl.Series, words: Words) -> pl.DataFrame:
        """A whole title spells the hashtag; or part of its own page's title, or of the page that it names."""
        search, tag = pairs.filter(abbreviations.gather(pairs["tag"]).is_not_null()).select("search", "tag")
        texts = Texts.of(words.offsets, words.word, words.flags, words.vocabulary, self._graph.lang)
        found = find_phrases(abbreviations.fill_null(""), tag.to_numpy(), search.to_numpy(), texts)
        found = found.with_columns(
            search=search.gather(found["search"]),
            start=words.start[found["start"].to_numpy()],
            end=words.end[found["end"].to_numpy() - 1],
        ).join(pairs, "search")
        start, end, title = pl.col("start"), pl.col("end"), pl.col("title")
        in_title = end <= title.str.len_chars()
        whole_title = in_title & (start == 0) & (end >= title.str.strip_chars_end(".").str.len_chars())
        prior = (
            pl.when("own")
            .then(OWN_PAGE + NAMED_PAGE * pl.col("names"))
            .otherwise(TWO_INITIALS * (pl.col("fit") <= 2 * INITIAL))
        )
        return (
            found.filter(whole_title | pl.col("own") & (in_title | pl.col("names")))
            .select(
                "search",
                expansion=pl.when(in_title)
                .then(title)
                .otherwise(pl.col("text").str.slice(start, end - start)),
                score=pl.col("fit") + pl.col("context") + prior,
            )
            .sort("score", "expansion", descending=True)
            .unique("search", keep="first")
        )

    def _pairs(self, rows: np.ndarray, letters: pl.Series, abbreviations: pl.Series) -> pl.DataFrame:
        """Each hashtag with the pages in many of its posts (`own`), and with entities of its initials."""
        graph = self._graph
        counts = graph.tag_entity[rows].tocoo()
        together = pl.DataFrame({"tag": counts.row, "entity": counts.col, "together": counts.data}).cast(
            pl.Int64
        )
        usual = counts.data >= OWN_PAGE_SHARE * graph.hashtags["posts"].to_numpy()[rows][counts.row]
        linked = counts.col == graph.tag_page[rows][counts.row]
        own = together.with_columns(own=True, names=linked).filter(self._is_page[counts.col] & usual | linked)
        titled = letters_of(
            without_qualifier(graph.entities["title"].gather(own["entity"]))
        ) == letters.gather(own["tag"])
        own = own.with_columns(pl.col("names") | titled)
        own = own.filter(pl.col("names") | abbreviations.gather(own["tag"]).is_not_null())
        if not abbreviations.count():
            return own

        asked = pl.DataFrame(
            {"tag": np.arange(len(rows)), "initials": hash_strings(abbreviations.fill_null(""))}
        )
        asked = asked.with_columns(letters=abbreviations.str.len_chars()).drop_nulls()
        others = (
            asked.join(pl.DataFrame(graph.cached("initials", self._initials)), "initials")
            .join(together, ["tag", "entity"], how="left")
            .filter(pl.col("together").is_not_null() | (pl.col("letters") > 2))
            .select("tag", "entity", pl.col("together").fill_null(0), own=False, names=False)
        )
        return pl.concat([own, others]).unique(["tag", "entity"], keep="first").sort("tag", "entity")

    def _by_other_tags(self, entities: np.ndarray, own: np.ndarray, together: pl.Series) -> np.ndarray:
        """Each entity placed by the hashtags that it goes with, less the one whose vector is `own`."""
        if not len(entities):
            return own
        distinct, place = np.unique(entities, return_inverse=True)
        counts = self._entity_tag[distinct].astype(np.float32).sqrt()
        tags, columns = np.unique(counts.indices, return_inverse=True)
        counts = csr_array((counts.data, columns, counts.indptr), (len(distinct), len(tags)))
        sums = counts @ self._subjects.of_tags(tags)
        others = sums[place] - np.sqrt(together.to_numpy())[:, None] * own
        return unit(others * (np.abs(others).max(axis=1, keepdims=True) > 1e-3))

    @cached_property
    def _entity_tag(self) -> csr_array:
        return self._graph.tag_entity.T.tocsr()

    def _initials(self) -> Arrays:
        """A hash of the initials of each title, with and without stop words, if a public post holds it."""
        graph = self._graph
        titles = (
            without_qualifier(graph.entities["title"]).str.to_lowercase().to_frame().with_row_index("entity")
        )
        is_public = graph.privacy.public.astype(np.int32) @ graph.post_entity > 0
        titles = titles.filter(pl.col("title").str.contains(r"\w\W+\w") & is_public)
        stops = rf"\b(?:{'|'.join([*stop_words(graph.lang), '[ld]'])})[ '’]"
        forms = pl.concat([titles, titles.with_columns(pl.col("title").str.replace_all(stops, ""))]).unique()
        initials = letters_of(forms["title"].str.replace_all(r"(\w)[\w'’]*", "$1"))
        return {"entity": forms["entity"].cast(pl.Int64).to_numpy(), "initials": hash_strings(initials)}
