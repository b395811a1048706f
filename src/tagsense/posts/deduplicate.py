"""Count a post once, however often it was collected or reposted."""

import numpy as np
import polars as pl
from polars import col

from tagsense.base.hashing import FNV_PRIME, GOLDEN, hash_strings

REPOST_LEAD = r"^RT @([A-Za-z0-9_]{1,30}):? "
GLOBAL_ID = 8  # characters. A shorter id is a counter, which starts again in each file or chat. A guess

_REPOSTED = np.uint64(0x5EED5EED5EED5EED)  # any constant


def identities(id: pl.Expr, row: pl.Expr) -> pl.Expr:
    """With its text, what makes a post the same post: its id, else its author and time, else its `row`."""
    author, time = col("author"), col("created_at").dt.epoch("us")
    signed = pl.concat_str(id, author, time, separator=" ", ignore_nulls=True)
    is_signed = id.is_not_null() | (author.is_not_null() & time.is_not_null())
    return pl.when(id.str.len_bytes() >= GLOBAL_ID).then(id).when(is_signed).then(signed).otherwise(row)


class Deduplicator:
    """Drops repeats (the same `identity` and text) and further reposts of one original, across batches.

    The first of them stays, whatever the size of the batches. `seen` can be stored, to carry on later.
    """

    def __init__(self, seen: np.ndarray | None = None) -> None:
        # Sorted runs that shrink by halves, so that adding a batch does not sort all the earlier ones.
        self._runs = [np.asarray(seen)] if seen is not None and len(seen) else []
        self.repeats = 0
        self.reposts = 0

    @property
    def seen(self) -> np.ndarray:
        return np.sort(np.concatenate([np.empty(0, np.uint64), *self._runs]), kind="stable")

    def fold(self, posts: pl.DataFrame) -> pl.DataFrame:
        texts, quoted = posts["text"], posts["text"].str.extract(REPOST_LEAD)
        by_id = posts["repost_of"].is_not_null().to_numpy()
        by_author = quoted.is_not_null().to_numpy() & ~by_id
        by_text = posts["repost"].fill_null(False).to_numpy() & ~by_id & ~by_author
        is_repost = by_id | by_author | by_text
        words = hash_strings(texts)
        own = _fingerprint(posts["identity"], words)
        fresh = self._is_new(own)
        words[is_repost] = hash_strings(texts.filter(is_repost).str.replace(REPOST_LEAD, ""))

        # A repost names its original by id, by author, or not at all. An original answers to each.
        is_alike = not by_id.any() and posts["identity"].equals(posts["id"]) and not is_repost.any()
        ids = own if is_alike else _fingerprint(posts["repost_of"].fill_null(posts["id"]), words)
        writer = quoted.fill_null(posts["author"].str.strip_prefix("@"))
        ways = [
            (ids, by_id | ~is_repost),
            (
                _fingerprint("@" + writer.str.to_lowercase(), words),
                by_author | (~is_repost & writer.is_not_null().to_numpy()),
            ),
            (words, by_text | (~is_repost & posts["repost"].is_not_null().to_numpy())),
        ]
        kept = fresh.copy()
        for keys, among in ways:
            rows = np.flatnonzero(fresh & among)
            kept[rows] &= ~self._meet(keys[rows], is_repost[rows])
        self._add(own[fresh & (is_repost | (own != ids))])
        self.repeats += int((~fresh).sum())
        self.reposts += int((fresh & ~kept).sum())
        return posts if kept.all() else posts.filter(kept)

    def remember(self, stored: pl.DataFrame) -> None:
        """Count these stored posts as seen."""
        keys = _stored_fingerprints(stored)
        self._add(keys[self._is_new(keys)])

    def forget(self, stored: pl.DataFrame) -> None:
        """So that a text may return, as when an edit is undone."""
        self._runs = [run for run in [np.setdiff1d(self.seen, _stored_fingerprints(stored))] if len(run)]

    def _meet(self, keys: np.ndarray, is_repost: np.ndarray) -> np.ndarray:
        """Mark the later ones among an original and its reposts. What is said again is a post of its own."""
        marked = np.where(is_repost, keys ^ _REPOSTED, keys)
        new = self._is_new(marked)
        met = ~_is_first(keys) | self._has(marked ^ _REPOSTED)
        self._add(marked[new])
        return np.where(is_repost, met | ~new, met & new)

    def _is_new(self, keys: np.ndarray) -> np.ndarray:
        return _is_first(keys) & ~self._has(keys)

    def _has(self, keys: np.ndarray) -> np.ndarray:
        order = np.argsort(keys)
        ordered, found = keys[order], np.zeros(len(keys), bool)
        for run in self._runs:
            found[order] |= run.take(np.searchsorted(run, ordered), mode="clip") == ordered
        return found

    def _add(self, keys: np.ndarray) -> None:
        while self._runs and len(self._runs[-1]) <= 2 * len(keys):
            keys = np.concatenate([self._runs.pop(), keys])
        if len(keys):
            self._runs.append(np.sort(keys))


def _stored_fingerprints(posts: pl.DataFrame) -> np.ndarray:
    names = posts.select(identities(col("id"), col("id"))).to_series()
    return _fingerprint(names, hash_strings(posts["text"]))


def _fingerprint(names: pl.Series, texts: np.ndarray) -> np.ndarray:
    return (hash_strings(names) * GOLDEN + FNV_PRIME) ^ texts


def _is_first(keys: np.ndarray) -> np.ndarray:
    return pl.Series(keys).is_first_distinct().to_numpy()
