"""All that the page shows of an analysis, whether it is written into a report or served."""

import json
from collections.abc import Callable
from functools import cached_property
from html import escape
from pathlib import Path

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError, as_options
from tagsense.base.outputs import whole_file
from tagsense.base.progress import collecting_warnings, warn
from tagsense.base.workers import Workers, one_blas_thread
from tagsense.graph.summary import stored_warnings
from tagsense.posts.privacy import quotes_allowed, remember_quotes
from tagsense.studies.periods import Periods
from tagsense.views.map.atlas import Atlas
from tagsense.views.report import study_results
from tagsense.views.report.cards import (
    TAG_COLUMNS,
    Json,
    drop_quotes,
    explained,
    linked_hashtags,
    short_cards,
)
from tagsense.views.report.document import document
from tagsense.views.report.overview import corpus_figures, facts, map_and_groups

MOST_BYTES = 10_000_000  # what any e-mail service takes
SEARCHED_TAGS = 200_000  # as many as a browser searches between two keys; rarer ones open by their name
_FRAME = (
    '<iframe title="A map of hashtags" style="width:100%;height:720px;border:1px solid #8884" '
    'sandbox="allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox" '
    'srcdoc="{}"></iframe>'
)


def write_report(
    atlas: Atlas, path: str | Path | None, own_page: Path, posts: bool | None, by: str | None
) -> Path:
    """As `Analysis.report`. `own_page` is the one in the analysis's folder."""
    path = own_page if path is None else Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise TagsenseError(f"cannot write a report to {path}: end its name in .html")
    with whole_file(path) as draft:
        draft.write_bytes(Explorer(atlas, quotes_allowed(own_page.parent, posts), by).report().encode())
    if path.resolve() == own_page.resolve():
        remember_quotes(own_page.parent, posts)
    return path


class Explorer:
    """The page of one analysis. `quotes` says whether it quotes posts; `by` is a column to contrast."""

    def __init__(self, atlas: Atlas, quotes: bool, by: str | None = None) -> None:
        self._atlas = atlas
        self._graph = atlas.graph
        self._quotes = quotes
        self._by = by
        self._periods = Periods.of(atlas.graph.post_times)

    def report(self) -> str:
        """One file. The hashtags on the map have full cards, and others that it links to short ones."""
        atlas, mapped = self._atlas, self._atlas.mapped
        # Most of the work is NumPy's, so two threads overlap.
        with one_blas_thread(), Workers() as workers:
            made = workers.start(self._overview)
            name = "cards" if self._quotes else "cards-without-quotes"
            held = self._cached(name, lambda: explained(atlas, mapped, self._quotes))
            overview = made.result()
        held = self._with_linked(held, mapped, [tag[0] for tag in overview["others"]])
        page = document(overview, held)
        if (excess := len(page.encode()) - MOST_BYTES) > 0:
            drop_quotes(held["cards"], excess)
            page = document(overview, held)
        return page

    def notebook_frame(self) -> str:
        """The report in a frame, which keeps its styles and scripts apart from the notebook's."""
        return _FRAME.format(escape(self.report(), quote=False).replace('"', "&#34;"))

    def served_page(self) -> str:
        return document(self._overview(), None)

    def card(self, hashtag: str) -> Json:
        """What a report holds, for one hashtag. There is no card for one that is unknown or withheld."""
        rows = self._graph.rows([hashtag])
        if rows[0] < 0 or not self._atlas.shown[rows[0]]:
            return {"cards": [], "entities": {}, "tags": []}
        held = self._with_linked(explained(self._atlas, rows, self._quotes), rows, [])
        if rows[0] not in self._atlas.mapped:
            held["bursts"] = self._bursts(rows)["bursts"]
        return held | {"cards": held["cards"][:1], "tags": self._tags(rows) + held["tags"]}

    def searched_tags(self) -> list[tuple]:
        return self._tags(self._atlas.by_use[:SEARCHED_TAGS])

    def _with_linked(self, held: Json, rows: np.ndarray, more: list[str]) -> Json:
        """The full cards of `rows`, then short ones for the `tags` that they link to and for `more`."""
        for card, hashtag in zip(held["cards"], self._graph.hashtags["hashtag"].gather(rows), strict=True):
            card["counterparts"] = self._counterparts.get(hashtag, [])
        others = np.setdiff1d(self._graph.rows(linked_hashtags(held["cards"]) + more), rows)
        cards = short_cards(self._atlas, np.append(rows, others), self._periods)
        for card, evidence in zip(cards, held["cards"], strict=False):
            card.update(evidence)
        return held | {"cards": cards, "tags": self._tags(others)}

    @cached_property
    def _counterparts(self) -> Json:
        try:
            return self._cached("counterparts", lambda: study_results.counterparts(self._atlas))
        except TagsenseError as error:  # as when the analysis was copied to a machine without its encoder
            warn(f"The page shows no counterparts: {error}")
            return {}

    def _cached(self, name: str, compute: Callable[[], Json]) -> Json:
        """For what the map's hashtags alone decide, so that a page with other topics is quick to write."""
        kept = self._graph.cached(
            f"page-{name}-{self._atlas.fingerprint}",
            lambda: {"json": np.frombuffer(json.dumps(compute(), ensure_ascii=False).encode(), np.uint8)},
        )
        return json.loads(kept["json"].tobytes())

    def _bursts(self, rows: np.ndarray) -> Json:
        # Nobody asked for bursts, so what they warn of is said beside them and not in the terminal.
        with collecting_warnings(quiet=True) as warnings:
            return {
                "bursts": study_results.bursts(self._atlas, rows) if self._periods else [],
                "warnings": warnings,
            }

    def _tags(self, rows: np.ndarray) -> list[tuple]:
        return self._atlas.hashtags[rows].select(TAG_COLUMNS).rows()

    def _overview(self) -> Json:
        atlas, graph, periods = self._atlas, self._graph, self._periods
        contrast = study_results.contrast(atlas, self._by) if self._by else None
        with collecting_warnings() as warnings:
            overview = map_and_groups(atlas, periods)
        over_time = self._cached("bursts", lambda: self._bursts(atlas.mapped))
        contrasted = (
            [tag["hashtag"] for group in contrast["groups"] for tag in group["hashtags"]] if contrast else []
        )
        chosen = graph.privacy.mask(pl.Series([graph.filter]))[0]
        return overview | {
            "others": self._tags(np.setdiff1d(graph.rows(contrasted), atlas.mapped)),
            "bursts": over_time["bursts"],
            "contrast": contrast,
            "corpus": corpus_figures(graph),
            "facts": facts(graph, periods),
            "periods": periods and _axis(periods) | {"warnings": over_time["warnings"]},
            "wikipedia": graph.manifest.has_wikipedia,
            "lang": graph.lang,
            "filter": chosen and f"This page shows a part of the analysis: {chosen}.",
            "quotes": self._quotes,
            "withheld": atlas.withheld,
            "warnings": list(dict.fromkeys(map(as_options, [*stored_warnings(graph.manifest), *warnings]))),
        }


def _axis(periods: Periods) -> Json:
    return {
        "unit": periods.unit,
        "labels": periods.labels,
        "starts": periods.starts.dt.epoch("s").to_list(),
        "posts": periods.posts.tolist(),
    }
