"""Keyness: the words and phrases that mark some posts off from others."""

from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from tagsense.base.counts import at_least, only_columns, row_numbers
from tagsense.graph.graph import Graph
from tagsense.studies.uses import first_of_each, lists_by_row
from tagsense.text.frequencies import word_list
from tagsense.text.languages import main_languages
from tagsense.text.normalize import run_together

SHOWN = 5
# Guesses, from reading the results.
_FUNCTION_WORD_ZIPF = 5.6
_PRIOR_POSTS = 10  # the weight of the corpus's own rate in the rate that a term is compared with
_LEAST_RATIO = 2
_LEAST_SHARE = 0.05
_LONE_CHARACTER = (
    r"^[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]$"  # a token in these scripts, and seldom a word
)
_FRAGMENT = r"^('?\p{Latin}'?|\d{1,3}|\w+'|rt|amp)$"


class Terms:
    """The posts' words, and their entities of several words. Function words and handles are left out."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.names = pl.concat([graph.words["word"], graph.entities["title"]]).rechunk()

    def counts(self, members: csr_array) -> csr_array:
        """For each row of `members`, the number of its public posts that hold each term."""
        members = only_columns(members.astype(np.int32), self.graph.privacy.public)
        counts = hstack([members @ self.graph.post_word, members @ self.graph.post_entity], format="csr")
        return only_columns(counts, self._is_telling)

    def is_own(self, tags: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """Whether each term is merely a part of its hashtag."""
        hashtags, letters = self._letters
        is_part = pl.lit(hashtags.gather(tags)).str.contains(pl.lit(letters.gather(terms)), literal=True)
        return pl.select(is_part).to_series().to_numpy()

    def marking(self, members: csr_array, tags: np.ndarray, tag_post: csr_array) -> pl.Series:
        """For each row of `members`, the terms that mark its posts off from the rest of its hashtag's.

        Terms rank by their part in the Kullback-Leibler divergence, with the other posts' rate smoothed
        towards the corpus's by a Dirichlet prior, and never below it.
        """
        distinct, among = np.unique(tags, return_inverse=True)
        inside = at_least(self.counts(members), 2)
        rows, terms = row_numbers(inside), inside.indices
        size = np.diff(members.indptr)[rows]
        often = inside.data >= _LEAST_SHARE * size
        rows, terms, size, here = rows[often], terms[often], size[often], inside.data[often]
        overall = at_least(self.counts(tag_post[distinct]), 2)
        overall.sort_indices()
        elsewhere = np.asarray(overall[among[rows], terms]) - here if len(rows) else here
        others = np.diff(tag_post.indptr)[tags[rows]] - size
        usual = (elsewhere + _PRIOR_POSTS * self._rates[terms]) / (others + _PRIOR_POSTS)
        ratio = here / size / np.maximum(usual, self._rates[terms])
        found = pl.DataFrame({"row": rows, "term": terms, "score": here * np.log(ratio)})
        found = found.filter(ratio >= _LEAST_RATIO).sort(
            ["row", "score", "term"], descending=[False, True, False]
        )
        found = found.filter(~self.names.gather(found["term"]).str.contains(_LONE_CHARACTER))
        found = first_of_each(found, "row", 3 * SHOWN)
        found = found.filter(~self.is_own(tags[found["row"].to_numpy()], found["term"].to_numpy()))
        found = first_of_each(self.without_parts(found, "row", "term"), "row", SHOWN)
        return lists_by_row(found["row"], self.names.gather(found["term"]), len(tags))

    def without_parts(self, found: pl.DataFrame, within: str, term: str) -> pl.DataFrame:
        """The rows whose term is not a word of a phrase that has the same value of `within`."""
        found = found.with_columns(name=self.names.gather(found[term]).str.to_lowercase())
        phrases = found.filter(pl.col(term) >= len(self.graph.words))
        parts = phrases.select(within, pl.col("name").str.extract_all(r"[\w'’]+")).explode("name")
        return found.join(parts, on=[within, "name"], how="anti", maintain_order="left").drop("name")

    @cached_property
    def idf(self) -> np.ndarray:
        """Each term's inverse document frequency, or 0 for one that is left out."""
        return -np.log(self._rates.clip(1e-9)) * self._is_telling

    @cached_property
    def _rates(self) -> np.ndarray:
        posts = np.concatenate([self.graph.words["posts"], self.graph.entities["posts"]])
        return posts / len(self.graph.posts)

    @cached_property
    def _is_telling(self) -> np.ndarray:
        lists = pl.concat(
            word_list(lang, small=True) for lang in main_languages(self.graph.manifest.languages)
        )
        common = lists.filter(pl.col("zipf") >= _FUNCTION_WORD_ZIPF)["word"].implode()
        word = pl.col("word").str.replace_all("’", "'", literal=True)
        words = self.graph.words.select(~word.is_in(common) & ~word.str.contains(_FRAGMENT))
        phrases = self.graph.entities.select(
            pl.col("title").str.contains(r"^[^(]*\w \w") & ~pl.col("from_mention")
        )
        return np.concatenate([words.to_series(), phrases.to_series()])

    @cached_property
    def _letters(self) -> list[pl.Series]:
        texts = (self.graph.hashtags["hashtag"], self.names)
        return [run_together(each) for each in texts]
