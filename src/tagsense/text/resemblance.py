"""Which known strings a mistyped one may stand for."""

from difflib import SequenceMatcher

import polars as pl

# Guesses.
SHORTLIST = 200
MIN_SIMILARITY = 0.72
LONGEST = 60


def resembling(typed: str, known: pl.Series, popularity: pl.Series, count: int = 3) -> list[str]:
    """Shortlists by shared bigrams, then ranks by similarity and a little by popularity."""
    typed = typed[:LONGEST]
    pairs = {typed[at : at + 2] for at in range(max(1, len(typed) - 1))}
    text = pl.col("text")
    shared = pl.sum_horizontal(text.str.contains(pair, literal=True) for pair in sorted(pairs))
    popular = pl.col("popularity").log10() / 30
    shortlist = (
        pl.DataFrame({"text": known, "popularity": popularity})
        .filter(text.str.len_chars().is_between(len(typed) // 2, 2 * len(typed)))
        .select(text, popular, overlap=2 * shared / (text.str.len_chars() + len(typed)) + 3 * popular)
        .top_k(SHORTLIST, by=["overlap", "text"])
    )
    scored = [
        (SequenceMatcher(None, typed, found).ratio(), bonus, found) for found, bonus, _ in shortlist.rows()
    ]
    ranked = sorted(
        (-similarity - bonus, found) for similarity, bonus, found in scored if similarity >= MIN_SIMILARITY
    )
    return [found for _, found in ranked[:count]]
