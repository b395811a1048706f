"""The twin test: give one author's uses of a hashtag a meaningless name, and see if its twin is found."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagsense.analysis import Analysis, analyze
from tagsense.base.errors import TagsenseError
from tagsense.graph.graph import Graph
from tagsense.meaning.measures.registry import FUSED
from tagsense.posts.reader import PostsLike, ReadOptions, read_posts
from tagsense.text.normalize import key
from tagsense.text.sites import Site
from tagsense.text.tokens import find_hashtags

Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""The score of each of some hashtags with each of some others, by their rows in the graph."""

# These define the test: changing one changes every reported figure.
POSTS = 10_000
TWINS = 300
TWIN_POSTS = 3
LEAST_POSTS = 5
NAME_LETTERS = 8


@dataclass(frozen=True)
class Twins:
    posts: pl.DataFrame
    real: list[str]
    """The hashtags that were given a twin."""
    twins: list[str]
    """The twins' names, in the same order."""

    def analyze(self, encoder: str | Path | None = None, lang: str | None = None) -> Analysis:
        if not self.real:
            raise TagsenseError(
                f"the twin test needs a hashtag that one author uses and others use in {LEAST_POSTS} posts, "
                f"and these {len(self.posts):,} posts have none"
            )
        posts = self.posts.filter(pl.col("text").str.strip_chars() != "")
        site = posts["site"].mode().sort()[0]
        return analyze(
            posts.select("text", "author", "created_at", "lang"),
            kb="posts",
            encoder=encoder,
            lang=lang,
            site=site,
        )


def plant_twins(posts: pl.DataFrame, seed: int) -> Twins:
    """Rename each chosen hashtag in a few of one author's posts, and remove it from their others.

    A post with no author, or in a corpus by one author, counts as by an author of its own.
    """
    random = np.random.default_rng(seed)
    author = pl.col("author") if posts["author"].n_unique() > 1 else pl.lit(None)
    uses = (
        posts.with_row_index("row")
        .select("row", "hashtags", author=pl.coalesce(author, pl.format("\0{}", "row")).rank("dense"))
        .explode("hashtags")
        .drop_nulls()
        .group_by("hashtags")
        .agg("row", "author")
        .filter(pl.col("row").list.len() > LEAST_POSTS)
        .sort("hashtags")
    )
    renamed = np.zeros(len(posts), bool)
    edits: dict[int, dict[str, str]] = {}
    names: dict[str, str] = {}
    for tag, listed, writers in uses[random.permutation(len(uses))].iter_rows():
        rows, authors = np.array(listed), np.array(writers)
        free = np.unique(authors[~renamed[rows]])
        able = [each for each in free if (authors != each).sum() >= LEAST_POSTS]
        if not able or len(names) == TWINS:
            continue
        own = rows[authors == random.choice(able)]
        chosen = random.permutation(own[~renamed[own]])[:TWIN_POSTS]
        renamed[chosen] = True
        names[tag] = "".join(random.choice(list(ascii_lowercase), NAME_LETTERS))
        for row in own.tolist():
            edits.setdefault(row, {})[tag] = names[tag] if row in chosen else ""
    texts = [_edited(posts["text"][row], posts["site"][row], each) for row, each in edits.items()]
    edited = posts["text"].clone().scatter(list(edits), texts) if edits else posts["text"]
    return Twins(posts.with_columns(edited).drop("hashtags"), list(names), list(names.values()))


def _edited(text: str, site: Site, names: dict[str, str]) -> str:
    """With each of these hashtags renamed, or removed if its new name is empty."""
    for tag in reversed(find_hashtags(text, site=site)):
        if (name := names.get(key(tag.text))) is not None:
            closing = "#" if tag.text[-1] == "#" else ""
            text = text[: tag.start] + (name and f"#{name}{closing}") + text[tag.end :]
    return text


