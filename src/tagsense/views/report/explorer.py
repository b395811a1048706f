"""All that the page shows of an analysis, whether it is written into a report or served."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from tagsense.text.hashtags import fold_all
from tagsense.views.map.atlas import Atlas
from tagsense.views.report.cards import LISTED, Dealer
from tagsense.views.report.corpus import corpus_figures, facts
from tagsense.views.report.masking import Privacy
from tagsense.views.report.overview import TAG_COLUMNS, map_and_groups
from tagsense.views.report.page import page
from tagsense.views.report.periods import Periods

MATCHES = 8


class Explorer:
    def __init__(self, atlas: Atlas, posts: bool) -> None:
        self._atlas = atlas
        self._quotes = posts
        self._periods = Periods.of(atlas.graph.post_times)
        self._privacy = Privacy(atlas.graph)
        self._dealer = Dealer(atlas, self._periods, self._privacy, posts)

    def report(self) -> str:
        rows = self._atlas.mapped
        # The overview is nearly all NumPy, so it runs beside the cards. BLAS's own threads would only spin.
        with threadpool_limits(1), ThreadPoolExecutor(1) as beside:
            overview = beside.submit(self._overview)
            tags = self._atlas.graph.hashtags["hashtag"].gather(rows)
            explanations = self._atlas.meaning.explain_many(tags, LISTED)
            return page(overview.result(), self._dealer.deal(rows, explanations))

    def served_page(self) -> str:
        return page(self._overview(), None)

    def card(self, hashtag: str) -> dict[str, Any]:
        """A deck of one card, with the senses that a report has no time for. Empty for an unknown tag."""
        rows = self._atlas.graph.rows([hashtag])
        if rows[0] < 0:
            return {"cards": []}
        return self._dealer.deal(rows, [self._atlas.meaning.explain(hashtag, LISTED)])

    def search(self, text: str) -> list[dict[str, Any]]:
        """An exact match, then tags that begin with the text, then those that hold it; each by use."""
        query, known = _loose(pl.Series([text]))[0], self._loose_keys
        found = np.flatnonzero(known.str.contains(query, literal=True))
        ranks = (known[found] != query).to_numpy() * 1 + ~known[found].str.starts_with(query).to_numpy()
        best = found[np.argsort(ranks, kind="stable")[:MATCHES]]
        return self._atlas.hashtags[self._atlas.by_use[best]].select(TAG_COLUMNS).to_dicts()

    @cached_property
    def _loose_keys(self) -> pl.Series:
        return _loose(self._atlas.hashtags["hashtag"].gather(self._atlas.by_use))

    def _overview(self) -> dict[str, Any]:
        graph, periods = self._atlas.graph, self._periods
        return map_and_groups(self._atlas, self._privacy) | {
            "corpus": corpus_figures(graph) | {"use": periods and periods.use(slice(None))},
            "facts": facts(graph, self._privacy),
            "periods": periods and {"unit": periods.unit, "labels": periods.labels},
            "wikipedia": graph.about["knowledge"]["source"] != "posts",
            "quotes": self._quotes,
            "matches": MATCHES,
        }


def _loose(texts: pl.Series) -> pl.Series:
    """As in the page's own search: accents, signs, spaces and underscores do not count."""
    return fold_all(texts).str.normalize("NFKD").str.replace_all(r"[\u0300-\u036f#\s_]", "")
