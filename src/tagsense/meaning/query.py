"""The hashtags that a user asks about, whether or not the corpus has them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.embedding.space import Space
from tagsense.graph.graph import Graph
from tagsense.tables.arguments import TagsLike, listed_tags
from tagsense.text.normalize import TAG_LETTER, key, keys
from tagsense.text.sites import CLOSED, hashtag_rules

# Wider than any one site's rule: letters, digits, emoji and the marks that join them, and not digits alone.
_TAG_BODY = r"^[\w\p{Emoji}\p{Emoji_Component}\p{Lm}\-'’·・〜～゠〃་༌־׳״--#*]+$"
_TOPIC_BODY = r"^[^#\n]+$"  # between two signs, as on Weibo, spaces and punctuation belong to it


def one_tag(tag: str) -> str:
    if not isinstance(tag, str) or not key(tag):
        raise TagsenseError(f"name one hashtag, as in '#nba', not {tag!r:.60}")
    return tag


def refuse_non_hashtags(graph: Graph, unseen: pl.Series) -> None:
    """`unseen` has the keys that were asked for and that the corpus lacks."""
    body = _TOPIC_BODY if hashtag_rules(graph.manifest.site) & CLOSED else _TAG_BODY
    for text in unseen.filter(~(unseen.str.contains(body) & unseen.str.contains(TAG_LETTER))):
        raise TagsenseError(f"{text!r:.60} is not a hashtag.{graph.did_you_mean(text)}")


@dataclass(frozen=True)
class Query:
    """Hashtags in the order asked. `rows` is -1 for one that is not in the corpus."""

    written: pl.Series
    rows: np.ndarray

    @classmethod
    def of(cls, space: Space, tags: TagsLike | None) -> "Query":
        """With no tags, the whole corpus, most used first. Refuses text that is no hashtag, blanks aside."""
        graph = space.graph
        if tags is None:
            return cls.of_rows(graph, graph.by_use)
        written = listed_tags(tags).rename("hashtag").fill_null("")
        query = cls(written, graph.asked_rows(written))
        refuse_non_hashtags(graph, query.hashtags.filter(query.unseen))
        return query

    @classmethod
    def of_rows(cls, graph: Graph, rows: np.ndarray) -> "Query":
        return cls(graph.hashtags["hashtag"].gather(rows), rows)

    @cached_property
    def hashtags(self) -> pl.Series:
        return keys(self.written)

    @property
    def in_corpus(self) -> np.ndarray:
        return self.rows >= 0

    @property
    def unseen(self) -> np.ndarray:
        """Which are neither in the corpus nor blank."""
        return (self.hashtags != "").to_numpy() & ~self.in_corpus

    def posts(self, space: Space) -> np.ndarray:
        return space.graph.hashtags["posts"].to_numpy()[self.rows] * self.in_corpus

    def distinct(self) -> "Query":
        return self.take(self.hashtags.is_first_distinct().arg_true().to_numpy())

    def take(self, places: np.ndarray) -> "Query":
        return Query(self.written.gather(places), self.rows[places])

    def words(self, graph: Graph) -> list[list[str]]:
        """Each hashtag split into words."""
        from tagsense.text.segmentation.segmenter import Segmenter

        return Segmenter(graph.lang).segment_many(self.written.str.strip_chars()).to_list()

    def vectors(self, space: Space) -> np.ndarray:
        """Rows like `space.vectors`. A hashtag that the corpus lacks is placed by its own words."""
        vectors = space.vectors.take(self.rows, axis=0)
        vectors[~self.in_corpus] = 0
        if len(unseen := np.flatnonzero(self.unseen)):
            vectors[unseen] = space.place_many(self.take(unseen).words(space.graph))
        return vectors

    def hints(self, graph: Graph) -> pl.Series:
        """For a hashtag that the corpus lacks, a sentence that names near spellings, if there are any."""
        unseen = self.hashtags.filter(self.unseen).unique()
        found = {tag: hint for tag in unseen if (hint := graph.did_you_mean(tag).strip())}
        return self.hashtags.replace_strict(found, default=None, return_dtype=pl.String).rename("hint")

    def warn_of_unseen(self, space: Space, consequence: str = "placed by its own words") -> None:
        unseen = self.hashtags.filter(self.unseen).unique(maintain_order=True)
        if len(unseen) == 1:
            hint = space.graph.did_you_mean(unseen[0])
            warn(f"#{unseen[0]} is not in these posts, so it is {consequence}.{hint}")
        elif len(unseen):
            warn(
                f"{len(unseen):,} hashtags, such as #{unseen[0]}, are not in these posts, "
                f"so each is {consequence}."
            )
