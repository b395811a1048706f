"""A hashtag's equivalent in another language, from posts that are not translations of each other."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import HashingVectorizer

from tagsense.base.arrays import find_sorted, in_blocks, offsets_of, ranges
from tagsense.base.cache import Arrays
from tagsense.base.counts import only_columns
from tagsense.base.errors import TagsenseError
from tagsense.base.linalg import largest, principal_axes, shrunk_mean, softmax, unit
from tagsense.base.workers import map_after_first
from tagsense.embedding.encoders import MULTILINGUAL, STATIC
from tagsense.embedding.space import Space
from tagsense.embedding.terms import date_vectors
from tagsense.meaning.query import Query
from tagsense.text.languages import language_code, language_name, main_languages, same_language
from tagsense.text.normalize import strip_accents_all

# Fitted by training/counterparts.py: a weight for each of `Matcher.evidence`, the last for "no counterpart".
WEIGHTS = np.array([6.17, 2.41, 1.77, 2.65, 4.2, 1.18, 0.69, -8.29, 4.76])
LEAST_SCORE = 0.1  # chosen on the days that the weights were fitted on
_SHORTLIST_WEIGHTS = np.array([1, 1, 0.5, 1], np.float32)  # of the four cosines; a guess

MOST_TAGS = 6_000  # of each language, as possible counterparts and as their competitors; a bound on time
SHORTLIST = 20
_POSTS_PER_TAG = 50
_BLOCK = 512
_COMPARED = 128  # hashtags at once, so that their cosines stay in the processor's cache


@dataclass(frozen=True)
class TagsInLanguage:
    """Hashtags as the posts of one language use them. The vectors are of length 1, a row each."""

    rows: np.ndarray
    posts: np.ndarray
    text: np.ndarray
    name: np.ndarray
    """The hashtag's own words, encoded."""
    spelling: csr_array
    dates: csr_array

    def __getitem__(self, places: np.ndarray) -> TagsInLanguage:
        return TagsInLanguage(*(getattr(self, each.name)[places] for each in fields(self)))

    @cached_property
    def inverted(self) -> tuple[csr_array, csr_array]:
        """`spelling` and `dates` as inverted indexes."""
        return self.spelling.T.tocsr(), self.dates.T.tocsr()

    def cosines(self, other: TagsInLanguage) -> np.ndarray:
        """Text, name, spelling and dates, each as these by the others."""
        dense = [self.text @ other.text.T, self.name @ other.name.T]
        sparse = [self.spelling @ other.inverted[0], self.dates @ other.inverted[1]]
        return np.stack(dense + [each.toarray() for each in sparse], dtype=np.float32)


