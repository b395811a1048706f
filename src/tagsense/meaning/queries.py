"""The questions that an analysis answers. Heavy imports are paid by the questions that need them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.graph.graph import Graph
from tagsense.meaning.explanation import Explanation, explain_rows
from tagsense.meaning.fused.space import RELATED, STRONGLY_RELATED, Space
from tagsense.meaning.inputs import listed_names, table_of
from tagsense.meaning.measures.measure import UNKNOWN, UNRELATED, Measure, verdicts
from tagsense.meaning.measures.names import FUSED, paper_measure
from tagsense.meaning.notebook import fields_html
from tagsense.meaning.placing import Asked
from tagsense.meaning.profiles import Profiles
from tagsense.text.hashtags import key

if TYPE_CHECKING:
    from tagsense.meaning.senses import Senses
    from tagsense.meaning.suggestions import Suggester


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    score: float | None
    """None if the measure has nothing to go on for one of the two."""
    verdict: str
    shared: list[str]
    """Entities that both hashtags have."""
    linked: list[str]
    """Pairs "A ~ B" of an entity of each that the graph joins; none if the hashtags are not related."""
    in_corpus: bool

    def _repr_html_(self) -> str:
        return fields_html(vars(self))


class Meaning:
    """Hashtags may be given with or without `#`, in any case. Safe to share between threads.

    `tags` is a list, a file with one hashtag a line, or a frame with a column `hashtag`.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.space = Space(graph, graph.files / "fused")
        self.profiles = Profiles(graph)
        self._measures: dict[str, Measure] = {}

    @property
    def about(self) -> dict[str, Any]:
        """What was read, with which knowledge and settings."""
        return self.graph.about

    @property
    def hashtags(self) -> pl.DataFrame:
        """Every hashtag, most used first: spelling, words, lang, posts and authors."""
        return self.graph.hashtags.sort("posts", descending=True, maintain_order=True)

    def measure(self, name: str) -> Measure:
        """One of the paper's measures, over rows of the graph."""
        if name not in self._measures:
            self._measures[name] = paper_measure(name, self.graph)
        return self._measures[name]

    def explain(self, tag: str, n: int = 10) -> Explanation:
        """Raises `UnknownHashtagError`, with near spellings, for a hashtag that is not in the posts."""
        senses = self._senses.of(self.graph.row(_one(tag)))
        return replace(self.explain_many([tag], n)[0], senses=senses)

    def explain_many(self, tags: Iterable[str], n: int = 10) -> list[Explanation]:
        """Quicker than `explain` on each, and without senses."""
        asked = Asked.of(self.space, tags)
        for tag in asked.written.filter(~asked.in_corpus):
            raise self.graph.unknown(tag)
        return explain_rows(self.space, self.profiles, asked.rows.tolist(), _count(n))

    def related(self, tag: str, n: int = 10, *, measure: str = FUSED) -> pl.DataFrame:
        """The `n` nearest: hashtag, score, posts, and `by_words` if `tag` is not in the posts."""
        asked = Asked.of(self.space, [_one(tag)])
        if measure == FUSED:
            asked.warn_of_unseen(self.space)
            own_row = int(asked.rows[0]) if asked.in_corpus[0] else None
            rows, scores = self.space.nearest(asked.vectors(self.space)[0], _count(n), own_row)
        else:
            scorer, row = self.measure(measure), self.graph.row(tag)
            rows, scores = scorer.nearest(row, _count(n))
            if not scorer.knows[row]:
                warn(f"#{asked.hashtags[0]} has no {scorer.evidence}, so only {FUSED} can place it.")
        found = self.graph.hashtags[rows]
        by_words = np.full(len(rows), not asked.in_corpus[0])
        score = scores.astype(np.float64).round(4)
        return pl.DataFrame(
            {"hashtag": found["hashtag"], "score": score, "posts": found["posts"], "by_words": by_words}
        )

    def compare(self, a: str, b: str, *, measure: str = FUSED) -> Comparison:
        return Comparison(**self.compare_many([(_one(a), _one(b))], measure=measure).row(0, named=True))

    def compare_many(self, pairs: Any, *, measure: str = FUSED) -> pl.DataFrame:
        """`Comparison`'s fields for each pair. `pairs` may be a file or frame with columns a and b."""
        table = table_of(pairs, ("a", "b"))
        both = Asked.of(self.space, pl.concat([table["a"], table["b"].rename("a")]))
        both.warn_of_unseen(self.space, *([] if measure == FUSED else ["not scored"]))
        first, second = both.rows.reshape(2, -1)
        scores = self.scores(both, measure)
        scored = ~np.isnan(scores)
        found = np.full(len(table), UNKNOWN, dtype=object)
        if measure == FUSED:
            found[scored] = verdicts(scores[scored] >= RELATED, scores[scored] >= STRONGLY_RELATED)
        else:
            found[scored] = self.measure(measure).verdicts(first[scored], second[scored], scores[scored])
        in_corpus = (first >= 0) & (second >= 0)
        reasons = [
            self.profiles.in_common(a, b, with_links=verdict != UNRELATED) if min(a, b) >= 0 else ([], [])
            for a, b, verdict in zip(first, second, found, strict=True)
        ]
        titles = pl.List(pl.String)
        return pl.DataFrame(
            {
                "a": both.hashtags[: len(table)],
                "b": both.hashtags[len(table) :],
                "score": pl.Series(scores.round(4), nan_to_null=True),
                "verdict": pl.Series(found.tolist(), dtype=pl.String),
                "shared": pl.Series([shared for shared, _ in reasons], dtype=titles),
                "linked": pl.Series([linked for _, linked in reasons], dtype=titles),
                "in_corpus": in_corpus,
            }
        )

    def scores(self, both: Asked, measure: str) -> np.ndarray:
        """The first half of the hashtags against the second; NaN where the measure has nothing to go on."""
        scores = np.full(len(both.rows) // 2, np.nan)
        if measure == FUSED:
            first, second = np.split(both.vectors(self.space), 2)
            known = first.any(axis=1) & second.any(axis=1)
            scores[known] = self.space.scores(first[known], second[known])
        else:
            scorer = self.measure(measure)
            known = (both.in_corpus & scorer.knows[both.rows]).reshape(2, -1).all(axis=0)
            scores[known] = scorer.between(*both.rows.reshape(2, -1)[:, known])
        return scores

    def cluster(
        self, k: int | None = None, *, tags: Any = None, measure: str = FUSED, seed: int = 0
    ) -> pl.DataFrame:
        """hashtag, cluster (0 is the largest), name, posts and in_corpus, for `tags` or every hashtag.

        The cluster is null for a hashtag that the measure has nothing to go on for.
        """
        from tagsense.meaning import clustering

        asked = Asked.of(self.space, tags)
        asked.warn_of_unseen(self.space, *([] if measure == FUSED else ["left out of the clusters"]))
        distinct = asked.distinct()
        posts = distinct.posts(self.space)
        if measure == FUSED:
            labels = clustering.cluster_vectors(distinct.vectors(self.space), posts, k, seed)
        else:
            labels = clustering.cluster_medoids(self.measure(measure), distinct.rows, posts, k, seed)
        clustering.warn_if_by_language(self.graph, distinct.rows, labels)
        names = clustering.name_clusters(self.profiles, distinct.hashtags, distinct.rows, posts, labels)
        number = pl.Series(labels).replace(clustering.NO_CLUSTER, None)
        clusters = pl.DataFrame(
            {"hashtag": distinct.hashtags, "cluster": number, "name": pl.Series(names).gather(number)}
        )
        return self._rows(
            asked, asked.hashtags.to_frame().join(clusters, "hashtag", maintain_order="left").drop("hashtag")
        )

    def classify(
        self,
        *,
        topics: Sequence[str] | str | None = None,
        labels: Any = None,
        tags: Any = None,
        features: str = FUSED,
        multi_label: bool = False,
        depth: int = 3,
    ) -> pl.DataFrame:
        """hashtag, topic, confidence, posts and in_corpus, for `tags` or every hashtag.

        Give topic names (by default the paper's eight), or `labels`: a mapping, or a file or frame with
        columns hashtag and topic. Without `tags`, a hashtag that fits no topic gets null.
        """
        from tagsense.meaning.labelling import classify

        examples = None if labels is None else table_of(labels, ("hashtag", "topic"))
        asked = Asked.of(self.space, tags)
        names = None if topics is None else listed_names(topics)
        found = classify(self.space, asked, names, examples, features, depth, tags is None, multi_label)
        return self._rows(asked, found)

    def suggest(self, text: str, n: int = 5) -> pl.DataFrame:
        """hashtag, score and posts of the `n` hashtags that best suit a draft post."""
        return self._suggester.suggest(text, _count(n))

    @cached_property
    def _senses(self) -> Senses:
        from tagsense.meaning.senses import Senses

        return Senses(self.space, self.profiles)

    @cached_property
    def _suggester(self) -> Suggester:
        from tagsense.meaning.suggestions import Suggester

        return Suggester(self.space)

    def _rows(self, asked: Asked, answers: pl.DataFrame) -> pl.DataFrame:
        frame = asked.hashtags.to_frame().hstack(answers)
        return frame.with_columns(posts=asked.posts(self.space), in_corpus=asked.in_corpus)


def _count(n: int) -> int:
    if n < 1:
        raise TagsenseError(f"the number of results must be 1 or more, not {n}")
    return n


def _one(tag: str) -> str:
    if not isinstance(tag, str) or not key(tag):
        raise TagsenseError(f"name one hashtag, as in '#nba', not {tag!r:.60}")
    return tag