def reciprocal_ranks(scores: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each row of scores, one over the rank of the column that is right. Ties count against it."""
    return 1 / (scores >= scores[np.arange(len(right)), right, None]).sum(axis=1)


def twin_mrr(graph: Graph, twins: Twins, score: Scorer) -> float:
    """The mean reciprocal rank of each twin's real hashtag, among the real ones with enough posts."""
    fake, real = graph.rows(twins.twins), graph.rows(twins.real)
    candidates = np.setdiff1d(np.flatnonzero(graph.hashtags["posts"].to_numpy() >= LEAST_POSTS), fake)
    kept = (fake >= 0) & np.isin(real, candidates)  # else repeats were among their posts
    return float(
        reciprocal_ranks(score(fake[kept], candidates), np.searchsorted(candidates, real[kept])).mean()
    )


def tfidf_scorers(graph: Graph) -> dict[str, Scorer]:
    """scikit-learn's sublinear TF-IDF of the posts' texts, in the two usual ways."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from sklearn.metrics.pairwise import cosine_similarity

    # A run of Chinese or Japanese would be one word.
    words = CountVectorizer(token_pattern=r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W\u3040-\u30ff\u4e00-\u9fff]+")
    counts = words.fit_transform(graph.posts.scan().select("text").collect().to_series())
    tag_post, weigh = graph.tag_post.astype(np.float64), TfidfTransformer(sublinear_tf=True).fit_transform
    vectors = {
        "TF-IDF, a document a hashtag": weigh(tag_post @ counts),
        "TF-IDF, the mean of its posts": tag_post @ weigh(counts),
    }

    def scorer(rows: csr_array) -> Scorer:
        return lambda first, second: cosine_similarity(rows[first], rows[second])

    return {name: scorer(rows) for name, rows in vectors.items()}


def evaluate_twins(
    posts: PostsLike,
    *,
    draws: int = 3,
    encoder: str | Path | None = None,
    lang: str | None = None,
    seed: int = 0,
    text_column: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
    author_column: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    site: Site | None = None,
) -> pl.DataFrame:
    """See how far the default measure can be trusted on some posts, with no labels.

    In a sample of 10,000 posts, up to 300 hashtags each get a meaningless second name in up to three posts of
    one author. A good measure finds the real hashtag among the nearest to its twin.

    Args:
        posts: As for `analyze`.
        draws: How many times to choose twins and analyse the sample.
        encoder: As for `analyze`.
        lang: As for `analyze`.
        seed: The same seed gives the same sample and twins.
        text_column: As for `read_posts`, like the rest.
        id_column: The column of post ids.
        date_column: The column of dates.
        author_column: The column of authors.
        date_format: How dates are written.
        encoding: The files' encoding.
        site: The site whose rule decides what a hashtag is.

    Returns:
        A row for `fused` and for each TF-IDF baseline: `measure`, `mrr` (the mean reciprocal rank of the real
        hashtag, 1 at best), its `standard_error` over the draws, and the number of `twins` in all.

    Example:
        >>> tagsense.evaluate_twins("examples/posts.csv", draws=1)
    """
    if draws < 1:
        raise TagsenseError(f"`draws=` must be 1 or more, not {draws}")
    options = ReadOptions(text_column, id_column, date_column, author_column, date_format, encoding, site)
    sample, rows = _sample(read_posts(posts, options), seed), []
    for draw in range(draws):
        twins = plant_twins(sample, seed + draw)
        analysis = twins.analyze(encoder, lang)
        scorers = {FUSED: analysis.measure().across, **tfidf_scorers(analysis.graph)}
        rows += [
            (name, twin_mrr(analysis.graph, twins, each), len(twins.real)) for name, each in scorers.items()
        ]
    mrr = pl.col("mrr")
    return (
        pl.DataFrame(rows, ["measure", "mrr", "twins"], orient="row")
        .group_by("measure", maintain_order=True)
        .agg(mrr.mean().round(4), (mrr.std() / draws**0.5).round(4).alias("standard_error"), pl.sum("twins"))
    )


def _sample(posts: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Only distinct texts with hashtags: a twin's post that is also the real hashtag's would give it away."""
    usable = posts.filter(pl.col("hashtags").list.len() > 0).unique("text", keep="first", maintain_order=True)
    return usable.sample(min(POSTS, len(usable)), seed=seed)
