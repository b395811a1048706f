"""Name each cluster by the phrases that set its posts apart from the other clusters' posts."""

import numpy as np
import polars as pl

from tagsense.base.arrays import ranges
from tagsense.graph.graph import Graph
from tagsense.text.frequencies import zipf
from tagsense.text.languages import main_languages
from tagsense.text.normalize import fold
from tagsense.text.tokens import tokenize
from tagsense.text.words import BREAK, PAUSE, Words, read_words

# All guesses, checked by reading the names of clusters in several languages.
PHRASES_IN_NAME, TAGS_IN_NAME = 3, 2
POSTS_PER_CLUSTER = 400
MAX_TOKENS = 8  # in Chinese, Japanese and Thai a token is one character
MAX_WORDS = 3
STOP_WORD_ZIPF = 5.9
_MOST_INFORMATION = 1.5  # a word so many Zipf units rarer than a stop word is specific enough
FRAGMENT_SHARE = 0.6  # a phrase is a fragment if so many of its uses go on with the same word
_OPENING_LETTERS = 20  # posts that start alike for so long come from one template
_SHORTLIST = 12


def cluster_names(graph: Graph, tags: pl.DataFrame) -> pl.DataFrame:
    """cluster, its `name`, which is its phrases and most used hashtags, and its `label`: the phrases alone.

    Args:
        graph: The corpus.
        tags: Hashtags with their `cluster`, their `posts` and their `row` in the graph (-1 for none).
    """
    ranked = tags.sort("posts", descending=True, maintain_order=True)
    top_tags = ranked.group_by("cluster", maintain_order=True).head(_SHORTLIST)
    phrases = _distinctive_phrases(graph, _sample_posts(graph, ranked.filter(pl.col("row") >= 0)))
    rows = top_tags["row"].to_numpy()
    top_tags = top_tags.filter((rows < 0) | graph.may_show(rows.clip(0)))
    phrases = phrases.filter(graph.privacy.allows(phrases["phrase"]))
    names = []
    for cluster in tags["cluster"].unique().sort():
        listed = " ".join(f"#{tag}" for tag in top_tags.filter(cluster=cluster)["hashtag"][:TAGS_IN_NAME])
        label = ", ".join(_without_overlaps(phrases.filter(cluster=cluster)["phrase"])[:PHRASES_IN_NAME])
        name = f"{label} ({listed})" if label and listed else label or listed or f"Cluster {cluster}"
        names.append((cluster, name, label or name))
    return pl.DataFrame(names, {"cluster": pl.Int64, "name": pl.String, "label": pl.String}, orient="row")


def _sample_posts(graph: Graph, tags: pl.DataFrame) -> pl.DataFrame:
    """cluster, post, and the tag that it was drawn for. No one hashtag takes up the sample."""
    # Rounding down leaves out the rarest hashtags, which belong least surely, where the others suffice.
    shares = pl.col("posts") ** 0.75
    quotas = tags.select((shares / shares.sum() * POSTS_PER_CLUSTER).over("cluster").floor()).to_series()
    counts = np.minimum(quotas.to_numpy(), tags["posts"].to_numpy()).astype(np.int64)
    tag, nth = ranges(np.zeros_like(counts), counts)
    evenly = (nth + 0.5) * tags["posts"].to_numpy()[tag] // counts[tag]
    uses = graph.tag_post
    posts = uses.indices[uses.indptr[tags["row"].to_numpy()[tag]] + evenly.astype(np.int64)]
    sample = pl.DataFrame({"cluster": tags["cluster"].gather(tag), "tag": tag, "post": posts})
    return (
        sample.unique(["cluster", "post"], keep="first", maintain_order=True)
        .group_by("cluster", maintain_order=True)
        .head(POSTS_PER_CLUSTER)
    )


