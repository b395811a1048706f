"""Count a post once, however often it was collected or reposted."""

import numpy as np
import polars as pl

from tagsense.text.hashing import FNV_PRIME, GOLDEN, hash_strings

_REPOST_LEAD = r"^RT @([A-Za-z0-9_]{1,30}): "
_REPOSTED = np.uint64(0x5EED5EED5EED5EED)


class Folder:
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
        own, original, is_repost = _fingerprints(posts)
        fresh = _is_first(own) & ~self._has(own)
        self.repeats += int((~fresh).sum())
        # An original that was not collected itself is remembered under a mark, when it is reposted.
        kept = fresh.copy()
        kept[fresh] = _is_first(original[fresh]) & ~self._has(original[fresh] ^ _REPOSTED)
        kept[is_repost] &= ~self._has(original[is_repost])
        self.reposts += int((fresh & ~kept).sum())
        self._add(np.concatenate([own[fresh], original[kept & is_repost] ^ _REPOSTED]))
        return posts if kept.all() else posts.filter(kept)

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


def _fingerprints(posts: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each post's own fingerprint, that of its original (itself, unless it is a repost), and which are."""
    own = _fingerprint(posts["id"], posts["text"])
    is_repost = (posts["repost_of"].is_not_null() | posts["text"].str.contains(_REPOST_LEAD)).to_numpy()
    # Where the export does not name the original, its author stands for it.
    reposts = (
        posts.select("repost_of", "text")
        .filter(is_repost)
        .select(
            id=pl.coalesce(
                "repost_of", "@" + pl.col("text").str.head(40).str.extract(_REPOST_LEAD).str.to_lowercase()
            ),
            text=pl.col("text").str.replace(_REPOST_LEAD, ""),
        )
    )
    original = own.copy()
    original[is_repost] = _fingerprint(reposts["id"], reposts["text"])
    return own, original, is_repost


def _fingerprint(ids: pl.Series, texts: pl.Series) -> np.ndarray:
    return (hash_strings(ids) * GOLDEN + FNV_PRIME) ^ hash_strings(texts)


def _is_first(keys: np.ndarray) -> np.ndarray:
    return pl.Series(keys).is_first_distinct().to_numpy()
