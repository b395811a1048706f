"""How a corpus uses hashtags: Tables 1 to 4 and Figures 2 and 3 of Gotti, Langlais and Farzindar 2014."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import partial
from os import PathLike

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform, track, warn
from tagsense.base.workers import Workers
from tagsense.posts.dates import ANY_ORDER
from tagsense.posts.deduplicate import Deduplicator
from tagsense.posts.reader import PostReader, PostsLike, ReadOptions
from tagsense.posts.tags import post_hashtags
from tagsense.tables.arguments import FilePath
from tagsense.tables.reading import read_lines
from tagsense.text.detection import detect_languages
from tagsense.text.frequencies import zipf
from tagsense.text.languages import main_languages, word_list_code
from tagsense.text.layout import Region, regions
from tagsense.text.normalize import fold_all, key, keys
from tagsense.text.segmentation.segmenter import Segmenter, Vocabulary
from tagsense.text.sites import Site
from tagsense.text.tokens import Tokens, tokenize

Figures = dict[str, float | None]


@dataclass(frozen=True)
class Statistics:
    """What `stats` found. A figure that has no value, such as a share of nothing, is None."""

    usage: Figures
    """Table 1: posts, tokens, hashtags and their types, with hapaxes and the slope of the Zipf curve."""
    layout: Figures
    """Table 2: prologues and epilogues, and the share of the hashtags in each."""
    vocabulary: Figures
    """Tables 3 and 4: out-of-vocabulary (OOV) hashtags, before and after segmentation."""
    tags_per_post: pl.DataFrame
    """Figure 2: how many `posts` have each number of `hashtags`."""
    frequencies: pl.DataFrame
    """Figure 3 and the Zipf curve: for each `frequency`, its `types`, their uses and their last `rank`."""
    hashtags: pl.DataFrame
    """Each `hashtag`, most used first, with its `uses`."""
    languages: pl.DataFrame
    """The `posts` in each `lang`; null where it could not be told."""

    def tables(self) -> dict[str, pl.DataFrame]:
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: pl.DataFrame([part]) if isinstance(part, dict) else part for name, part in parts.items()
        }


def stats(
    posts: PostsLike,
    *,
    lang: str | None = None,
    vocabulary: FilePath | Iterable[str] | None = None,
    keep_repeats: bool = False,
    workers: int | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
    author_column: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    site: Site | None = None,
) -> Statistics:
    """Describe how posts use hashtags. As in an analysis, a hashtag counts once in a post.

    Args:
        posts: Whatever `read_posts` takes.
        lang: The language of all the posts. By default each one's is the export's, or is detected.
        vocabulary: The known words, or a file with one a line. By default they are wordfreq's.
        keep_repeats: Count repeated posts and reposts every time.
        workers: How many threads to use. By default one for each core.
        text_column: The column of texts, or a path in JSON such as `posts[].body`.
        id_column: The column of post ids.
        date_column: The column of dates, which help to tell repeats.
        author_column: The column of authors, which do too.
        date_format: "dmy", "mdy", a strftime pattern, or "none" to leave dates unread.
        encoding: For text that is neither UTF-8 nor marked, such as "cp1252".
        site: The site whose rule decides what a hashtag is. By default the format or the texts tell.

    Returns:
        The tables and figures of Gotti, Langlais and Farzindar 2014.

    Example:
        >>> stats(["#Alert: test for #radon. #radon"]).usage["hashtags"]
        2
    """
    options = ReadOptions(
        text_column, id_column, date_column, author_column, date_format or ANY_ORDER, encoding, site
    )
    unique = Deduplicator()
    known = None if vocabulary is None else _read_vocabulary(vocabulary, options.encoding)
    batches: Iterator[pl.DataFrame] = iter(PostReader(posts, options))
    with Workers(workers) as pool:
        counting = pool.map(
            partial(_count, lang=lang), batches if keep_repeats else map(unique.keep_first, batches)
        )
        counts = list(track(counting, "Counting"))
    if not counts:
        raise TagsenseError("there is no post to describe")
    if unique.repeats or unique.reposts:
        inform(f"counted once: {unique.repeats:,} repeated posts and {unique.reposts:,} reposts")
    shapes, tags = (pl.concat(parts) for parts in zip(*counts, strict=True))
    languages = _totals(shapes, "lang", "posts").sort("posts", "lang", descending=[True, False])
    types = _types(tags, languages)
    return Statistics(
        _usage(shapes, types),
        _layout(shapes, tags),
        _out_of_vocabulary(types, known),
        _totals(shapes, "hashtags", "posts").with_columns(percent=_share("posts")),
        _frequencies(types),
        types.select("hashtag", "uses"),
        languages.with_columns(percent=_share("posts")),
    )


def hashtag_uses(posts: pl.DataFrame) -> pl.DataFrame:
    """A row for each use of a hashtag: the `post` (its row), `hashtag`, `spelling` and `region`.

    `posts` has `text`, `site` and `site_tags`. A tag that only the file lists counts as in the epilogue.
    """
    tokens = tokenize(posts["text"], posts["site"])
    return _uses(posts, tokens, regions(tokens, posts["text"]))


def _uses(posts: pl.DataFrame, tokens: Tokens, region: np.ndarray) -> pl.DataFrame:
    uses = post_hashtags(posts, tokens)
    at = uses["token"].fill_null(len(region)).to_numpy()
    return uses.drop("token").with_columns(region=np.append(region, Region.EPILOGUE)[at])


def _count(posts: pl.DataFrame, lang: str | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A batch's posts by language, tag count and layout; and its tags by spelling, language and region."""
    tokens = tokenize(posts["text"], posts["site"])
    region = regions(tokens, posts["text"])
    langs = (
        pl.repeat(lang, posts.height, eager=True)
        if lang
        else posts["lang"].fill_null(detect_languages(tokens))
    )
    uses = _uses(posts, tokens, region)
    post, lengths = uses["post"].to_numpy(), np.diff(tokens.offsets)
    padded = np.append(region, Region.INLINE)
    shapes = pl.DataFrame(
        {
            "lang": langs,
            "hashtags": np.bincount(post, minlength=posts.height),
            "prologue": (lengths > 0) & (padded[tokens.offsets[:-1]] == Region.PROLOGUE),
            "epilogue": (lengths > 0) & (padded[tokens.offsets[1:] - 1] == Region.EPILOGUE),
            "tokens": lengths,
        }
    )
    tags = uses.select("spelling", "region", lang=langs.gather(post))
    size = pl.len().cast(pl.Int64)
    return (
        shapes.group_by(pl.exclude("tokens")).agg(pl.col("tokens").sum(), posts=size),
        tags.group_by(pl.all()).agg(uses=size),
    )


