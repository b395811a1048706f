"""What every topic model provides, and how its probabilities become an answer."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl

from tagsense.embedding.encoders import STATIC, Encoder
from tagsense.meaning.query import Query

# A topic is given if it is this many times as probable as "none", since a wrong topic costs more than a
# missing one. Chosen on the tuning labels.
MIN_ODDS = 1.25
MIN_CONFIDENCE = 0.4  # a guess: below it, several topics are about equally probable
BATCH = 8192
WEIGHTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Prediction:
    """A row for each hashtag or post, and a column for each of `topics`."""

    topics: tuple[str, ...]
    probabilities: np.ndarray
    """What a row lacks to sum to 1 is the probability of no topic. A row of zeros means no evidence."""
    fits: np.ndarray
    """Whether the topic would be listed if several may be."""
    min_odds: float = MIN_ODDS
    min_confidence: float = MIN_CONFIDENCE

    def answers(self, *, always: bool = False, multi_label: bool = False) -> pl.DataFrame:
        """`topic`, the `confidence` in that answer even if it is null, and with `multi_label` `topics`."""
        best, none = self.probabilities.max(axis=1), (1 - self.probabilities.sum(axis=1)).clip(0)
        given = (best > 0) & (always | (best >= np.maximum(self.min_odds * none, self.min_confidence)))
        order = np.argsort(-self.probabilities, axis=1, kind="stable")
        names = pl.Series([*self.topics, None], dtype=pl.String)
        confidence = np.select([given, best > 0], [best, none], np.nan).round(4)
        frame = pl.DataFrame(
            {
                "topic": names.gather(np.where(given, order[:, 0], len(self.topics))),
                "confidence": pl.Series(confidence, dtype=pl.Float64, nan_to_null=True),
            }
        )
        if not multi_label:
            return frame
        ranked = names.gather(order.ravel()).reshape(order.shape).arr.to_list()
        counts = pl.Series(np.maximum(self.fits.sum(axis=1), 1) * given)
        return frame.with_columns(topics=pl.lit(ranked).list.head(pl.lit(counts)))


class TopicModel(Protocol):
    @property
    def meaningful_names(self) -> np.ndarray:
        """For each topic, whether its name can be trusted to describe it."""

    def predict(self, tags: Query) -> Prediction:
        """A hashtag's row does not depend on the others that are asked for."""


def fitted_weights(model: str, features: Sequence[str], encoder: Encoder | None = None) -> np.ndarray:
    """From `python -m training.topics`. Static vectors and sentence encoders each have their own."""
    weights = json.loads(WEIGHTS.read_text(encoding="utf-8"))[model]
    if encoder is not None:
        weights = weights["static" if encoder.name == STATIC else "sentence"]
    return np.array([weights[feature] for feature in features])
