"""One line for each hashtag: its meaning, the source of that meaning, and the posts that show it."""

from functools import cached_property

import numpy as np
import polars as pl

from tagsense.meaning.explain.acronyms import LONGEST_ABBREVIATION, Texts, letters_of
from tagsense.meaning.explain.expansions import as_written, score_phrases
from tagsense.meaning.explain.named_entities import Names, without_qualifier
from tagsense.meaning.explain.own_words import SHORT, own_words
from tagsense.meaning.explain.subjects import Subjects
from tagsense.meaning.explain.weighted_uses import Uses

EVIDENCE = 3  # posts
# In nats, as in `expansions`. Guesses, checked on the tuning half of the labelled abbreviations.
ACCEPTED = 3.5
ACCEPTED_FOR_WORD = 9.0  # for a hashtag such as #snap, which reads as a word
FOUND_TWICE = 1.5  # as a phrase of its posts and as a name
_NO_EXPANSIONS = pl.Schema(
    {"tag": pl.Int64(), "expansion": pl.String(), "entity": pl.Int64(), "evidence": pl.List(pl.Int64)}
)


class Definer:
    def __init__(self, subjects: Subjects) -> None:
        self._corpus, self._graph = subjects.corpus, subjects.corpus.graph
        self._names = Names(subjects)

    def define(self, rows: np.ndarray, uses: Uses) -> pl.DataFrame:
        """For each hashtag, the fields of `Definition`, with rows of posts as `evidence`.

        An abbreviation's expansion comes first, then the page that the hashtag names, then its own words.
        """
        tags = self._read(rows)
        names = self._names.score(rows, tags["letters"], tags["abbreviation"])
        pages = names.filter("names").sort("together", "by_text", "entity").unique("tag", keep="last")
        tags = _with(_with(tags, self._expansions(tags, uses, names)), pages.select("tag", page="entity"))
        expansion, words = pl.col("expansion"), pl.col("words")
        tags = tags.with_columns(entity=pl.when(expansion.is_null()).then("page").otherwise("entity"))
        known = self._graph.entities.select("title", "url", "wikidata", "description")
        known = known.select(pl.all().gather(tags["entity"]).replace("", None))

        # A page whose title is the very abbreviation says what it is only in its description.
        repeats = words.is_null() & (letters_of(without_qualifier(known["title"])) == tags["letters"])
        by_page = pl.when(repeats).then("description").otherwise("title")
        meaning = pl.coalesce(expansion + " " + pl.col("number"), expansion, by_page, words)
        source = (
            pl.when(pl.col("evidence").is_null() & pl.col("url").is_not_null())
            .then(pl.lit("wikipedia"))
            .when(expansion.is_not_null())
            .then(pl.lit("posts"))
            .otherwise(pl.lit("words"))
        )
        found = tags.hstack(known).with_columns(meaning=meaning, source=source)
        fields = pl.when(pl.col("meaning").is_not_null()).then(
            pl.col("source", "url", "wikidata", "description")
        )
        return found.select("meaning", fields, evidence=self._evidence(found, uses))

    def _read(self, rows: np.ndarray) -> pl.DataFrame:
        """Each hashtag's `letters`, its `words` if they are readable, and its `abbreviation` and `number`."""
        tags = self._graph.hashtags[rows]
        letters, words = letters_of(tags["hashtag"]), own_words(tags["words"], self._corpus)
        may_abbreviate = words.is_null() | (letters.str.len_chars() <= SHORT)
        return pl.DataFrame({"tag": np.arange(len(rows)), "letters": letters, "words": words}).with_columns(
            abbreviation=pl.when(may_abbreviate).then(
                letters.str.extract(rf"^(\pL{{2,{LONGEST_ABBREVIATION}}})\d*$")
            ),
            number=letters.str.extract(r"\pL(\d+)$"),
        )

    def _expansions(self, tags: pl.DataFrame, uses: Uses, names: pl.DataFrame) -> pl.DataFrame:
        """The best candidate of each abbreviation that has a good one: tag, expansion, entity, evidence."""
        if not tags["abbreviation"].count():
            return _NO_EXPANSIONS.to_frame()
        phrases = score_phrases(tags["abbreviation"], uses, self._posts, self._corpus.vocabulary)
        names = names.drop_nulls("expansion").select("tag", "entity", "expansion", as_name="score")
        names = names.with_columns(letters=letters_of(names["expansion"]))
        both = phrases.join(names, ["tag", "letters"], how="full", coalesce=True)

        score, as_name = pl.col("score"), pl.col("as_name")
        total = pl.max_horizontal(score, as_name) + FOUND_TWICE * (
            score.is_not_null() & (as_name >= 0)
        ).fill_null(False)
        least = np.where(tags["words"].gather(both["tag"]).is_null(), ACCEPTED, ACCEPTED_FOR_WORD)
        both = both.with_columns(is_page=self._graph.entities["url"].gather(both["entity"]).is_not_null())
        # Wikipedia only adds: its guess gives way to what several posts spell out.
        spelt_out = ((score >= ACCEPTED) & (pl.col("post").list.len() > 1)).fill_null(False)
        best = (
            both.filter(total >= least)
            .sort(spelt_out, total, "is_page", "letters", "entity", descending=True, nulls_last=True)
            .unique("tag", keep="first")
        )

        in_posts = best.filter(score.is_not_null())
        texts = self._graph.posts.take(in_posts["post"].list.first().to_numpy(), ["text"]).to_series()
        written = pl.Series(map(as_written, in_posts["words"].to_list(), texts), dtype=pl.String)
        shown = _by_different_authors(in_posts.select("tag", "post", "author").explode("post", "author"))
        best = pl.concat([in_posts.with_columns(expansion=written), best.filter(score.is_null())])
        return _with(best.select("tag", "expansion", "entity"), shown)

    def _evidence(self, found: pl.DataFrame, uses: Uses) -> pl.Series:
        """Its own posts that write the meaning out; or else others that do; or else any of its own."""
        lacking = found.filter(pl.col("evidence").is_null() & pl.col("meaning").is_not_null())
        elsewhere = lacking.filter(source="posts")
        posts = uses.to_frame().join(
            lacking.filter(pl.col("source") != "posts"), "tag", "semi", maintain_order="left"
        )
        if len(elsewhere):
            holders = self._graph.post_entity[:, elsewhere["entity"].to_numpy()].T.tocsr()
            others = Uses.in_matrix(self._graph, holders).to_frame()
            posts = pl.concat([posts, others.with_columns(tag=elsewhere["tag"].gather(others["tag"]))])
        evidence = _with(found.select("tag"), _by_different_authors(posts))["evidence"]
        return found["evidence"].fill_null(evidence).fill_null([])

    @cached_property
    def _posts(self) -> Texts:
        corpus = self._corpus

        def letters() -> dict[str, np.ndarray]:
            texts = Texts.of(corpus.offsets, corpus.word, corpus.flags, corpus.vocabulary, self._graph.lang)
            return {name: getattr(texts, name) for name in Texts._fields[3:]}

        return Texts(corpus.offsets, corpus.word, corpus.flags, **self._graph.cached("word-letters", letters))


def _with(tags: pl.DataFrame, more: pl.DataFrame) -> pl.DataFrame:
    return tags.join(more, "tag", how="left", maintain_order="left")


def _by_different_authors(posts: pl.DataFrame) -> pl.DataFrame:
    """For each tag, its first few posts that differ in author, as `evidence`."""
    firsts = posts.drop_nulls().unique(["tag", "author"], keep="first", maintain_order=True)
    return firsts.group_by("tag").agg(evidence=pl.col("post").cast(pl.Int64).head(EVIDENCE))
