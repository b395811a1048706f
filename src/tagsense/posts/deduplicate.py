"""Count a post once, however often it was collected or reposted."""

from typing import NamedTuple

import numpy as np
import polars as pl

from tagsense.base.hashing import FNV_PRIME, GOLDEN, hash_strings

REPOST_LEAD = r"^RT @([A-Za-z0-9_]{1,30}): "
_REPOSTED = np.uint64(0x5EED5EED5EED5EED)


class Deduplicator:
    """Drops repeats (same id and text) and further reposts of one original, across batches.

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
        keys = _Keys.of(posts)
        fresh = self._is_new(keys.own)
        self.repeats += int((~fresh).sum())
        # An original that was not collected itself is remembered under a mark, when it is reposted.
        kept = fresh.copy()
        kept[fresh] = _is_first(keys.original[fresh]) & ~self._has(keys.original[fresh] ^ _REPOSTED)
        kept[keys.is_repost] &= ~self._has(keys.original[keys.is_repost])
        marks = keys.original[kept & keys.is_repost] ^ _REPOSTED
        signed = np.flatnonzero(fresh & keys.is_signed)
        kept[signed] &= ~self._meet_by_author(keys.signature[signed], keys.is_repost[signed])
        self.reposts += int((fresh & ~kept).sum())
        self._add(np.concatenate([keys.own[fresh], marks]))
        return posts if kept.all() else posts.filter(kept)

    def _meet_by_author(self, signatures: np.ndarray, is_repost: np.ndarray) -> np.ndarray:
        """Mark the later of a post and its `RT @name:`. What an author says again is a post of its own."""
        marked = np.where(is_repost, signatures ^ _REPOSTED, signatures)
        new = self._is_new(marked)
        later = new & (~_is_first(signatures) | self._has(marked ^ _REPOSTED))
        self._add(signatures[new & ~is_repost])
        return later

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


class _Keys(NamedTuple):
    """Fingerprints of a text with an id or, in a `signature`, with the name of whoever first wrote it."""

    own: np.ndarray
    original: np.ndarray  # its own, unless it is a repost
    signature: np.ndarray
    is_repost: np.ndarray
    is_signed: np.ndarray

    @classmethod
    def of(cls, posts: pl.DataFrame) -> "_Keys":
        texts, named = posts["text"], posts["repost_of"].is_not_null()
        quoted = texts.str.extract(REPOST_LEAD)
        is_repost = (named | quoted.is_not_null()).to_numpy()
        writer = quoted.fill_null(posts["author"].str.strip_prefix("@"))
        words = hash_strings(texts)
        own = _fingerprint(_identities(posts), words)
        words[is_repost] = hash_strings(texts.filter(is_repost).str.replace(REPOST_LEAD, ""))
        signature = _fingerprint("@" + writer.str.to_lowercase(), words)
        # Where the export does not name the original, its author stands for it.
        original = np.where(is_repost, signature, own)
        original[named.to_numpy()] = _fingerprint(posts["repost_of"].filter(named), words[named.to_numpy()])
        return cls(own, original, signature, is_repost, (writer.is_not_null() & ~named).to_numpy())


def _identities(posts: pl.DataFrame) -> pl.Series:
    """Row numbers shift between overlapping exports, so author and time stand for a missing id."""
    if not posts["numbered"].any():
        return posts["id"]
    signed = pl.format("{} {}", "author", pl.col("created_at").dt.epoch("us"))
    return posts.select(pl.coalesce(pl.when("numbered").then(signed), "id")).to_series()


def _fingerprint(names: pl.Series, texts: np.ndarray) -> np.ndarray:
    return (hash_strings(names) * GOLDEN + FNV_PRIME) ^ texts


def _is_first(keys: np.ndarray) -> np.ndarray:
    return pl.Series(keys).is_first_distinct().to_numpy()
