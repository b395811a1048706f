"""First pass: store the posts, find their languages, and gather how hashtags and mentions are spelled."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from tagsense.base.counts import Tally
from tagsense.base.errors import TagsenseError
from tagsense.base.files import Files
from tagsense.base.hashing import hash_strings
from tagsense.base.progress import track
from tagsense.graph.graph import NO_TIME
from tagsense.graph.shards import Shard
from tagsense.pipeline.run import Run, ShardIndex
from tagsense.posts.tags import post_hashtags
from tagsense.text.detection import detect_languages
from tagsense.text.languages import UNKNOWN_LANGUAGE, known_language
from tagsense.text.tokens import Kind, Tokens, tokenize

SHARD_POSTS = 32_768
SHARD_BYTES = 16_000_000
# Work grows with the square of a post's hashtags. A guess, far above use: Instagram allows 30.
MAX_HASHTAGS = 1000
SPELLINGS = pl.Schema({"spelling": pl.String, "mention": pl.Boolean, "lang": pl.String, "posts": pl.Int64})

Job = tuple[Shard, pl.DataFrame | None]
"""A shard with the posts to store in it, or with None if it is stored already."""


@dataclass(frozen=True)
class Survey:
    shards: list[Shard]
    spellings: pl.DataFrame
    languages: Counter[str]


def cut_shards(frames: Iterable[pl.DataFrame], number: int, first: int) -> Iterator[Job]:
    """Cut batches of any size into shards, of which the first has this number and first row."""
    waiting = None
    frames = iter(frames)
    while True:
        frame = next(frames, None)
        if frame is not None:
            waiting = frame if waiting is None else pl.concat([waiting, frame], how="diagonal")
        while waiting is not None and len(waiting):
            sizes = waiting["text"].head(SHARD_POSTS).str.len_bytes().cast(pl.Int64).cum_sum()
            size = max(1, int((sizes <= SHARD_BYTES).sum()))
            if size == len(waiting) and frame is not None:
                break
            yield Shard(number, first, size), waiting.head(size)
            number, first, waiting = number + 1, first + size, waiting.slice(size)
        if frame is None:
            return


def survey(run: Run, jobs: Iterable[Job]) -> Survey:
    earlier = run.earlier
    spellings = Tally(earlier.files.table("spellings") if earlier else SPELLINGS.to_frame())
    languages = Counter[str](earlier.manifest.languages if earlier else {})
    shards = []
    parts = run.workers.map(partial(_survey_shard, run.files, run.scratch, run.settings.lang), jobs)
    for part in track(parts, "Reading posts"):
        shards += part.shards
        spellings.add(part.spellings)
        languages += part.languages
    return Survey(shards, spellings.result(), languages)


def _survey_shard(files: Files, scratch: Files, lang: str | None, job: Job) -> Survey:
    shard, fresh = job
    posts = shard.read(files) if fresh is None else fresh
    tokens = tokenize(posts["text"], posts["site"])
    posts = posts.with_columns(lang=post_languages(posts["lang"], tokens))
    if fresh is not None:
        shard.write(files, posts)
    languages = (
        pl.repeat(known_language(lang), len(posts), dtype=pl.String, eager=True) if lang else posts["lang"]
    )
    languages = languages.fill_null(UNKNOWN_LANGUAGE)

    hashtags = post_hashtags(posts, tokens)
    _check_hashtag_counts(posts, hashtags)
    authors = posts["author"].str.to_lowercase()
    index = ShardIndex(scratch, shard)
    index.write_tokens(tokens)
    index.write(
        hashtags.select("post", "hashtag"),
        times=posts["created_at"].dt.epoch("us").fill_null(NO_TIME).to_numpy(),
        authors=hash_strings(authors) * authors.is_not_null().to_numpy(),
    )
    counts = Counter(dict(languages.value_counts().iter_rows()))
    return Survey([shard], _spellings(hashtags, tokens, languages), counts)


def post_languages(given: pl.Series, tokens: Tokens) -> pl.Series:
    codes = {lang: known_language(lang) for lang in given.drop_nulls().unique()}
    known = given.replace_strict(codes, default=None, return_dtype=pl.String)
    return known.fill_null(detect_languages(tokens)) if known.has_nulls() else known


def _check_hashtag_counts(posts: pl.DataFrame, hashtags: pl.DataFrame) -> None:
    counts = np.bincount(hashtags["post"].to_numpy(), minlength=1)
    if counts.max() > MAX_HASHTAGS:
        raise TagsenseError(
            f"post {posts['id'][int(counts.argmax())]} has {counts.max():,} hashtags, and the limit is "
            f"{MAX_HASHTAGS:,} a post: split it or leave it out"
        )


def _spellings(hashtags: pl.DataFrame, tokens: Tokens, languages: pl.Series) -> pl.DataFrame:
    at = np.flatnonzero(tokens.kind == Kind.MENTION.value)
    mentions = pl.DataFrame({"post": tokens.post[at], "spelling": tokens.names(tokens.form[at])}).unique()
    counted = [
        used.group_by("spelling", mention=pl.lit(mention), lang=pl.lit(languages).gather("post")).len("posts")
        for used, mention in ((hashtags, False), (mentions, True))
    ]
    # A post's second spelling of one hashtag is not counted, but it will be read as words.
    written = tokens.names(np.flatnonzero(tokens.form_kinds == Kind.HASHTAG.value)).to_frame("spelling")
    uncounted = written.join(hashtags, on="spelling", how="anti").with_columns(
        mention=False, lang=pl.lit(UNKNOWN_LANGUAGE), posts=0
    )
    return pl.concat(frame.cast(SPELLINGS) for frame in (*counted, uncounted))
