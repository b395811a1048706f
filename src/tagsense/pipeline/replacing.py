"""Refuse to replace an analysis whose posts may exist nowhere else, as after `add`."""

from contextlib import suppress
from pathlib import Path

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.folders import POSTS_PREFIX, listed_files, stored_about
from tagsense.base.progress import counted
from tagsense.graph.manifest import Manifest
from tagsense.graph.shards import StoredPosts


def check_nothing_lost(folder: str | Path, new: Manifest, posts: StoredPosts) -> None:
    """Raise if `folder` holds posts that are not among the new ones. It may be damaged otherwise."""
    path = Path(folder).expanduser()
    shards = listed_files(path, POSTS_PREFIX)
    if not shards or _reads_the_same_files(path, new):
        return
    stored = pl.concat([pl.Series(dtype=pl.UInt64), *map(_readable_fingerprints, shards)])
    fresh = _fingerprints(posts.scan()) if len(posts) else stored.clear()
    counts = stored.alias("post").value_counts().join(fresh.value_counts(name="new"), on="post", how="left")
    lost = counts.select((pl.col("count").cast(pl.Int64) - pl.col("new").fill_null(0)).clip(0).sum()).item()
    if lost:
        raise TagsenseError(
            f"{folder} holds {counted(lost, 'post')} that the new input lacks: to keep them, use add; "
            "to drop them, pass `replace=True`"
        )


def _reads_the_same_files(folder: Path, new: Manifest) -> bool:
    """Then other columns or settings may give other posts, and yet nothing is lost."""
    with suppress(KeyError, TypeError):
        old = Manifest.from_json(stored_about(folder))
        files = {each.fingerprint for each in old.inputs}
        is_all = old.only_files or (bool(files) and sum(new.segments) >= sum(old.segments))
        return is_all and files <= {each.fingerprint for each in new.inputs}
    return False


def _readable_fingerprints(shard: Path) -> pl.Series:
    with suppress(pl.exceptions.PolarsError):  # a damaged shard's posts are lost already
        return _fingerprints(pl.scan_parquet(shard, glob=False))
    return pl.Series(dtype=pl.UInt64)


def _fingerprints(posts: pl.LazyFrame) -> pl.Series:
    """Without the id, which may be only a row number."""
    return posts.select(post=pl.struct("text", "author", "created_at").hash()).collect().to_series()