def _totals(counts: pl.DataFrame, by: str, column: str) -> pl.DataFrame:
    return counts.group_by(by).agg(pl.col(column).sum()).sort(by)


def _share(column: str) -> pl.Expr:
    return (100 * pl.col(column) / pl.col(column).sum()).round(2)


def _percent(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
    return (100 * part.sum() / whole.sum()).round(2).fill_nan(None)


def _types(tags: pl.DataFrame, languages: pl.DataFrame) -> pl.DataFrame:
    """Each hashtag with its uses, and its commonest spelling and language."""
    langs = main_languages(dict(languages.drop_nulls().select("lang", "posts").iter_rows()))
    lang = pl.when(pl.col("lang").is_in(langs)).then("lang").otherwise(pl.lit(langs[0]))
    tags = tags.group_by("spelling", lang=lang).agg(pl.col("uses").sum())
    return (
        tags.with_columns(hashtag=keys(tags["spelling"]))
        .sort("uses", "spelling", "lang", descending=[True, False, False])
        .group_by("hashtag")
        .agg(pl.col("spelling", "lang").first(), pl.col("uses").sum())
        .sort("uses", "hashtag", descending=[True, False])
    )


def _usage(shapes: pl.DataFrame, types: pl.DataFrame) -> Figures:
    posts, tags = pl.col("posts"), pl.col("hashtags") * pl.col("posts")
    usage = shapes.select(
        posts=posts.sum(),
        tokens=pl.col("tokens").sum(),
        hashtags=tags.sum(),
        hashtag_types=types.height,
        hashtags_per_post=(tags.sum() / posts.sum()).round(2),
        percent_of_tokens=_percent(tags, pl.col("tokens")),
        posts_with_hashtag=posts.filter(tags > 0).sum(),
        hapaxes=types.filter(uses=1).height,
    )
    return usage.row(0, named=True) | {"zipf_slope": _zipf_slope(types["uses"].to_numpy())}


def _zipf_slope(uses: np.ndarray) -> float | None:
    """Least squares of log frequency on log rank; Zipf's law gives -1."""
    if len(uses) < 2:
        return None
    return round(float(np.polyfit(np.log(np.arange(1, len(uses) + 1)), np.log(uses), 1)[0]), 2) + 0.0


def _layout(shapes: pl.DataFrame, tags: pl.DataFrame) -> Figures:
    posts, uses, region = pl.col("posts"), pl.col("uses"), pl.col("region")
    by_post = shapes.select(
        percent_with_prologue=_percent(posts.filter("prologue"), posts),
        percent_with_epilogue=_percent(posts.filter("epilogue"), posts),
        percent_with_both=_percent(posts.filter("prologue", "epilogue"), posts),
    )
    by_tag = tags.select(
        percent_tags_in_prologue=_percent(uses.filter(region == Region.PROLOGUE.value), uses),
        percent_tags_inline=_percent(uses.filter(region == Region.INLINE.value), uses),
        percent_tags_in_epilogue=_percent(uses.filter(region == Region.EPILOGUE.value), uses),
        percent_tags_outside_text=_percent(uses.filter(region != Region.INLINE.value), uses),
    )
    return by_post.row(0, named=True) | by_tag.row(0, named=True)


def _frequencies(types: pl.DataFrame) -> pl.DataFrame:
    spectrum = types.group_by(frequency="uses").agg(types=pl.len().cast(pl.Int64)).sort("frequency")
    return spectrum.with_columns(
        hashtags=pl.col("frequency") * pl.col("types"), rank=pl.col("types").cum_sum(reverse=True)
    )


def _read_vocabulary(vocabulary: FilePath | Iterable[str], encoding: str | None) -> frozenset[str]:
    """A line's first field is the word, so that a list with counts serves too."""
    lines = (
        read_lines(vocabulary, encoding=encoding) if isinstance(vocabulary, str | PathLike) else vocabulary
    )
    return frozenset(key(re.split(r"[\s,;]", line.strip())[0]) for line in lines) - {""}


def _out_of_vocabulary(types: pl.DataFrame, known: frozenset[str] | None) -> Figures:
    parts = [types.clear().with_columns(oov=False, unsplit=False)]
    for (lang,), tags in types.group_by("lang"):
        if known is not None:
            parts.append(_against_words(tags, known))
        elif word_list_code(lang):
            parts.append(_against_wordfreq(tags, lang))
        else:
            warn(f"wordfreq has no words in {lang}, so its hashtags have no OOV rate: give `vocabulary=`")
    uses, each = pl.col("uses"), pl.col("uses") > 0
    rates = pl.concat(parts).select(
        percent_oov=_percent(uses.filter("oov"), uses),
        percent_oov_types=_percent(pl.col("oov"), each),
        percent_oov_segmented=_percent(uses.filter("unsplit"), uses),
        percent_oov_types_segmented=_percent(pl.col("unsplit"), each),
    )
    return rates.row(0, named=True)


def _against_words(tags: pl.DataFrame, known: frozenset[str]) -> pl.DataFrame:
    """The paper's test: is there any split into known words and numbers?"""
    oov = ~tags["hashtag"].is_in(list(known))
    return tags.with_columns(oov=oov, unsplit=oov & pl.Series(~Vocabulary(known).can_split(tags["hashtag"])))


def _against_wordfreq(tags: pl.DataFrame, lang: str) -> pl.DataFrame:
    """wordfreq lists every letter, so any tag has some split: the likeliest one is tested."""
    oov = zipf(fold_all(tags["spelling"]), lang) == 0
    words = pl.DataFrame(
        {"row": np.flatnonzero(oov), "word": Segmenter(lang).segment_many(tags["spelling"].filter(oov))}
    )
    words = words.explode("word").filter(pl.col("word").str.contains(r"\D"))
    unsplit = np.zeros(tags.height, np.bool_)
    unsplit[words["row"].to_numpy()[zipf(fold_all(words["word"]), lang) == 0]] = True
    return tags.with_columns(oov=oov, unsplit=unsplit)
