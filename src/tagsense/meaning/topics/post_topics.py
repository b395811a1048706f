"""A topic for each post, from its own text and its hashtags together."""

import numpy as np
import polars as pl

from tagsense.base.arrays import find_sorted, in_blocks
from tagsense.base.cache import Arrays
from tagsense.base.linalg import largest, softmax, unit
from tagsense.base.model_cache import DownloadError
from tagsense.base.progress import warn
from tagsense.embedding.encoder_choice import foreign_posts
from tagsense.embedding.encoders import MULTILINGUAL, STATIC, Encoder, encoder_name, load_encoder
from tagsense.embedding.space import Space
from tagsense.meaning.query import Query
from tagsense.meaning.topics import name_evidence
from tagsense.meaning.topics.example_evidence import ridge_solver
from tagsense.meaning.topics.name_evidence import NameEvidence
from tagsense.meaning.topics.prediction import BATCH, Prediction, TopicModel, fitted_weights

NAME_FEATURES = ("bias", "name", "prevalence", "subjects", "seeds", "focus")
FEATURES = (*NAME_FEATURES, "small_talk")
DEFAULT_ENCODER = MULTILINGUAL
MAX_ENCODED = 30_000  # a few minutes on a laptop; the vectors of any further posts are estimated
# Chosen on the tuning posts.
MIN_ODDS = 0.7
_FITTED_POSTS = 500
# A sentence encoder places a name better within a sentence, whatever the name's language.
_TEMPLATES = ("{}", "This is about {}.", "I love {}", "news about {}", "What do you think of this {}?")
_TAG_TRUST = 0.6  # how often a post whose text shows no topic has that of its hashtags; a guess
# Invented. A post like these is about its writer's day, even if it mentions a meal or a song.
_SMALL_TALK = (
    *("I am so tired today", "good morning everyone", "lol that is so funny", "I miss you"),
    *("what should I do?", "thank you so much!", "I hate my life", "I want to go home"),
)


class PostTexts:
    """The posts' text vectors: the encoder's own for a sample, and a regression's for the rest."""

    def __init__(self, space: Space, encoder: Encoder) -> None:
        self._space, self.encoder = space, encoder
        count = len(space.graph.posts)
        # The draws of the first posts do not depend on their number, so `add` changes little of the sample.
        priority = np.random.default_rng(0).random(count)
        if count > MAX_ENCODED and encoder.name == space.encoder_name != STATIC:
            from tagsense.embedding.term_vectors import sample_posts

            priority[sample_posts(space.graph)] += 1  # `analyze` has encoded these
        self.sample = np.sort(largest(priority, MAX_ENCODED))
        self.encoded = space.graph.cached(f"post-texts-{encoder.fingerprint}", self._encode)["vectors"]
        self.encoded = self.encoded.astype(np.float32)
        self._unreadable = foreign_posts(space.graph) if encoder.name == STATIC else np.zeros(count, bool)
        self.encoded[self._unreadable[self.sample]] = 0
        if len(self.sample) < count:
            self._regression = ridge_solver(self._inputs(self.sample)) @ self.encoded

    def take(self, rows: np.ndarray) -> np.ndarray:
        places, found = find_sorted(self.sample, rows)
        texts = self.encoded[places]
        if not found.all():
            texts[~found] = unit(self._inputs(rows[~found]) @ self._regression)
        return texts * ~self._unreadable[rows, None]

    def _inputs(self, rows: np.ndarray) -> np.ndarray:
        vectors = self._space.post_vectors(rows)
        return np.column_stack([vectors, vectors.any(axis=1)])

    def _encode(self) -> Arrays:
        texts = self._space.graph.posts.take(self.sample, ["text"])["text"]
        return {"vectors": self._space.encode(texts, self.encoder)}


class PostEvidence:
    def __init__(self, texts: PostTexts, topics: tuple[str, ...]) -> None:
        self._texts = texts
        typical = texts.encoded[texts.encoded.any(axis=1)]
        self._mean = typical.sum(axis=0) / max(len(typical), 1)
        self._small_talk = unit(texts.encoder.encode(_SMALL_TALK).mean(axis=0))
        # However many there are, together they weigh as much as the posts that the weights were fitted on.
        weights = np.full(len(typical), min(_FITTED_POSTS / max(len(typical), 1), 1))
        templates = ("{}",) if texts.encoder.name == STATIC else _TEMPLATES
        self.names = NameEvidence(
            texts.encoder, topics, typical, unit(typical - self._mean), weights, 1, templates
        )

    def features(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Posts by topics by `FEATURES`, and whether each post has any text to read."""
        texts = self._texts.take(rows)
        features = self.names.features(texts, unit(texts - self._mean))
        features = features[..., [name_evidence.FEATURES.index(each) for each in NAME_FEATURES]]
        small_talk = np.broadcast_to(((texts - self._mean) @ self._small_talk)[:, None], features.shape[:2])
        return np.dstack([features, small_talk]), np.asarray(texts.any(axis=1))


def classify_posts(
    space: Space, model: TopicModel, encoder: str | None, *, always: bool, multi_label: bool
) -> pl.DataFrame:
    """A row for each post, in order. Its hashtags decide as far as its text leaves the topic open."""
    graph = space.graph
    tags = model.predict(Query.of_rows(graph, np.arange(len(graph.hashtags))))
    by_text = _by_text(space, tags.topics, model.meaningful_names, encoder)
    by_tags = graph.post_tag @ tags.probabilities
    by_tags /= by_tags.sum(axis=1, keepdims=True).clip(1)
    probabilities = by_text + (1 - by_text.sum(axis=1, keepdims=True)) * _TAG_TRUST * by_tags
    fits = probabilities >= probabilities.max(axis=1, keepdims=True) / 2
    answers = Prediction(tags.topics, probabilities, fits, MIN_ODDS, 0).answers(
        always=always, multi_label=multi_label
    )
    return graph.posts.scan().select("id").collect().hstack(answers)


def _by_text(space: Space, topics: tuple[str, ...], usable: np.ndarray, name: str | None) -> np.ndarray:
    probabilities = np.zeros((len(space.graph.posts), len(topics)))
    encoder = _post_encoder(space, name) if usable.any() else None
    if encoder is None:
        return probabilities
    evidence = PostEvidence(PostTexts(space, encoder), topics)
    weights, usable = fitted_weights("posts", FEATURES, encoder), usable & evidence.names.readable
    for rows in in_blocks(np.arange(len(probabilities)), BATCH):
        features, has_text = evidence.features(rows)
        odds = np.where(has_text[:, None] & usable, features @ weights, -np.inf)
        probabilities[rows] = softmax(np.column_stack([odds, np.zeros(len(rows))]))[:, :-1]
    return probabilities


def _post_encoder(space: Space, name: str | None) -> Encoder | None:
    """One post has too few words for static vectors, so a sentence encoder is used for English too."""
    if name is not None:
        return load_encoder(encoder_name(name))
    if space.encoder_name not in (None, STATIC):
        return space.encoder
    try:
        return load_encoder(DEFAULT_ENCODER)
    except DownloadError as error:
        instead = (
            "hashtags alone" if space.encoder is None else "English word vectors, which is less accurate"
        )
        warn(f"The sentence encoder cannot be had ({error}), so posts get their topics from {instead}.")
        return space.encoder
