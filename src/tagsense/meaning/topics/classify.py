"""Give hashtags their topics, with the model that the request calls for."""

from collections.abc import Callable, Iterable
from functools import partial

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.embedding.space import Space
from tagsense.meaning.topics.fused import FusedTopics
from tagsense.meaning.topics.labels import distinct_topics, tidy_labels
from tagsense.meaning.topics.model import TopicModel
from tagsense.meaning.topics.svm import DEPTH, SvmTopics
from tagsense.tables.arguments import TableLike, listed_names, table_of

PAPER_TOPICS = ("food", "games", "health", "music", "politics", "sport", "technology", "tv_movies")
FEATURES = ("fused", "categories", "words", "mixed")
_NO_LABELS = pl.DataFrame(schema={"hashtag": pl.String, "topic": pl.String})
_JUDGED_TAGS = 300  # about as many as a reader sees on the map; rarer ones often have no topic anyway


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
    most_used = topics.head(_JUDGED_TAGS)
    return bool(most_used.unique_counts().to_numpy().max(initial=0) >= len(most_used) / 2)
