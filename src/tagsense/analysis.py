"""`Analysis`, the object that users hold."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted, warn
from tagsense.base.workers import Workers
from tagsense.embedding.space import RELATED, STRONGLY_RELATED, Space
from tagsense.graph.graph import Graph
from tagsense.graph.settings import Settings
from tagsense.meaning.explain.explanation import Explanation, explain_rows
from tagsense.meaning.explain.profiles import Profiles
from tagsense.meaning.measures.measure import UNKNOWN, UNRELATED, Measure, verdicts
from tagsense.meaning.measures.names import FUSED, paper_measure
from tagsense.meaning.placing import Asked
from tagsense.meaning.relatedness import Comparison
from tagsense.tables.arguments import listed_names, table_of
from tagsense.text.hashtags import key

if TYPE_CHECKING:
    import networkx

    from tagsense.meaning.explain.senses import Senses
    from tagsense.meaning.suggestions import Suggester
    from tagsense.pipeline.building import Knowledge
    from tagsense.views.export.forms import Adjacency

REPORT = "report.html"


def analyze(
    posts: Any,
    out: str | Path | None = None,
    *,
    kb: Knowledge = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Analysis:
    """Analyse paths, a list of texts or a frame. Without `out`, the result lasts as long as the object.

    `kb` is a knowledge base, its folder or installed name, or "posts". By default it is the installed
    Wikipedia of the posts' language, else "posts". `options` are the fields of `Settings` and `ReadOptions`.
    """
    from tagsense.pipeline import building
    from tagsense.posts.reading import PostReader, ReadOptions

    settings = Settings(
        **{each.name: options.pop(each.name) for each in fields(Settings) if each.name in options}
    )
    home = _Temporary() if out is None else None
    path = home.path / "analysis" if home else Path(out or ".")
    building.analyze(
        PostReader(posts, ReadOptions(**options)), path, kb, settings, Workers(workers, scheduler)
    )
    return Analysis(path, home)


class Analysis:
    """A stored analysis, as it was when it was opened, whatever other programs add to it meanwhile."""

    def __init__(self, path: str | Path, home: _Temporary | None = None) -> None:
        self.graph = graph = Graph.open(path)
        self.space = Space(graph, graph.files / "fused")
        self.profiles = Profiles(graph)
        self._measures: dict[str, Measure] = {}
        self.path = Path(path).expanduser().absolute()
        self._home = home

    @classmethod
    def open(cls, path: str | Path) -> Analysis:
        return cls(path)

    def add(
        self, posts: Any, *, workers: int | None = None, scheduler: str | None = None, **options: Any
    ) -> Analysis:
        """Fold new posts in; this object then answers with them. `options` are those of `ReadOptions`."""
        from tagsense.pipeline import building
        from tagsense.posts.reading import PostReader, ReadOptions

        building.add(self.path, PostReader(posts, ReadOptions(**options)), Workers(workers, scheduler))
        return self._reopened()

    def refit(
        self, *, kb: Knowledge = None, workers: int | None = None, scheduler: str | None = None
    ) -> Analysis:
        """Analyse the stored posts afresh, with the same knowledge unless `kb` names another."""
        from tagsense.pipeline import building

        building.refit(self.path, kb, Workers(workers, scheduler))
        return self._reopened()

    def summary(self) -> str:
        """What was read, in which languages, and with which knowledge."""
        from tagsense.graph.summary import summary

        return summary(self.graph)

    def graph_statistics(self) -> dict[str, float]:
        from tagsense.graph.statistics import graph_statistics

        return graph_statistics(self.graph)

    def degree_distributions(self) -> pl.DataFrame:
        from tagsense.graph.statistics import degree_distributions

        return degree_distributions(self.graph)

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
        from tagsense.meaning.clustering import clusters as clustering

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
        from tagsense.meaning.topics.labelling import classify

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
        from tagsense.meaning.explain.senses import Senses

        return Senses(self.space, self.profiles)

    @cached_property
    def _suggester(self) -> Suggester:
        from tagsense.meaning.suggestions import Suggester

        return Suggester(self.space)

    def _rows(self, asked: Asked, answers: pl.DataFrame) -> pl.DataFrame:
        frame = asked.hashtags.to_frame().hstack(answers)
        return frame.with_columns(posts=asked.posts(self.space), in_corpus=asked.in_corpus)

    def report(self, path: str | Path | None = None, *, posts: bool = True, **options: Any) -> Path:
        """Write the explorer page, by default into the analysis's folder. `options`: `topics` and `k`."""
        from tagsense.views.report.writing import write_report

        if path is None and self._home:
            raise TagsenseError("this analysis has no lasting folder: give the report a path")
        return write_report(self, path or self.path / REPORT, posts, **options)

    def export(
        self, path: str | Path, what: str = "he-graph", top: int | None = None, **options: Any
    ) -> list[Path]:
        """Write a graph, the vectors or the posts' rows for other tools. `options`: `topics` and `k`."""
        from tagsense.views.export.writing import export

        return export(self, path, what, top, **options)

    def to_networkx(self, what: str = "he-graph", top: int | None = None) -> networkx.Graph:
        from tagsense.views.export.forms import to_networkx

        return to_networkx(self, what, top)

    def to_scipy(self, what: str = "he-graph", top: int | None = None) -> Adjacency:
        from tagsense.views.export.forms import to_scipy

        return to_scipy(self, what, top)

    def __repr__(self) -> str:
        posts, hashtags = len(self.graph.posts), len(self.graph.hashtags)
        return f"<Analysis of {counted(posts, 'post')} and {counted(hashtags, 'hashtag')}>"

    def _repr_html_(self) -> str:
        from tagsense.views.report.writing import notebook_html

        return notebook_html(self)

    def _reopened(self) -> Analysis:
        self.__dict__ = Analysis(self.path, self._home).__dict__
        return self


def _count(n: int) -> int:
    if n < 1:
        raise TagsenseError(f"the number of results must be 1 or more, not {n}")
    return n


def _one(tag: str) -> str:
    if not isinstance(tag, str) or not key(tag):
        raise TagsenseError(f"name one hashtag, as in '#nba', not {tag!r:.60}")
    return tag


class _Temporary:
    """A folder that goes with its last user. Unlike `TemporaryDirectory`, it does so without a warning."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="tagsense-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
