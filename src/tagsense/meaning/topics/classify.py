"""From the topics and labels that a user typed to the topic model that they call for."""

from collections.abc import Callable, Iterable
from functools import partial

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted, warn
from tagsense.embedding.space import Space
from tagsense.meaning.topics.fused_topics import FusedTopics
from tagsense.meaning.topics.prediction import TopicModel
from tagsense.meaning.topics.svm import DEPTH, SvmTopics
from tagsense.tables.arguments import TableLike, listed_names, table_of
from tagsense.text.normalize import fold_all

PAPER_TOPICS = ("food", "games", "health", "music", "politics", "sport", "technology", "tv_movies")
FEATURES = ("fused", "categories", "words", "mixed")
_NO_LABELS = pl.DataFrame(schema={"hashtag": pl.String, "topic": pl.String})
JUDGED_TAGS = 300  # about as many as a reader sees on the map; rarer ones often have no topic anyway

NO_TOPIC = "none"
"""The label of a hashtag that fits no topic."""

# Signs such as + and # stay, so that "C++" and "C#" are two topics.
_STRAY_PUNCTUATION = " .,;:!?…。、，；：！？"


def topic_model(
    space: Space,
    topics: Iterable[str] | str | None = None,
    labels: TableLike | None = None,
    features: str = "fused",
    depth: int = DEPTH,
) -> TopicModel:
    """A model of `topics` and of those that `labels` name; of the paper's eight if there are neither."""
    models: dict[str, Callable[[Space, tuple[str, ...], pl.DataFrame], TopicModel]] = {
        "fused": FusedTopics,
        **{name: partial(SvmTopics, features=name, depth=depth) for name in FEATURES[1:]},
    }
    if features not in models:
        raise TagsenseError(f"there are no features {features!r}: use one of {', '.join(FEATURES)}")
    default = PAPER_TOPICS if labels is None else ()
    named = distinct_topics(listed_names(default if topics is None else topics))
    examples = _NO_LABELS if labels is None else tidy_labels(table_of(labels, _NO_LABELS.columns), named)
    if not named and examples["topic"].is_null().all():
        raise TagsenseError("name at least one topic, such as sport, or label a hashtag with one")
    return models[features](space, named, examples)


def topics_say_little(topics: pl.Series) -> bool:
    """Whether to lead with clusters: most of these hashtags share one topic, or have none.

    Args:
        topics: The `topic` column of `classify` over the whole corpus, most used hashtags first.
    """
    most_used = topics.head(JUDGED_TAGS)
    return bool(most_used.unique_counts().to_numpy().max(initial=0) >= len(most_used) / 2)


def topic_keys(names: pl.Series) -> pl.Series:
    """Equal for names that differ only in case, width or spacing, or in punctuation at their ends."""
    return (
        fold_all(names.str.normalize("NFKC")).str.replace_all(r"\s+", " ").str.strip_chars(_STRAY_PUNCTUATION)
    )


def spelled_alike(names: pl.Series) -> pl.Series:
    """Each name in the first spelling of its topic, or null if it is blank."""
    trimmed = names.str.strip_chars().str.strip_chars_end(_STRAY_PUNCTUATION)
    is_abbreviation = trimmed.str.contains(r"\.\w$")  # "U.S."
    spellings = names.str.strip_chars().zip_with(is_abbreviation.fill_null(False), trimmed)
    table = pl.DataFrame({"name": spellings, "key": topic_keys(names.fill_null(""))})
    return table.select(pl.when(pl.col("key") != "").then(pl.col("name").first().over("key"))).to_series()


def distinct_topics(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(
        spelled_alike(pl.Series(list(names), dtype=pl.String)).drop_nulls().unique(maintain_order=True)
    )


def tidy_labels(labels: pl.DataFrame, topics: tuple[str, ...] = ()) -> pl.DataFrame:
    """The filled rows, with one spelling for each topic: that of `topics` first. "none" becomes null."""
    names = spelled_alike(pl.concat([pl.Series(topics, dtype=pl.String), labels["topic"]]))[len(topics) :]
    filled = labels.select("hashtag", topic=names).drop_nulls()
    if len(filled) < len(labels):
        warn(f"Left out, for lack of a hashtag or a topic: {counted(len(labels) - len(filled), 'label')}.")
    return filled.with_columns(pl.when(pl.lit(topic_keys(filled["topic"])) != NO_TOPIC).then("topic"))
