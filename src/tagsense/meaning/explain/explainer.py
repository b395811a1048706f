"""Put explanations and definitions together, for any number of hashtags at once."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import starmap

import numpy as np
import polars as pl

from tagsense.base.linalg import dots_with, unit
from tagsense.base.workers import Workers
from tagsense.embedding.space import Space
from tagsense.meaning.explain.corpus_words import CorpusWords
from tagsense.meaning.explain.definitions import Definer
from tagsense.meaning.explain.explanation import Citation, Definition, Entity, Explanation, Neighbour
from tagsense.meaning.explain.own_words import own_words
from tagsense.meaning.explain.profiles import Profiles
from tagsense.meaning.explain.senses import describe_senses, label_senses
from tagsense.meaning.explain.subjects import Subjects
from tagsense.meaning.explain.weighted_uses import Uses
from tagsense.meaning.measures.measure import Measure
from tagsense.meaning.query import Query
from tagsense.posts.privacy import mask_contacts

POSTS_READ = 200  # of one hashtag, for its senses and typical posts
CATEGORIES, CATEGORY_ENTITIES = 5, 10
TYPICAL_POSTS, SHORTLIST = 3, 15
SAME_POST = 0.97  # a guess: the cosine from which two posts are copies of one template
DOMINANT_SHARE, DOMINANT_POSTS = 0.4, 5  # a guess
_YEAR = re.compile(r"\d{4}")  # a category such as "1976 establishments" says little about the subject


class Explainer:
    """No hashtag's result depends on which others are asked for."""

    def __init__(self, space: Space, measure: Measure, profiles: Profiles) -> None:
        self._graph, self._measure, self._profiles = measure.graph, measure, profiles
        self._corpus = CorpusWords(self._graph)
        self._subjects = Subjects(space, self._corpus)
        self._definer = Definer(self._subjects)

    def define(self, asked: Query) -> pl.DataFrame:
        """The table of `Analysis.define`. A hashtag that the corpus lacks has only its own words."""
        rows, places = np.unique(asked.rows[asked.in_corpus], return_inverse=True)
        place = pl.repeat(None, len(asked.rows), dtype=pl.Int64, eager=True)
        found = self._codebook(rows).select(
            pl.all().gather(place.scatter(np.flatnonzero(asked.in_corpus), places))
        )
        meaning = found["meaning"]
        if len(unseen := np.flatnonzero(asked.unseen)):
            words = pl.Series(asked.take(unseen).words(self._graph), dtype=pl.List(pl.String))
            meaning = meaning.scatter(unseen, own_words(words, self._corpus))
        return (
            asked.hashtags.to_frame()
            .hstack(found)
            .with_columns(
                meaning,
                pl.when(meaning.is_not_null()).then(pl.col("source").fill_null("words")),
                pl.col("posts", "authors").fill_null(0),
                pl.col("evidence").fill_null([]).cast(pl.List(pl.String)),
                in_corpus=asked.in_corpus,
                hint=asked.hints(self._graph),
            )
        )

    def explain(self, rows: np.ndarray, n: int) -> list[Explanation]:
        """`n` sets the number of entities and neighbours, and nothing else."""
        uses = Uses.of(self._graph, rows)
        with Workers() as workers:
            searched = workers.start(self._measure.nearest_many, rows, n)
            sample = uses.sample(POSTS_READ)
            vectors = self._subjects.of_posts(rows, sample)
            typical = _typical_posts(sample, vectors, self._corpus.prose[sample.post])
            labels = label_senses(rows, sample, vectors, self._subjects)
            senses = describe_senses(rows, sample, vectors, labels, self._subjects)
            definitions = self._definer.define(rows, uses).to_dicts()
            entities, nearest = self._entities(rows, uses, n), searched.result()

        posts = [post for each in (*typical, *(found["evidence"] for found in definitions)) for post in each]
        posts += [group.typical for groups in senses.values() for group in groups]
        cited = dict(zip(posts, starmap(Citation, self._cited(posts).rows()), strict=True))
        tags = self._graph.hashtags[rows].select("hashtag", "spelling", "words", "posts", "authors")
        explanations = []
        for place, tag in enumerate(tags.hstack(self._dominance(rows, uses)).to_dicts()):
            evidence = [cited[post] for post in definitions[place].pop("evidence")]
            citations = list({cited[post].text: cited[post] for post in typical[place]}.values())
            explanation = Explanation(
                **tag,
                definition=Definition(**definitions[place], evidence=evidence),
                entities=entities[place][0],
                categories=entities[place][1],
                neighbours=self._neighbours(*nearest[place]),
                typical_posts=[post.text for post in citations],
                citations=citations,
                senses=[group.with_post(cited[group.typical]) for group in senses.get(place, [])],
            )
            explanations.append(explanation)
        return explanations

    def _codebook(self, rows: np.ndarray) -> pl.DataFrame:
        uses = Uses.of(self._graph, rows)
        found = self._definer.define(rows, uses)
        evidence = found["evidence"].explode().drop_nulls().unique().sort()
        posts = self._cited(evidence.to_numpy())
        first = found["evidence"].list.first().replace_strict(evidence, range(len(evidence)), default=None)
        example = posts.select(pl.all().gather(first.cast(pl.Int64)))
        return found.select(
            pl.exclude("evidence"),
            *self._graph.hashtags[rows].select("posts", "authors"),
            self._dominance(rows, uses)["top_author_share"],
            pl.col("evidence").list.eval(
                pl.element().replace_strict(evidence, posts["id"], return_dtype=pl.String)
            ),
            example=mask_contacts(example["text"].fill_null("")).replace("", None),
            example_date=example["created_at"],
            example_url=example["url"],
        )

    def _entities(self, rows: np.ndarray, uses: Uses, n: int) -> list[tuple[list[Entity], list[str]]]:
        """Each hashtag's entities and categories."""
        tops = self._profiles.top(rows, uses, max(n, CATEGORY_ENTITIES))
        listed = np.concatenate([np.zeros(0, np.int64), *(top.entities for top in tops)])
        about = self._graph.entities.select("title", "description", "url", "categories")[listed].iter_rows()
        found = []
        for top in tops:
            known = list(zip(top.entities.tolist(), top.posts.tolist(), about, strict=False))
            entities = [
                Entity(title, text, url, posts, row) for row, posts, (title, text, url, _) in known[:n]
            ]
            found.append((entities, _categories((each[2][3] for each in known), top.weights)))
        return found

    def _neighbours(self, rows: np.ndarray, scores: np.ndarray) -> list[Neighbour]:
        found = zip(rows.tolist(), scores.tolist(), self._posts[rows].tolist(), strict=True)
        return [Neighbour(self._names[other], round(score, 4), posts) for other, score, posts in found]

    def _dominance(self, rows: np.ndarray, uses: Uses) -> pl.DataFrame:
        most = np.zeros(len(rows), np.int64)
        np.maximum.at(most, uses.tag, uses.author_posts)
        known = (self._graph.hashtags["authors"].to_numpy()[rows] > 0) & (most > 0)
        share = np.where(known, most / uses.sizes.clip(1), np.nan)
        return pl.DataFrame(
            {
                "top_author_share": pl.Series(share.round(2), nan_to_null=True),
                "dominated": (share >= DOMINANT_SHARE) & (most >= DOMINANT_POSTS),
            }
        )

    def _cited(self, posts: list[int] | np.ndarray) -> pl.DataFrame:
        """The fields of `Citation`."""
        found = self._graph.posts.take(posts, ["id", "created_at", "url", "text"])
        return found.with_columns(pl.col("created_at").dt.strftime("%Y-%m-%dT%H:%M:%SZ"))

    @cached_property
    def _names(self) -> list[str]:
        return self._graph.hashtags["hashtag"].to_list()

    @cached_property
    def _posts(self) -> np.ndarray:
        return self._graph.hashtags["posts"].to_numpy()


