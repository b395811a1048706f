"""The posts behind a result."""

import numpy as np
import polars as pl

from tagsense.base.progress import counted, inform
from tagsense.graph.graph import Graph
from tagsense.studies.uses import voices

_COLUMNS = ("id", "created_at", "author", "text", "url")


def quotes(graph: Graph, tag: int, n: int, word: str | None) -> pl.DataFrame:
    """Up to `n` of a hashtag's public posts, in order of time, by as many authors as possible."""
    posts = graph.tag_post[[tag]].indices
    public = posts[graph.privacy.public[posts]]
    if len(public) < len(posts):
        inform(f"Not shown: {counted(len(posts) - len(public), 'post')} not meant for the public.")
    if word:
        texts = graph.posts.take(public, ["text"]).to_series()
        public = public[_letters(texts).str.contains(_letters(pl.Series([word]))[0], literal=True).to_numpy()]
    drawn = np.random.default_rng(0).permutation(public)
    turns = pl.DataFrame({"voice": voices(graph)[drawn]}).select(pl.int_range(pl.len()).over("voice"))
    chosen = np.sort(drawn[np.argsort(turns.to_series().to_numpy(), kind="stable")[:n]])
    if len(chosen) < len(public) or not len(chosen):
        inform(f"Showing {len(chosen):,} of {counted(len(public), 'post')}.")
    return graph.posts.take(chosen, _COLUMNS).sort("created_at", nulls_last=True, maintain_order=True)


def _letters(texts: pl.Series) -> pl.Series:
    """So that a phrase is found inside a hashtag too."""
    return texts.str.to_lowercase().str.replace_all(r"[\W_]+", "")