class Matcher:
    def __init__(self, space: Space, source_lang: str, target_lang: str) -> None:
        if same_language(language_code(source_lang), language_code(target_lang)):
            raise TagsenseError(f"give two different languages, not {source_lang} and {target_lang}")
        self.space = space
        self.source_posts, target_posts = (_tag_post(space, lang) for lang in (source_lang, target_lang))
        if space.encoder_name in (None, STATIC):
            raise TagsenseError(
                "finding counterparts takes a multilingual encoder, which this analysis lacks: "
                f'refit it with `encoder="{MULTILINGUAL}"`'
            )
        used = [_most_used(each) for each in (self.source_posts, target_posts)]
        raw = [self._encoded(*each) for each in zip((self.source_posts, target_posts), used, strict=True)]
        self._means = [[shrunk_mean(vectors) for vectors in side] for side in raw]
        centred = np.vstack(
            [unit(text) - means[0] for (text, _), means in zip(raw, self._means, strict=True)]
        )
        axes, variances = principal_axes(centred, 256)
        self._whitening = axes * (variances / variances.mean() + 1) ** -0.5
        self.sources = self._side(self.source_posts, used[0], raw[0], self._means[0])
        self.targets = self._side(target_posts, used[1], raw[1], self._means[1])
        self._in_target = np.diff(target_posts.indptr) / target_posts.nnz
        self._in_source = np.diff(self.source_posts.indptr) / self.source_posts.nnz
        pair = "-".join(map(language_code, (source_lang, target_lang)))
        self._best_for_target = space.graph.cached(f"counterparts-{pair}", self._best_similarities)["best"]

    def evidence(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each hashtag's shortlist of target rows; and, hashtags by options by features, the evidence.

        The last option is that it has no counterpart.
        """
        sources = self._source_side(rows)
        blocks = in_blocks(np.arange(len(rows)), _COMPARED)
        targets, evidence = zip(*map_after_first(lambda at: self._evidence(sources[at]), blocks), strict=True)
        return np.vstack(targets), np.vstack(evidence)

    def _evidence(self, sources: TagsInLanguage) -> tuple[np.ndarray, np.ndarray]:
        rows = sources.rows
        cosines = sources.cosines(self.targets)
        similarity = _similarity(cosines)
        listed = np.array([largest(row, SHORTLIST) for row in similarity])
        targets, own = self.targets.rows[listed], rows[:, None]
        features = [
            *np.take_along_axis(cosines, listed[None], axis=2),
            # A target that suits another hashtag better is taken.
            (np.take_along_axis(similarity, listed, axis=1) - self._best_for_target[listed]).clip(max=0),
            -np.abs(np.log(self._in_target[targets] / self._in_source[own])),
            np.log(np.minimum(sources.posts[:, None], self.targets.posts[listed])),
            # A target that the source language uses too is no translation of another hashtag.
            (targets != own)
            * self._in_source[targets]
            / (self._in_source[targets] + self._in_target[targets]),
        ]
        evidence = np.zeros((len(rows), listed.shape[1] + 1, len(features) + 1), np.float32)
        evidence[:, :-1, :-1], evidence[:, -1, -1] = np.stack(features, axis=-1), 1
        return targets, evidence

    def _best_similarities(self) -> Arrays:
        best = map_after_first(
            lambda block: _similarity(self.sources[block].cosines(self.targets)).max(axis=0),
            in_blocks(np.arange(len(self.sources.rows)), _COMPARED),
        )
        return {"best": np.max(best, axis=0)}

    def _source_side(self, rows: np.ndarray) -> TagsInLanguage:
        places, found = find_sorted(self.sources.rows, rows)
        if found.all():
            return self.sources[places]
        return self._side(self.source_posts, rows, self._encoded(self.source_posts, rows), self._means[0])

    def _encoded(self, tag_post: csr_array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean vector of each hashtag's posts, and the vector of its own words."""
        means = []
        for block in in_blocks(rows, _BLOCK):
            uses = tag_post[block]
            counts = np.diff(uses.indptr)
            taken = np.minimum(counts, _POSTS_PER_TAG)
            tag, turn = ranges(np.zeros(len(block), np.int64), taken)
            posts = uses.indices[uses.indptr[tag] + turn * counts[tag] // taken[tag]]
            means.append(np.add.reduceat(self.space.text_vectors_of_posts(posts), offsets_of(taken)[:-1]))
        return np.vstack(means), self.space.encode_names(rows).astype(np.float32)

    def _side(
        self,
        tag_post: csr_array,
        rows: np.ndarray,
        raw: tuple[np.ndarray, np.ndarray],
        means: list[np.ndarray],
    ) -> TagsInLanguage:
        graph = self.space.graph
        plain = strip_accents_all(graph.hashtags["hashtag"].gather(rows))
        letters = HashingVectorizer(
            analyzer="char_wb", ngram_range=(2, 3), alternate_sign=False, n_features=2**16
        )
        return TagsInLanguage(
            rows,
            np.diff(tag_post.indptr)[rows],
            unit((unit(raw[0]) - means[0]) @ self._whitening),
            unit(raw[1] - means[1]),
            csr_array(letters.transform(plain)),
            date_vectors(tag_post[rows], graph.post_times),
        )


def counterparts(space: Space, source_lang: str, target_lang: str, tags: Query | None) -> pl.DataFrame:
    """The rows of `Analysis.counterparts`."""
    matcher, graph = Matcher(space, source_lang, target_lang), space.graph
    posts = np.diff(matcher.source_posts.indptr)
    if tags is None:
        tags = Query.of_rows(graph, largest(posts, int(np.count_nonzero(posts))))
    tags.warn_of_unseen(space, "given no counterpart")
    posts = posts[tags.rows] * tags.in_corpus
    found, scores = np.zeros(len(posts), np.int64), np.full(len(posts), np.nan)
    for block in filter(len, in_blocks(np.flatnonzero(posts), MOST_TAGS)):
        targets, evidence = matcher.evidence(tags.rows[block])
        probabilities = softmax(evidence @ WEIGHTS)[:, :-1]
        best = np.arange(len(block)), probabilities.argmax(axis=1)
        found[block], scores[block] = targets[best], probabilities[best]
    is_given = pl.lit(pl.Series(scores >= LEAST_SCORE))
    return pl.select(
        hashtag=tags.hashtags,
        counterpart=pl.when(is_given).then(graph.hashtags["spelling"].gather(found)),
        score=pl.Series(scores.round(4), nan_to_null=True),
        posts=pl.Series(posts, dtype=pl.Int64),
        languages=pl.lit(f"{language_code(source_lang)}>{language_code(target_lang)}"),
        hint=tags.hints(graph),
    )


def _similarity(cosines: np.ndarray) -> np.ndarray:
    return np.einsum("i,ijk->jk", _SHORTLIST_WEIGHTS, cosines)


def _tag_post(space: Space, lang: str) -> csr_array:
    """Hashtags by posts, for the posts of one language."""
    graph = space.graph
    codes = [code for code in graph.manifest.languages if same_language(code, lang)]
    in_language = (
        graph.posts.scan().select(pl.col("lang").is_in(codes).fill_null(False)).collect().to_series()
    )
    tag_post = only_columns(graph.tag_post, in_language.to_numpy()).astype(np.float32)
    if not tag_post.nnz:
        found = ", ".join(main_languages(graph.manifest.languages))
        raise TagsenseError(f"no post with a hashtag is in {language_name(lang)}: the posts are in {found}")
    return tag_post


def _most_used(tag_post: csr_array) -> np.ndarray:
    posts = np.diff(tag_post.indptr)
    return np.sort(largest(posts, min(MOST_TAGS, int(np.count_nonzero(posts)))))
