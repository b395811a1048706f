"""Explanations as the page and the server show them, under the rules of `posts.privacy`."""

from dataclasses import replace

import numpy as np
import polars as pl

from tagsense.meaning.explain.explanation import Explanation
from tagsense.views.map.atlas import Atlas


def redact(atlas: Atlas, explanations: list[Explanation], quotes: bool) -> list[Explanation]:
    """Mask the quotes, or drop them, and leave out the entities and hashtags that may not be shown."""
    graph = atlas.graph
    senses = [sense for each in explanations for sense in each.senses]
    texts = [text for each in explanations for text in each.typical_posts]
    texts += [sense.typical_post for sense in senses]
    masked = dict(zip(texts, graph.privacy.mask(pl.Series(texts, dtype=pl.String)), strict=True))

    rows = np.unique([entity.row for each in explanations for entity in each.entities]).astype(np.int64)
    entities = set(
        rows[atlas.shown_entities(rows) & ~graph.entities["from_mention"].to_numpy()[rows]].tolist()
    )
    hidden = set(graph.hashtags["hashtag"].filter(~atlas.shown))
    phrases = pl.Series([title for sense in senses for title in sense.entities], dtype=pl.String)
    allowed = set(phrases.filter(graph.privacy.allows(phrases)))
    return [
        replace(
            each,
            entities=[entity for entity in each.entities if entity.row in entities],
            neighbours=[near for near in each.neighbours if near.hashtag not in hidden],
            typical_posts=[masked[text] for text in each.typical_posts] if quotes else [],
            senses=[
                replace(
                    sense,
                    entities=[title for title in sense.entities if title in allowed],
                    neighbours=[tag for tag in sense.neighbours if tag not in hidden],
                    typical_post=masked[sense.typical_post] if quotes else "",
                )
                for sense in each.senses
            ],
        )
        for each in explanations
    ]
