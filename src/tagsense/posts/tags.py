"""Which hashtags each post has."""

import numpy as np
import polars as pl

from tagsense.posts.deduplicate import REPOST_LEAD
from tagsense.text.hashtags import SIGNS, fold_all
from tagsense.text.tokens import Kind, Tokens, tokenize


def whole_hashtags(texts: pl.Series, tokens: Tokens) -> np.ndarray:
    """Which tokens are hashtags, less the stump that X leaves where it cuts a repost: `RT @a: go #clim…`."""
    whole = tokens.kind == Kind.HASHTAG
    reposts = texts.str.contains(REPOST_LEAD).arg_true()
    ellipses = tokens.offsets[reposts.filter(texts.gather(reposts).str.contains(r"\S…$")).to_numpy() + 1] - 1
    whole[ellipses[tokens.kind[ellipses] == Kind.PUNCTUATION] - 1] = False  # a link may take the dots
    return np.flatnonzero(whole)


def post_hashtags(posts: pl.DataFrame, tokens: Tokens) -> pl.DataFrame:
    """The `post` (its row), `hashtag` (the key) and first `spelling` of each distinct tag of each post."""
    at = whole_hashtags(posts["text"], tokens)
    forms, form = np.unique(tokens.form[at], return_inverse=True)
    spellings = tokens.forms.gather(forms).str.slice(1)
    rows = np.searchsorted(tokens.offsets, at, side="right") - 1
    tags = pl.DataFrame(
        {
            "post": rows.astype(np.int32),
            "hashtag": fold_all(spellings).gather(form),
            "spelling": spellings.gather(form),
        }
    )
    if "site_tags" in posts.columns and posts["site_tags"].null_count() < posts.height:
        tags = _with_site_tags(tags, posts["site_tags"])
    return tags.unique(["post", "hashtag"], keep="first", maintain_order=True)


def with_hashtags(posts: pl.DataFrame) -> pl.DataFrame:
    """The posts with the keys of their `hashtags`, in the order written, in place of `site_tags`."""
    tags = post_hashtags(posts, tokenize(posts["text"]))
    lists = tags.group_by("post").agg(hashtags="hashtag")
    rows = posts.with_columns(post=pl.int_range(pl.len(), dtype=pl.Int32))
    rows = rows.join(lists, on="post", how="left", maintain_order="left")
    return rows.with_columns(pl.col("hashtags").fill_null([])).drop(
        "post", "site_tags", "numbered", "url", "public", "site"
    )


def _with_site_tags(written: pl.DataFrame, site_tags: pl.Series) -> pl.DataFrame:
    """A site's own tags are added, and its `co-op` replaces the `co` that the grammar saw."""
    listed = (
        site_tags.to_frame("spelling")
        .select(post=pl.int_range(pl.len(), dtype=pl.Int32), spelling="spelling")
        .explode("spelling")
        .with_columns(pl.col("spelling").str.strip_chars_start(SIGNS).str.replace_all(r"\s", ""))
        .filter(pl.col("spelling") != "")
    )
    listed = listed.select("post", fold_all(listed["spelling"]).alias("hashtag"), "spelling")
    stems = listed.select("post", pl.col("hashtag").str.extract(r"^(\w+)\W"), whole="spelling").drop_nulls()
    written = written.join(
        stems.unique(["post", "hashtag"], keep="first"), ["post", "hashtag"], "left", maintain_order="left"
    )
    spellings = written.select(pl.coalesce("whole", "spelling")).to_series()
    written = written.select("post", hashtag=fold_all(spellings), spelling=spellings)
    return pl.concat([written, listed]).sort("post", maintain_order=True)
