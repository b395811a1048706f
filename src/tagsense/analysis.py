"""`Analysis`, the object that users hold."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted
from tagsense.base.workers import Workers
from tagsense.graph.graph import Graph
from tagsense.graph.settings import Settings
from tagsense.meaning.queries import Meaning

if TYPE_CHECKING:
    import networkx
    import polars as pl

    from tagsense.export.forms import Adjacency
    from tagsense.pipeline.building import Knowledge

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


class Analysis(Meaning):
    """A stored analysis, as it was when it was opened, whatever other programs add to it meanwhile."""

    def __init__(self, path: str | Path, home: _Temporary | None = None) -> None:
        super().__init__(Graph.open(path))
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

    def report(self, path: str | Path | None = None, *, posts: bool = True, **options: Any) -> Path:
        """Write the explorer page, by default into the analysis's folder. `options`: `topics` and `k`."""
        from tagsense.report.writing import write_report

        if path is None and self._home:
            raise TagsenseError("this analysis has no lasting folder: give the report a path")
        return write_report(self, path or self.path / REPORT, posts, **options)

    def export(
        self, path: str | Path, what: str = "he-graph", top: int | None = None, **options: Any
    ) -> list[Path]:
        """Write a graph, the vectors or the posts' rows for other tools. `options`: `topics` and `k`."""
        from tagsense.export.writing import export

        return export(self, path, what, top, **options)

    def to_networkx(self, what: str = "he-graph", top: int | None = None) -> networkx.Graph:
        from tagsense.export.forms import to_networkx

        return to_networkx(self, what, top)

    def to_scipy(self, what: str = "he-graph", top: int | None = None) -> Adjacency:
        from tagsense.export.forms import to_scipy

        return to_scipy(self, what, top)

    def __repr__(self) -> str:
        posts, hashtags = len(self.graph.posts), len(self.graph.hashtags)
        return f"<Analysis of {counted(posts, 'post')} and {counted(hashtags, 'hashtag')}>"

    def _repr_html_(self) -> str:
        from tagsense.report.writing import notebook_html

        return notebook_html(self)

    def _reopened(self) -> Analysis:
        self.__dict__ = Analysis(self.path, self._home).__dict__
        return self


class _Temporary:
    """A folder that goes with its last user. Unlike `TemporaryDirectory`, it does so without a warning."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="tagsense-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
