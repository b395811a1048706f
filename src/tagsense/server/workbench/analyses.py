"""The workbench's actions on posts. Each takes the page's JSON, and returns what the page shows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

import polars as pl

import tagsense
from tagsense.analysis import Analysis
from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import whole_file
from tagsense.base.progress import counted, inform
from tagsense.graph.graph import withholding
from tagsense.meaning.topics.classify import PAPER_TOPICS, distinct_topics
from tagsense.posts.preview import preview
from tagsense.posts.reader import ReadOptions
from tagsense.server.workbench.workspace import Workspace
from tagsense.tables.writing import write_table
from tagsense.text.sites import Site
from tagsense.views.redaction import without_hashtags

Json = dict[str, Any]
Table = Literal[
    "definitions", "topics", "post-topics", "clusters", "variants", "trends", "bursts", "drift", "contrast",
    "map", "posts", "graph", "report", "report-no-posts", "methods",
]  # fmt: skip
Ending = Literal["xlsx", "csv", "svg", "png", "pdf", "gexf", "html", "txt"]

LISTED_HASHTAGS = 500  # as many as a person reads through


class AnalysisActions:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def preview(self, files: list[str], reading: ReadOptions) -> Json:
        found = preview(self._workspace.uploads(files), reading)
        posts = found.posts.select(pl.col("^(id|created_at|author|text|hashtags)$")).to_dicts()
        return vars(found) | {"posts": posts, "sites": get_args(Site)}

    def analyze(self, files: list[str], reading: ReadOptions, name: str) -> Json:
        folder = self._workspace.analysis(name)
        if folder.exists():
            raise TagsenseError(f"there is an analysis named {name}: choose another name, or add posts to it")
        tagsense.analyze(self._workspace.uploads(files), folder, **vars(reading))
        return {"name": name}

    def add(self, files: list[str], reading: ReadOptions, name: str) -> Json:
        self.open(name).add(self._workspace.uploads(files), **vars(reading))
        return {"name": name}

    def about(self, name: str) -> Json:
        analysis = self.open(name)
        groups = [*analysis.graph.posts.user_columns, "lang"]
        return {"summary": analysis.summary(), "methods": analysis.methods(), "groups": groups}

    @withholding(names=False)
    def topics(
        self, name: str, topics: list[str] | None = None, labels: dict[str, str] | None = None
    ) -> Json:
        """The most used hashtags with their topics. New names or corrections are kept if they work."""
        saved = self._workspace.topics(name)
        names, corrected = (
            saved[0] if topics is None else list(distinct_topics(topics)),
            saved[1] if labels is None else labels,
        )
        analysis = self.open(name)
        listed = analysis.graph.hashtags[analysis.graph.listed[:LISTED_HASHTAGS]]
        rows = analysis.classify(topics=names or None, labels=corrected or None, tags=listed["hashtag"])
        if (names, corrected) != saved:
            self._workspace.save_topics(name, names, corrected)
        return {
            "topics": names,
            "offered": names or PAPER_TOPICS,
            "labels": corrected,
            "rows": rows.with_columns(listed["spelling"]).to_dicts(),
            "count": len(analysis.graph.listed),
        }

    @withholding(names=False)
    def download(
        self, name: str, table: Table, ending: Ending, tags: list[str] | None = None, by: str | None = None
    ) -> Json:
        analysis, path = self.open(name), self._workspace.path("downloads", f"{name} {table}.{ending}")
        chosen, withheld = self.chosen_topics(name), analysis.graph.withheld
        if table in ("report", "report-no-posts"):
            analysis.report(path, posts=None if table == "report" else False, by=by, **chosen)
        elif table == "methods":
            with whole_file(path) as draft:
                draft.write_text(analysis.methods() + "\n", encoding="utf-8")
        elif table in ("graph", "posts"):
            analysis.export(path, "nearest" if table == "graph" else "posts", **chosen)
        else:
            if table == "contrast" and not by:
                raise TagsenseError("a contrast needs groups: choose the column that holds them")
            tables: dict[str, Callable[[], pl.DataFrame]] = {
                "definitions": analysis.define,
                "topics": partial(analysis.classify, **chosen),
                "post-topics": partial(analysis.classify, posts=True, **chosen),
                "clusters": analysis.cluster,
                "variants": analysis.variants,
                "trends": partial(analysis.trends, tags or None, by=by),
                "bursts": analysis.bursts,
                "drift": analysis.drift,
                "contrast": partial(analysis.contrast, by or ""),
                "map": analysis.map,
            }
            _writer(table, ending)(without_hashtags(analysis.graph, tables[table](), withheld), path)
        if withheld.any():
            inform(
                f"Downloads leave out {counted(int(withheld.sum()), 'hashtag')} of non-public posts alone."
            )
        return {"file": path.name}

    def open(self, name: str) -> Analysis:
        return Analysis.open(self._workspace.analysis(name))

    def chosen_topics(self, name: str) -> Json:
        topics, labels = self._workspace.topics(name)
        return {"topics": topics or None, "labels": labels or None}


def _writer(table: Table, ending: Ending) -> Callable[[pl.DataFrame, Path], object]:
    can_be_drawn = table in ("trends", "bursts", "contrast", "map")
    return (
        getattr(tagsense, f"plot_{table}")
        if can_be_drawn and ending in ("svg", "png", "pdf")
        else write_table
    )