def _distinctive_phrases(graph: Graph, sample: pl.DataFrame) -> pl.DataFrame:
    """cluster and phrase, as most often written, the best of each cluster first."""
    posts = graph.posts.take(sample["post"].to_numpy(), ["text", "author", "site"]).hstack(sample)
    opening = pl.col("text").str.replace_all(r"https?://\S+|[@#]\w+|\P{L}", "").str.head(_OPENING_LETTERS)
    posts = posts.with_columns(author=pl.coalesce("author", "text"), opening=opening).with_row_index(
        "sampled"
    )
    words = read_words(tokenize(posts["text"], posts["site"]))
    uses = _phrase_uses(words, _commonness(graph, words.vocabulary)).join(posts, "sampled")

    # So that no one account, hashtag or template names a cluster.
    count = (_spread("author") * _spread("tag") * _spread("opening")).cbrt().round(6)
    by_phrase = uses.unique(["cluster", "id", "sampled"]).group_by("cluster", "id")
    counts = by_phrase.agg(pl.first("weight"), count=count)
    sizes = counts.group_by("cluster").agg(size=pl.sum("count").round(3))
    counts = counts.join(sizes, "cluster").with_columns(total=pl.sum("count").over("id"))
    inside = pl.col("count") / pl.col("size")
    outside = (pl.col("total") - pl.col("count") + 1) / (sizes["size"].sum() - pl.col("size") + 1)
    lift = (inside / outside).log() if len(sizes) > 1 else pl.lit(1)
    scored = counts.with_columns(score=(pl.col("count") ** 0.75 * lift * pl.col("weight")).round(4))
    best = (
        scored.filter(pl.col("count") > 1, pl.col("score") > 0)
        .sort("score", "id", descending=True)
        .group_by("cluster", maintain_order=True)
        .head(_SHORTLIST)
    )
    written = uses.join(best, ["cluster", "id"], how="semi").group_by("cluster", "id")
    spellings = written.agg(phrase=pl.col("text").str.slice("start", "length").mode().min())
    return best.join(spellings, ["cluster", "id"], maintain_order="left").select("cluster", "phrase")


def _spread(column: str) -> pl.Expr:
    """The number of rows, with those that share a value counting by the logarithm of their number."""
    return (pl.col(column).unique_counts() + 1).log(2).sum()


def _phrase_uses(words: Words, commonness: np.ndarray) -> pl.DataFrame:
    """Each use of a recurring n-gram that neither starts nor ends with a stop word, nor is a fragment.

    Columns: the phrase's `id`, its `weight`, which is higher for longer and rarer ones, the `sampled` post,
    and the `start` and `length` in its text.
    """
    rarity = STOP_WORD_ZIPF - commonness[words.word]
    is_edge, information = rarity > 0, np.append(0, np.cumsum(rarity.clip(0, _MOST_INFORMATION)))
    goes_on = np.append((words.flags[1:] & (BREAK | PAUSE)) == 0, False)
    spaces = np.cumsum(np.append(0, words.start[1:] > words.end[:-1]))
    first, ids = np.arange(len(words.word)), words.word.astype(np.int64)
    found = []
    for tokens in range(1, MAX_TOKENS + 1):
        last, counts = first + tokens - 1, np.bincount(ids)
        # The n-grams one token longer, each with the ids of the two of this length that it holds.
        grown = np.flatnonzero((np.diff(first, append=-1) == 1) & goes_on[last])
        _, longer_ids, longer_counts = np.unique(
            ids[grown] * len(counts) + ids[grown + 1], return_inverse=True, return_counts=True
        )
        uses = longer_counts[longer_ids]
        continued = np.zeros_like(counts)
        np.maximum.at(continued, ids[grown], uses * is_edge[last[grown] + 1])
        np.maximum.at(continued, ids[grown + 1], uses * is_edge[first[grown]])

        length = words.end[last] - words.start[first]
        is_whole = (continued < FRAGMENT_SHARE * counts) & (counts > 1)
        is_short = spaces[last] - spaces[first] < MAX_WORDS
        kept = is_whole[ids] & is_edge[first] & is_edge[last] & is_short & (length > 1)
        weight = np.sqrt((information[last + 1] - information[first]).clip(0, 2 * _MOST_INFORMATION))
        columns = {"id": ids * MAX_TOKENS + tokens - 1, "sampled": words.post[first].astype(np.uint32)}
        columns |= {"start": words.start[first], "length": length, "weight": weight.round(4)}
        found.append(pl.DataFrame(columns).filter(kept))
        first, ids = first[grown[uses > 1]], longer_ids[uses > 1]
    return pl.concat(found)


def _commonness(graph: Graph, vocabulary: pl.Series) -> np.ndarray:
    """Each word's Zipf frequency. Numbers and lone letters count as stop words."""
    languages = {*main_languages(graph.manifest.languages), "en"}
    commonness = np.max([zipf(vocabulary, lang) for lang in languages], axis=0)
    # One Han character is a part of many words, so it takes more to be a stop word.
    commonness -= vocabulary.str.contains(r"^\p{Han}$").to_numpy() * 0.5
    is_empty = vocabulary.str.contains(r"^(\P{L}*|\W?\p{Cased}\W?|\p{Hiragana}|rt)$").to_numpy()
    return np.where(is_empty, STOP_WORD_ZIPF, commonness.astype(np.float64))


def _without_overlaps(phrases: pl.Series) -> list[str]:
    """Those that are no part of an earlier one, and hold none of its words."""
    kept: list[str] = []
    for phrase in phrases:
        folded = fold(phrase)
        if not any(folded in fold(other) or _shares_a_word(folded, fold(other)) for other in kept):
            kept.append(phrase)
    return kept


def _shares_a_word(phrase: str, other: str) -> bool:
    return any(word in phrase for word in other.split() if len(word) > 3 or word == other)
