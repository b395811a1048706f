"""Which posts were deleted or edited. Only hashes are kept, so the table can be stored."""

import numpy as np
import polars as pl
from polars import col

from tagsense.base.hashing import hash_strings
from tagsense.posts.deduplicate import GLOBAL_ID

SCHEMA = pl.Schema({"key": pl.UInt64, "edited": pl.Int64, "text": pl.UInt64})
"""For a post, when it was last edited and its text then. Both are null for a deleted post or account."""


class Revisions:
    def __init__(self, table: pl.DataFrame | None = None) -> None:
        self._parts = [SCHEMA.to_frame() if table is None else table]
        self.notices = 0
        """How many deletions and edits were met since it was made."""

    @property
    def table(self) -> pl.DataFrame:
        if len(self._parts) > 1:
            # Of two edits at one time, the one read later wins.
            ordered = pl.concat(self._parts).sort("edited", maintain_order=True)
            self._parts = [ordered.unique("key", keep="last").sort("key")]
        return self._parts[0]

    def withdraw(self, ids: pl.Series) -> None:
        """Of posts, or of accounts as `at://DID`."""
        self._note(pl.DataFrame({"key": hash_strings(ids), "edited": None, "text": None}, SCHEMA))

    def edit(self, posts: pl.DataFrame) -> None:
        """Note those of the posts that have an `edited` time."""
        posts = posts.filter(col("edited").is_not_null(), _version_key().is_not_null())
        keys = hash_strings(posts.select(_version_key()).to_series())
        self._note(
            pl.DataFrame(
                {"key": keys, "edited": posts["edited"], "text": hash_strings(posts["text"])}, SCHEMA
            )
        )

    def is_outdated(self, posts: pl.DataFrame) -> np.ndarray:
        """Which posts were deleted, repost a deleted one, or have a later version."""
        outdated = np.zeros(posts.height, bool)
        deleted, edited = (self.table.filter(col("edited").is_null() == gone) for gone in (True, False))
        if deleted.height:
            # A short id may be any table's row number, unless the post's link shows it too.
            is_global = (col("id").str.len_bytes() >= GLOBAL_ID) | col("url").str.ends_with("/" + col("id"))
            names = posts.select(
                pl.when(is_global).then("id"), "repost_of", account=col("id").str.extract("^at://[^/]+", 0)
            )
            for column in names:
                outdated |= np.isin(hash_strings(column), deleted["key"].to_numpy())
        if edited.height:
            keys = pl.Series(hash_strings(posts.select(_version_key()).to_series()))
            last = keys.replace_strict(edited["key"], edited["text"], default=None)
            outdated |= (last != pl.Series(hash_strings(posts["text"]))).fill_null(False).to_numpy()
        return outdated

    def _note(self, notices: pl.DataFrame) -> None:
        if notices.height:
            self._parts.append(notices)
            self.notices += notices.height


def _version_key() -> pl.Expr:
    """What the versions of a post share. Outside Bluesky, an edit keeps the time of posting."""
    id, time = col("id"), col("created_at").dt.epoch("us")
    dated = pl.concat_str(
        id, time, pl.when(id.str.len_bytes() < GLOBAL_ID).then("author").fill_null(""), separator=" "
    )
    return "edit " + pl.when(id.str.starts_with("at://")).then(id).otherwise(
        pl.coalesce(dated, pl.when(id.str.len_bytes() >= GLOBAL_ID).then(id))
    )
