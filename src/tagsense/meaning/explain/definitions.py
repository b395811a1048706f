"""One line for each hashtag: what it means, on whose word, and in which posts."""

import re

import numpy as np
import polars as pl

from tagsense.meaning.explain.acronyms import LONGEST_ABBREVIATION, letters_of
from tagsense.meaning.explain.candidates import QUALIFIER, Candidates
from tagsense.meaning.explain.own_words import SHORT, own_words
from tagsense.meaning.explain.subjects import Subjects
from tagsense.meaning.explain.uses import Uses

EVIDENCE = 3  # posts
# In nats, as the candidates' scores are. Guesses, checked on the tuning half of the labelled abbreviations.
LEAST_SCORE = 3.5
LEAST_SCORE_OF_WORD = 9.0  # for a hashtag such as #snap, which reads as a word
FOUND_TWICE = 1.5


class Definer:
    def __init__(self, subjects: Subjects) -> None:
        self._corpus, self._graph = subjects.corpus, subjects.corpus.graph
        self._candidates = Candidates(subjects)

    def define(self, rows: np.ndarray, uses: Uses) -> pl.DataFrame:
        """For each hashtag: meaning, source, url, wikidata, description, and rows of posts as `evidence`.

        An abbreviation's expansion comes first, then the page that the hashtag names, then its own words.
        """
        graph = self._graph
        tags = graph.hashtags[rows].select(letters="hashtag", words="words").with_row_index("tag")
        letters, words = pl.col("letters"), pl.col("words")
        tags = tags.with_columns(
            pl.col("tag").cast(pl.Int64),
            letters=letters_of(tags["letters"]),
            words=own_words(tags["words"], self._corpus),
        ).with_columns(
            abbreviation=letters.str.extract(rf"^(\pL{{2,{LONGEST_ABBREVIATION}}})\d*$"),
            number=letters.str.extract(r"\pL(\d+)$"),
        )
        may_be_short = words.is_null() | (letters.str.len_chars() <= SHORT)
        tags = tags.with_columns(abbreviation=pl.when(may_be_short).then("abbreviation"))

        entities = self._candidates.entities(rows, tags["letters"], tags["abbreviation"])
        pages = entities.filter("names").sort("together", "by_text", descending=True, maintain_order=True)
        tags = tags.join(
            self._expansions(tags, uses, entities), "tag", how="left", maintain_order="left"
        ).join(
            pages.unique("tag", keep="first").select("tag", page="entity"),
            "tag",
            how="left",
            maintain_order="left",
        )
        expansion = pl.col("expansion")
        entity = tags.select(pl.when(expansion.is_null()).then("page").otherwise("entity")).to_series()
        described = graph.entities.select(
            "title",
            "url",
            "wikidata",
            description=pl.col("description").replace("", None),
        ).select(pl.all().gather(entity))
        # A page named by the very abbreviation says what it is only in its description.
        repeats = letters_of(described["title"].str.replace(QUALIFIER, "")) == tags["letters"]
        by_page = pl.when(words.is_null() & repeats).then("description").otherwise("title")
        is_page = pl.col("url").is_not_null()
        found = tags.hstack(described).with_columns(
            meaning=pl.coalesce(pl.concat_str(expansion, " " + pl.col("number")), expansion, by_page, words)
        )
        source = (
            pl.when(pl.col("meaning").is_null())
            .then(None)
            .when(pl.col("evidence").is_not_null() | expansion.is_not_null() & ~is_page)
            .then(pl.lit("posts"))
            .when(is_page)
            .then(pl.lit("wikipedia"))
            .otherwise(pl.lit("words"))
        )
        found = found.with_columns(source=source, entity=entity)
        known = pl.when(pl.col("meaning").is_not_null())
        return found.select(
            "meaning",
            "source",
            *(known.then(name) for name in ("url", "wikidata", "description")),
            evidence=self._evidence(found, uses),
        )

    def _expansions(self, tags: pl.DataFrame, uses: Uses, entities: pl.DataFrame) -> pl.DataFrame:
        """The best candidate of each abbreviation that has a good one: tag, expansion, entity, evidence."""
        corpus, abbreviations = self._corpus, tags["abbreviation"]
        searched = uses.take(np.flatnonzero(abbreviations.is_not_null().to_numpy()[uses.tag]))
        phrases = self._candidates.phrases(abbreviations.fill_null(""), searched)
        phrases = phrases.filter(pl.col("score") >= LEAST_SCORE - FOUND_TWICE).with_row_index("place")
        spans = phrases.select("place", at=pl.int_ranges("start", "end")).explode("at").drop_nulls()
        spans = spans.with_columns(word=corpus.vocabulary.gather(corpus.word[spans["at"].to_numpy()]))
        phrases = phrases.join(spans.group_by("place").agg(words="word"), "place", maintain_order="left")
        phrases = phrases.with_columns(
            pl.col("tag").cast(pl.Int64), key=letters_of(phrases["words"].list.join(" "))
        )
        names = entities.drop_nulls("expansion").select("tag", "entity", "expansion", name_score="score")
        names = names.with_columns(key=letters_of(names["expansion"]))

        both = phrases.join(names, ["tag", "key"], how="full", coalesce=True)
        twice = pl.col("score").is_not_null() & (pl.col("name_score") >= 0)
        both = both.with_columns(
            total=pl.max_horizontal("score", "name_score") + FOUND_TWICE * twice.fill_null(False),
            is_page=self._graph.entities["url"].gather(both["entity"]).is_not_null(),
            least=np.where(tags["words"].gather(both["tag"]).is_null(), LEAST_SCORE, LEAST_SCORE_OF_WORD),
        )
        good = both.filter(pl.col("total") >= pl.col("least"))
        # Wikipedia only adds: its guess at an abbreviation gives way to what the posts spell out.
        spelt_out = ((pl.col("score") >= LEAST_SCORE) & (pl.col("post").list.len() > 1)).fill_null(False)
        order = [spelt_out, "total", "is_page", "key", "entity"]
        best = good.sort(order, descending=True, nulls_last=True).unique("tag", keep="first")
        best = best.with_columns(pl.col("entity").max().over("tag"))

        in_posts = best.filter(pl.col("score").is_not_null())
        texts = self._graph.posts.take(in_posts["post"].list.first().to_numpy(), ["text"]).to_series()
        written = [
            _as_written(words, text) for words, text in zip(in_posts["words"].to_list(), texts, strict=True)
        ]
        shown = _by_different_authors(in_posts.select("tag", "post", "author").explode("post", "author"))
        in_posts = in_posts.with_columns(expansion=pl.Series(written, dtype=pl.String)).join(shown, "tag")
        columns = ["tag", "expansion", "entity"]
        others = best.filter(pl.col("score").is_null()).select(columns)
        return pl.concat([in_posts.select(*columns, "evidence"), others], how="diagonal")

    def _evidence(self, found: pl.DataFrame, uses: Uses) -> pl.Series:
        """Posts that write the meaning out; else those that name its entity; else any of the hashtag's."""
        graph = self._graph
        lacking = found.filter(pl.col("evidence").is_null() & pl.col("meaning").is_not_null())
        elsewhere = lacking.filter(pl.col("source") == "posts")
        holders = graph.post_entity[:, elsewhere["entity"].to_numpy()].T.tocsr()
        named = Uses.in_matrix(graph, holders)
        own = np.isin(uses.tag, lacking.filter(pl.col("source") != "posts")["tag"].to_numpy(), kind="table")
        posts = pl.DataFrame(
            {
                "tag": np.concatenate([elsewhere["tag"].to_numpy()[named.tag], uses.tag[own]]),
                "post": np.concatenate([named.post, uses.post[own]]),
                "author": np.concatenate([named.author, uses.author[own]]),
            }
        )
        joined = found.join(_by_different_authors(posts), "tag", how="left", maintain_order="left")
        return joined.select(pl.coalesce("evidence", "evidence_right").fill_null([])).to_series()


def _by_different_authors(posts: pl.DataFrame) -> pl.DataFrame:
    """For each tag, its first few posts that differ in author, as `evidence`."""
    firsts = posts.drop_nulls().unique(["tag", "author"], keep="first", maintain_order=True)
    return firsts.group_by("tag").agg(evidence=pl.col("post").cast(pl.Int64).head(EVIDENCE))


def _as_written(words: list[str], text: str) -> str:
    """Case-folded words with the capitals and punctuation that they have in `text`."""
    found = re.search(r"(\W{0,4}|_)".join(f"({re.escape(word)})" for word in words), text, re.IGNORECASE)
    pieces = found.groups() if found else [" ".join(words)]
    spaced = "".join(re.sub(r"[#＃@_]|^$", " ", piece) for piece in pieces)
    return re.sub(r"(?<=\b\w['’]) | (?=['’])", "", " ".join(spaced.split()))
