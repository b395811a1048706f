"""Every hashtag and mention split into words once, in the language of its posts."""

import polars as pl

from tagsense.base.files import Files
from tagsense.kb.store import KnowledgeBase
from tagsense.pipeline.run import Numbering, Run
from tagsense.pipeline.survey import SPELLINGS
from tagsense.text.normalize import keys
from tagsense.text.segmentation.segmenter import Segmenter


def split_spellings(
    run: Run, spellings: pl.DataFrame, languages: list[str], kb: KnowledgeBase | None
) -> pl.DataFrame:
    """One row a spelling: key, lang, words, and its posts as a hashtag and as a mention.

    `add` splits again only the tags that the new posts hold.
    """
    posts = pl.col("posts")
    spellings = spellings.with_columns(key=keys(spellings["spelling"]))
    earlier = run.earlier.files if run.earlier else None
    changed = (
        spellings.join(earlier.table("spellings"), on=SPELLINGS.names(), how="anti") if earlier else spellings
    )
    key_languages = (
        spellings.filter(pl.col("lang").is_in(languages))
        .group_by("key", "lang")
        .agg(posts.sum())
        .sort("posts", "lang", descending=[True, False])
        .unique("key", keep="first")
    )
    rows = (
        spellings.group_by("spelling", "key")
        .agg(count=posts.sum(), as_mention=(posts * pl.col("mention")).sum())
        .join(key_languages.select("key", "lang"), on="key", how="left")
        .with_columns(
            pl.col("lang").fill_null(languages[0]), as_hashtag=pl.col("count") - pl.col("as_mention")
        )
        .sort("spelling")
    )
    split = []
    for (lang,), group in sorted(rows.partition_by("lang", as_dict=True).items()):
        names = kb.link_probabilities if kb is not None else None
        segmenter = Segmenter(lang, spellings=group.select("spelling", "count"), names=names)
        if earlier:
            kept = group.join(changed, on="key", how="anti", maintain_order="left")
            split.append(kept.with_columns(words=SpellingWords(earlier)(kept["spelling"])))
            group = group.join(changed, on="key", how="semi", maintain_order="left")
        words = segmenter.segment_many(group["spelling"], workers=run.workers.threads)
        split.append(group.with_columns(words=words))
    return pl.concat(split) if split else rows.with_columns(words=pl.lit([], pl.List(pl.String)))


def usual_spellings(split: pl.DataFrame) -> pl.DataFrame:
    """One row a hashtag, sorted: its commonest spelling, with that spelling's words and language."""
    return (
        split.filter(pl.col("as_hashtag") > 0)
        .sort("key", "as_hashtag", "spelling", descending=[False, True, False])
        .filter(pl.col("key").is_first_distinct())
        .select(pl.col("key").alias("hashtag"), "spelling", "words", "lang")
    )


class SpellingWords:
    """The stored words of each spelling. They stand in for the segmenter on the workers, and in `add`."""

    def __init__(self, files: Files) -> None:
        self._files = files / "spelling_words"

    def exists(self) -> bool:
        return self._files.has("words")

    def write(self, split: pl.DataFrame) -> None:
        Numbering(self._files).write(split["spelling"])
        self._files.write_strings("words", split["words"].list.join(" "))

    def __call__(self, spellings: pl.Series) -> pl.Series:
        rows = Numbering(self._files).numbers(spellings)
        return self._files.strings("words").take(rows).str.split(" ")
