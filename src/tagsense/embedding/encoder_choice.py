"""Which encoder can read a corpus, and which of its hashtags the English one cannot."""

import numpy as np
import polars as pl

from tagsense.base.model_cache import DownloadError
from tagsense.base.progress import warn
from tagsense.embedding.encoders import MULTILINGUAL, OTHER_SCRIPT, STATIC, Encoder, load_encoder
from tagsense.graph.graph import Graph
from tagsense.text.languages import UNKNOWN_LANGUAGE, main_languages

# Guesses at the share of text in other languages that is worth a download, and that leaves English none.
MULTILINGUAL_SHARE = 0.1
UNREADABLE_SHARE = 0.9
_WITHOUT_ENCODER = (
    "are related by their posts' own words only, and get no topic by name. "
    "Once online, analyse the posts again or run tagsense refit."
)


def choose_encoder(graph: Graph, name: str | None) -> Encoder | None:
    """The encoder asked for, or else the one that suits the posts. None if it cannot read them."""
    foreign = foreign_share(graph)
    if name is None and foreign >= MULTILINGUAL_SHARE:
        try:
            return load_encoder(MULTILINGUAL)
        except DownloadError as error:
            warn(f"{error}. So hashtags that are not in English {_WITHOUT_ENCODER}")
    if name not in (None, STATIC):
        return load_encoder(name)
    if foreign >= UNREADABLE_SHARE:
        return None
    from tagsense.embedding.static_encoder import model_files

    try:
        model_files()  # on some platforms these are a download too
    except DownloadError as error:
        warn(f"{error}. So hashtags {_WITHOUT_ENCODER}")
        return None
    return load_encoder(STATIC)


def foreign_share(graph: Graph) -> float:
    """How much of the corpus is not in English: by its posts' languages, or by its words' script."""
    counts = graph.manifest.languages
    posts = {lang: counts.get(lang, 0) for lang in main_languages(counts)}
    by_language = 1 - posts.get("en", 0) / sum(posts.values()) if any(posts.values()) else 0
    uses = graph.words["posts"].to_numpy()
    by_script = uses @ graph.words["word"].str.contains(OTHER_SCRIPT).to_numpy() / max(uses.sum(), 1)
    return max(by_language, by_script)


def foreign_posts(graph: Graph) -> np.ndarray:
    """Which posts are known to be in another language than English."""
    if graph.manifest.languages.keys() <= {"en", UNKNOWN_LANGUAGE}:
        return np.zeros(len(graph.posts), bool)
    is_foreign = ~pl.col("lang").fill_null("en").is_in(["en", UNKNOWN_LANGUAGE])
    return graph.posts.scan().select(is_foreign).collect().to_series().to_numpy()
