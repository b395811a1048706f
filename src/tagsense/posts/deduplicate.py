"""Count a post once, however often it was collected or reposted."""

import numpy as np
import polars as pl
from polars import col

from tagsense.base.compiled import lean_kernel
from tagsense.base.hashing import FNV_PRIME, GOLDEN, hash_strings

REPOST_LEAD = r"^RT @([A-Za-z0-9_]{1,30}):? "
GLOBAL_ID = 8  # characters. A shorter id is a counter, which starts again in each file or chat. A guess

_REPOSTED = np.uint64(0x5EED5EED5EED5EED)  # any constant
_KEPT, _REPEAT, _REPOST = range(3)


def identities(id: pl.Expr, row: pl.Expr) -> pl.Expr:
    """The key that, with the text, identifies a post: its id, else its author and time, else its `row`."""
    author, time = col("author"), col("created_at").dt.epoch("us")
    signed = pl.concat_str(id, author, time, separator=" ", ignore_nulls=True)
    is_signed = id.is_not_null() | (author.is_not_null() & time.is_not_null())
    return pl.when(id.str.len_bytes() >= GLOBAL_ID).then(id).when(is_signed).then(signed).otherwise(row)


class Deduplicator:
    """Drops repeats (the same `identity` and text) and further reposts of one original, across batches.

    The first of them stays, whatever the size of the batches. `seen` can be stored, to carry on later.
    """

    def __init__(self, seen: np.ndarray | None = None) -> None:
        self._slots = np.zeros(1, np.uint64)  # a hash set with linear probing, in which 0 is free
        self._size = 0
        self.repeats = 0
        self.reposts = 0
        if seen is not None:
            self._add(seen)

    @property
    def seen(self) -> np.ndarray:
        return np.sort(self._slots[self._slots != 0])

    def keep_first(self, posts: pl.DataFrame) -> pl.DataFrame:
        """The posts that are neither repeats nor further reposts."""
        texts, quoted = posts["text"], posts["text"].str.extract(REPOST_LEAD)
        by_id = posts["repost_of"].is_not_null().to_numpy()
        by_author = quoted.is_not_null().to_numpy() & ~by_id
        by_text = posts["repost"].fill_null(False).to_numpy() & ~by_id & ~by_author
        is_repost = by_id | by_author | by_text
        words = hash_strings(texts)
        own = _fingerprint(posts["identity"], words)
        words[is_repost] = hash_strings(texts.filter(is_repost).str.replace(REPOST_LEAD, ""))

        # A repost names its original by id, by author, or not at all. An original gets all three keys.
        writer = "@" + quoted.fill_null(posts["author"].str.strip_prefix("@")).str.to_lowercase()
        ids = posts["repost_of"].fill_null(posts["id"])
        is_plain = not by_id.any() and ids.equals(posts["identity"])  # saves hashing the ids twice
        originals = [
            (own if is_plain else _fingerprint(ids, words)) * (by_id | ~is_repost),
            _fingerprint(writer, words) * (by_author | (~is_repost & writer.is_not_null().to_numpy())),
            words * (by_text | (~is_repost & posts["repost"].is_not_null().to_numpy())),
        ]
        outcomes = np.empty(posts.height, np.uint8)
        self._make_room(posts.height + sum(map(np.count_nonzero, originals)))
        self._size += _judge(self._slots, own, np.stack(originals, axis=1), is_repost, outcomes)
        self.repeats += int((outcomes == _REPEAT).sum())
        self.reposts += int((outcomes == _REPOST).sum())
        return posts.filter(outcomes == _KEPT) if outcomes.any() else posts

    def remember(self, stored: pl.DataFrame) -> None:
        """Count these stored posts as seen."""
        self._add(_stored_fingerprints(stored))

    def forget(self, stored: pl.DataFrame) -> None:
        """Count these stored posts as unseen, so that their text may return, as when an edit is undone."""
        others = np.setdiff1d(self.seen, _stored_fingerprints(stored))
        self._slots[:], self._size = 0, 0
        self._add(others)

    def _add(self, keys: np.ndarray) -> None:
        self._make_room(len(keys))
        self._size += _insert_all(self._slots, np.array(keys))

    def _make_room(self, more: int) -> None:
        if (needed := int(self._size + more) * 5 // 4) >= len(self._slots):
            old, self._slots = self._slots, np.zeros(1 << needed.bit_length(), np.uint64)
            _insert_all(self._slots, old)


@lean_kernel
def _slot(slots: np.ndarray, key: np.uint64) -> int:
    """Where a key is, or would be."""
    mask = len(slots) - 1
    at = np.int64(key * GOLDEN >> np.uint64(32)) & mask
    while slots[at] and slots[at] != key:
        at = (at + 1) & mask
    return int(at)


@lean_kernel
def _insert(slots: np.ndarray, key: np.uint64) -> bool:
    """Whether the key is new."""
    at = _slot(slots, key)
    is_new, slots[at] = slots[at] != key, key
    return is_new


@lean_kernel
def _insert_all(slots: np.ndarray, keys: np.ndarray) -> int:
    added = 0
    for at in range(len(keys)):
        added += _insert(slots, keys[at]) if keys[at] else False
    return added


@lean_kernel
def _judge(
    slots: np.ndarray, own: np.ndarray, originals: np.ndarray, is_repost: np.ndarray, outcomes: np.ndarray
) -> int:
    """Fill `outcomes`, and return how many keys were added. A repost's keys are stored under a mark."""
    added = 0
    for post in range(len(own)):
        if not _insert(slots, own[post]):
            outcomes[post] = _REPEAT
            continue
        outcomes[post], added = _KEPT, added + 1
        for way in range(originals.shape[1]):
            key = originals[post, way]
            if not key:
                continue
            if is_repost[post]:
                key ^= _REPOSTED
            is_new = _insert(slots, key)
            is_met = slots[_slot(slots, key ^ _REPOSTED)] != 0
            added += is_new
            if (is_repost[post] and (is_met or not is_new)) or (is_met and (is_new or key == own[post])):
                outcomes[post] = _REPOST
    return added


def _stored_fingerprints(posts: pl.DataFrame) -> np.ndarray:
    names = posts.select(identities(col("id"), col("id"))).to_series()
    return _fingerprint(names, hash_strings(posts["text"]))


def _fingerprint(names: pl.Series, texts: np.ndarray) -> np.ndarray:
    return (hash_strings(names) * GOLDEN + FNV_PRIME) ^ texts
