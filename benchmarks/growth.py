"""A large corpus made from the real posts, whose hashtags, mentions and words keep growing as in life.

Each copy has its own ids and authors. Each of its posts joins the first half of one real post to the second
half of another from the same source, so no text repeats and a hashtag keeps meeting new words. The rarest
hashtags, mentions and words become new ones, as many as Heaps' law asks for, with the exponent that
each of the three has in the real posts.
"""

from pathlib import Path

import numpy as np
import polars as pl

SCHEMA = dict.fromkeys(("id", "created_at", "author", "text"), pl.String)
ENDINGS = [
    "Day",
    "Live",
    "Now",
    "Week",
    "News",
    "Tour",
    "Fan",
    "Life",
    "Time",
    "Club",
    "Show",
    "Team",
    "Night",
    "City",
]


def write_grown_posts(files: list[Path], folder: Path, copies: int) -> None:
    posts = pl.concat(
        pl.read_ndjson(file, schema=SCHEMA).with_columns(file=number) for number, file in enumerate(files)
    )
    chunks = posts.select(chunk=pl.col("text").str.split(" ")).with_row_index("post").explode("chunk")
    chunks = chunks.with_columns(pl.col("chunk").str.extract(r"^([#@]?\w+)").alias("head"))
    chunks = chunks.with_columns(key=pl.col("head").str.to_lowercase())
    types = _types(chunks)
    folder.mkdir()
    for copy in range(copies):
        texts = _spliced(_with_new_types(chunks, types, copy), posts["file"], copy) if copy else posts["text"]
        renamed = {name: pl.col(name) + f"c{copy}" for name in ("id", "author")}
        posts.with_columns(text=texts, **renamed).drop("file").write_ndjson(folder / f"{copy:02}.jsonl")


def _types(chunks: pl.DataFrame) -> pl.DataFrame:
    """Each type's uses, its kind, and that kind's exponent, from a random half of the posts and the whole."""
    half = np.random.default_rng(0).random(chunks["post"][-1] + 1) < 0.5
    chunks = chunks.with_columns(in_half=half[chunks["post"].to_numpy()])
    types = (
        chunks.drop_nulls("key")
        .group_by("key")
        .agg(uses=pl.len(), in_half=pl.col("in_half").any())
        .sort("key")
    )
    types = types.with_columns(kind=pl.col("key").str.extract("^([#@]?)"))
    return types.with_columns(exponent=(pl.len() / pl.col("in_half").sum()).log(2).over("kind"))


def _with_new_types(chunks: pl.DataFrame, types: pl.DataFrame, copy: int) -> pl.Series:
    rarity = pl.col("uses") + 2 * pl.Series(np.random.default_rng(copy).random(len(types)))
    share = (copy + 1) ** pl.col("exponent") - copy ** pl.col("exponent")
    ranked = types.with_columns(rarity=rarity)
    new = ranked.filter(pl.col("rarity").rank("ordinal").over("kind") <= share * pl.len().over("kind"))["key"]
    head, chunk = pl.col("head"), pl.col("chunk")
    changed = head + ENDINGS[(copy - 1) % len(ENDINGS)] + chunk.str.strip_prefix(head)
    chunks = chunks.with_columns(
        chunk=pl.when(pl.col("key").is_in(new.implode())).then(changed).otherwise(chunk)
    )
    return chunks.group_by("post", maintain_order=True).agg("chunk")["chunk"]


def _spliced(words: pl.Series, files: pl.Series, copy: int) -> pl.Series:
    half = pl.col("words").list.len() // 2
    first, second = (
        pl.col("words").list.head(half).list.join(" "),
        pl.col("words").list.slice(half).list.join(" "),
    )
    halves = pl.DataFrame({"words": words, "file": files}).select("file", first=first, second=second)
    return halves.select(pl.col("first") + " " + pl.col("second").shuffle(copy).over("file")).to_series()