def _typical_posts(uses: Uses, vectors: np.ndarray, bonus: np.ndarray) -> list[list[int]]:
    """For each hashtag, the posts nearest to the centroid of its authors: one an author, and no copies."""
    members = uses.members()
    scores = dots_with(vectors, unit(members @ vectors), uses.tag) + bonus
    one_author = uses.author_posts == uses.sizes[uses.tag]
    chosen: list[list[int]] = [[] for _ in range(uses.tags)]
    left = np.lexsort((-scores, uses.tag))
    ranked = uses.take(left).to_frame().select(pl.struct("tag", "author").is_first_distinct()).to_series()
    left = left[ranked.to_numpy() | one_author[left]]
    left = left[np.arange(len(left)) - np.searchsorted(uses.tag[left], uses.tag[left]) < SHORTLIST]
    for _ in range(TYPICAL_POSTS):
        is_first = np.diff(uses.tag[left], prepend=-1) != 0
        for tag, post in zip(
            uses.tag[left[is_first]].tolist(), uses.post[left[is_first]].tolist(), strict=True
        ):
            chosen[tag].append(post)
        first = left[is_first][np.cumsum(is_first) - 1]
        left = left[~is_first & (np.einsum("ij,ij->i", vectors[left], vectors[first]) < SAME_POST)]
    return chosen


def _categories(lists: Iterable[list[str]], weights: np.ndarray) -> list[str]:
    totals: dict[str, float] = defaultdict(float)
    for names, weight in zip(lists, np.sqrt(weights[:CATEGORY_ENTITIES]).tolist(), strict=False):
        for name in names:
            totals[name] += weight / 4 if _YEAR.search(name) else weight
    return sorted(totals, key=lambda name: -totals[name])[:CATEGORIES]
