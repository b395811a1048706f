"""Columns of strings as flat arrays of code points, for compiled loops, and back."""

import numpy as np
import polars as pl

from tagsense.base.arrays import offsets_of

# Stands between strings while they are decoded together. Unicode reserves it for such internal use.
SEPARATOR = "\uffff"


def code_points(texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """String `i` is `points[offsets[i]:offsets[i + 1]]`. The points are read-only."""
    joined = texts.str.join("").item()
    points = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
    return points, offsets_of(texts.str.len_chars().to_numpy())


def split_separated(points: np.ndarray) -> pl.Series:
    """The strings in `points`, each of which ends with `SEPARATOR`."""
    joined = str(points.data, "utf-32-le")
    return pl.Series([joined]).str.split(SEPARATOR)[0][:-1]
