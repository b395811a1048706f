"""`Analysis`, the object that users hold."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from copy import copy
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import protecting
from tagsense.base.progress import counted, inform
from tagsense.base.workers import Workers
from tagsense.embedding.encoders import encoder_name
from tagsense.embedding.space import Space
from tagsense.graph.graph import Graph
from tagsense.graph.manifest import Settings
from tagsense.linking import Method
from tagsense.meaning import relatedness
from tagsense.meaning.explain.explanation import Explanation
from tagsense.meaning.explain.profiles import Profiles
from tagsense.meaning.measures.measure import Measure
from tagsense.meaning.measures.registry import FUSED, measure_named
from tagsense.meaning.query import Query, one_tag
from tagsense.meaning.relatedness import Comparison
from tagsense.tables.arguments import TableLike, TagsLike, listed_tags, table_of

if TYPE_CHECKING:
    import networkx
    from numpy.typing import NDArray

    from tagsense.kb.store import KnowledgeBase
    from tagsense.linking.linker import Linker
    from tagsense.meaning.explain.explainer import Explainer
    from tagsense.meaning.suggestions import Suggester
    from tagsense.posts.reader import PostsLike
    from tagsense.studies.filters import DateLike, Where
    from tagsense.studies.periods import Period
    from tagsense.text.sites import Site
    from tagsense.views.export.networks import Adjacency, GraphName

REPORT = "report.html"


def analyze(
    posts: PostsLike,
    out: str | Path | None = None,
    *,
    kb: KnowledgeBase | str | Path | None = None,
    encoder: str | Path | None = None,
    lang: str | None = None,
    replace: bool = False,
    since: DateLike | None = None,
    until: DateLike | None = None,
    where: Where | None = None,
    authors: TableLike | None = None,
    rho: float = Settings.rho,
    min_weight: int = Settings.min_weight,
    min_relatedness: float = Settings.min_relatedness,
    posts_per_tag: int | None = None,
    read_tags: bool = True,
    linker: Method = Settings.linker,
    keep_repeats: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
    author_column: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    site: Site | None = None,
) -> Analysis:
    """Work out what the hashtags in some posts mean.

    Args:
        posts: A path or several, a list of texts or of records, or a Polars or pandas frame.
        out: The folder to write. Without it, the analysis lasts as long as the object.
        kb: A knowledge base, its folder or installed name, or "posts" for no Wikipedia. By default, the
            installed Wikipedia of the posts' language if there is one.
        encoder: A BERT sentence encoder's name on the model hub or its folder, or "static" for English word
            vectors. By default those for English posts, and for others a multilingual model, fetched once.
        lang: The language of every post. By default the export's own is kept, or it is detected.
        replace: Replace an analysis in `out` even if it holds posts that `posts` lacks.
        since: Take in only the posts from this date on. `add` keeps to this and the next three.
        until: Take in only the posts up to and including this date.
        where: Take in only the posts that meet these conditions, as for `Analysis.filter`.
        authors: A table with a column `author`, whose other columns are stored with each author's posts.
        rho: The least score of an annotation.
        min_weight: The posts that a hashtag and an entity must share to be joined by an edge.
        min_relatedness: The least Milne-Witten relatedness of an edge between entities.
        posts_per_tag: Count words and entities in each hashtag's first so many posts only.
        read_tags: Read hashtags and mentions as words.
        linker: "posts", or "tagme" for TagMe as published.
        keep_repeats: Count a post each time that it is seen, and every repost.
        workers: The number of threads. By default, one a core.
        scheduler: The address of a Dask cluster to run on, whose workers must reach `out`.
        text_column: The column of texts. Like the next three, it is found by itself if not given.
        id_column: The column of post ids.
        date_column: The column of dates.
        author_column: The column of authors.
        date_format: "dmy", "mdy", a strftime pattern, or "none" to leave dates unread.
        encoding: The files' encoding, if it is not UTF-8.
        site: The site whose rule decides what a hashtag is. By default the format or the texts tell.

    Returns:
        The analysis, opened.

    Example:
        >>> analysis = tagsense.analyze("examples/posts.csv", "demo")
    """
    from tagsense.pipeline import building
    from tagsense.posts.reader import PostReader, ReadOptions
    from tagsense.studies.filters import Filter

    chosen = Filter.of(since, until, where, authors, encoding)
    settings = Settings(
        lang=lang,
        rho=rho,
        min_weight=min_weight,
        min_relatedness=min_relatedness,
        posts_per_tag=posts_per_tag,
        read_tags=read_tags,
        linker=linker,
        keep_repeats=keep_repeats,
        encoder=encoder_name(encoder) if encoder else None,
    )
    reading = ReadOptions(text_column, id_column, date_column, author_column, date_format, encoding, site)
    home = _Temporary() if out is None else None
    path = home.path / "analysis" if home else Path(out or ".")
    building.analyze(
        PostReader(posts, reading), path, kb, settings, Workers(workers, scheduler), replace, chosen
    )
    return Analysis(path, home)


class Analysis:
    """A stored analysis, as it was when it was opened, whatever other programs add to it meanwhile.

    Hashtags may be given with or without `#`, in any case. Questions may be asked from several threads.
    """

    def __init__(self, path: str | Path, home: _Temporary | None = None) -> None:
        self.graph = Graph.open(path)
        self.path = Path(path).expanduser().absolute()
        self._home = home
        self._whole: Analysis | None = None
        self._measures: dict[str, Measure] = {}

    @cached_property
    def space(self) -> Space:
        """The hashtags' vectors."""
        if self._whole is None:
            return Space(self.graph)
        return self._whole.space.restricted(self.graph)

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles(self.graph)

    # Keeping an analysis, and what it holds.

    @classmethod
    def open(cls, path: str | Path) -> Analysis:
        """Open a stored analysis. Its arrays are mapped, not read, so this takes milliseconds.

        Args:
            path: A folder that `analyze` wrote.

        Returns:
            The analysis.

        Example:
            >>> analysis = tagsense.Analysis.open("demo")
        """
        return cls(path)

    def add(
        self,
        posts: PostsLike,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        text_column: str | None = None,
        id_column: str | None = None,
        date_column: str | None = None,
        author_column: str | None = None,
        date_format: str | None = None,
        encoding: str | None = None,
        site: Site | None = None,
    ) -> Analysis:
        """Add posts to the stored analysis. Those seen before are not counted twice.

        Args:
            posts: As for `analyze`.
            workers: As for `analyze`.
            scheduler: As for `analyze`.
            text_column: As for `analyze`.
            id_column: As for `analyze`.
            date_column: As for `analyze`.
            author_column: As for `analyze`.
            date_format: As for `analyze`.
            encoding: As for `analyze`.
            site: As for `analyze`.

        Returns:
            This object, which now answers with the new posts as well.

        Example:
            >>> analysis.add(["Sourdough again today #bread"])
        """
        from tagsense.pipeline import building
        from tagsense.posts.reader import PostReader, ReadOptions

        reading = ReadOptions(text_column, id_column, date_column, author_column, date_format, encoding, site)
        building.add(self._stored_path(), PostReader(posts, reading), Workers(workers, scheduler))
        return self._reopened()

    def refit(
        self,
        *,
        kb: KnowledgeBase | str | Path | None = None,
        encoder: str | Path | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> Analysis:
        """Analyse the stored posts afresh, as after many calls of `add`.

        Args:
            kb: Other knowledge, as for `analyze`. By default, the same as before.
            encoder: Another encoder, as for `analyze`.
            workers: The number of threads.
            scheduler: The address of a Dask cluster.

        Returns:
            This object, with the new results.

        Example:
            >>> analysis.refit(kb="posts")
        """
        from tagsense.pipeline import building

        name = encoder_name(encoder) if encoder else None
        building.refit(self._stored_path(), kb, Workers(workers, scheduler), name)
        return self._reopened()

    def summary(self) -> str:
        """What was read, in which languages, and with which knowledge.

        Returns:
            A few lines of text.

        Example:
            >>> print(analysis.summary())
        """
        from tagsense.graph.summary import summary

        return summary(self.graph)

    def methods(self) -> str:
        """A methods paragraph for a paper, with counts, settings, versions and references.

        Returns:
            The paragraph, a sentence or two for each kind of study, and the references.

        Example:
            >>> print(analysis.methods())
        """
        from tagsense.studies.methods import methods

        return methods(self.graph, self.path)

    def graph_statistics(self) -> dict[str, float]:
        """The corpus's counts, then the graph's statistics as in Ferragina et al., section 6.

        Returns:
            Each value by its name. As in the paper, a hashtag or an entity is a node only if it has an edge.

        Example:
            >>> analysis.graph_statistics()["hashtag-entity edges"]
        """
        from tagsense.graph.statistics import graph_statistics

        return graph_statistics(self.graph)

    def degree_distributions(self) -> pl.DataFrame:
        """The graph's degree and weight distributions, as in the paper's Figure 2.

        Returns:
            Columns distribution, value and count.

        Example:
            >>> analysis.degree_distributions().filter(distribution="entity in-degree")
        """
        from tagsense.graph.statistics import degree_distributions

        return degree_distributions(self.graph)

    def linker(self) -> Linker:
        """The entity linker that the posts were linked with.

        Returns:
            A linker with this analysis's knowledge base, language and settings.

        Example:
            >>> analysis.linker().link("The Lakers won in Boston")
        """
        from tagsense.linking.linker import Linker

        graph, settings = self.graph, self.graph.settings
        return Linker(
            graph.kb, method=settings.linker, read_tags=settings.read_tags, rho=settings.rho, lang=graph.lang
        )

    @property
    def hashtags(self) -> pl.DataFrame:
        """Every hashtag, most used first: spelling, words, lang, posts and authors."""
        return self.graph.hashtags.sort("posts", descending=True, maintain_order=True)

    # What hashtags mean.

    def measure(self, name: str = FUSED) -> Measure:
        """A relatedness measure, which scores rows of the graph.

        Args:
            name: "fused", or one of the paper's: "exp-cos-entity", "topk-pairs", "cos-ppr", "cos-entity",
                "cos-text" or "cos-llda".

        Returns:
            The measure, prepared on first use and then kept.

        Example:
            >>> rows, scores = analysis.measure("cos-text").nearest(analysis.graph.row("#nba"), 5)
        """
        if name not in self._measures:
            self._measures[name] = measure_named(name, self.space)
        return self._measures[name]

    def vectors(self, tags: str | Iterable[str] | None = None) -> NDArray[np.float32]:
        """The hashtags as dense unit vectors, for a classifier, a map or a vector database.

        Args:
            tags: By default every hashtag, in the order of `hashtags`. One that is not in the posts is
                placed by its own words.

        Returns:
            One row for each hashtag, with zeros where there is no evidence.

        Example:
            >>> lakers, celtics = analysis.vectors(["#lakers", "#celtics"])
        """
        query = Query.of(self.space, tags)
        query.warn_of_unseen(self.space)
        return query.vectors(self.space)

    def define(self, *, tags: TagsLike | None = None) -> pl.DataFrame:
        """What each hashtag means, in one line, with posts to cite: a codebook.

        Args:
            tags: Hashtags, or a file or frame of them. By default all, the most used first.

        Returns:
            A row for each: hashtag; meaning, null where the evidence is thin; source, which is "posts",
            "wikipedia" or "words"; the url, wikidata id and description of its page; posts, authors and
            top_author_share; evidence, the ids of up to three public posts that show it; the first of those
            as example (with contact details masked), example_date and example_url; in_corpus and hint.

        Example:
            >>> analysis.define(tags=["#NBA", "#MealPrep"])
        """
        return self._explainer.define(Query.of(self.space, tags))

    def explain(self, tag: str, n: int = 10) -> Explanation:
        """What one hashtag means: its definition, senses, entities, neighbours and typical posts.

        Args:
            tag: With or without `#`, in any case.
            n: How many entities and neighbours to list. Nothing else depends on it.

        Returns:
            The explanation.

        Raises:
            UnknownHashtagError: It is not in the posts. The message names near spellings.

        Example:
            >>> analysis.explain("#apple").senses
        """
        return self.explain_many([one_tag(tag)], n)[0]

    def explain_many(self, tags: TagsLike, n: int = 10) -> list[Explanation]:
        """`explain` for many hashtags at once, with the same answers.

        Args:
            tags: Hashtags, or a file or frame of them.
            n: See `explain`.

        Returns:
            An explanation for each, in order.

        Example:
            >>> [each.definition.meaning for each in analysis.explain_many(["#nba", "#apple"])]
        """
        asked = Query.of(self.space, tags)
        for tag in asked.written.filter(~asked.in_corpus):
            raise self.graph.unknown(tag)
        return self._explainer.explain(asked.rows, _count(n))

    def related(
        self,
        tag: str | Sequence[str],
        n: int = 10,
        *,
        away_from: str | Sequence[str] = (),
        measure: str = FUSED,
    ) -> pl.DataFrame:
        """The hashtags nearest in meaning to one, or to several at once.

        Args:
            tag: A hashtag, or several seeds. One that is not in the posts is placed by its own words.
            n: How many to return at most.
            away_from: Hashtags whose neighbours should rank lower.
            measure: See `measure`.

        Returns:
            Columns hashtag, score and posts, best first. `by_words` says that a hashtag asked for is not in
            the posts, and `hint` then names its near spellings.

        Example:
            >>> analysis.related(["#bread", "#baking"], 5, away_from="#cake")
        """
        return relatedness.related(self.space, self.measure(measure), tag, away_from, _count(n))

    def compare(self, a: str, b: str, *, measure: str = FUSED) -> Comparison:
        """Say how two hashtags are related, and why.

        Args:
            a: A hashtag.
            b: Another.
            measure: See `measure`.

        Returns:
            The score, the verdict, and the entities that they share.

        Example:
            >>> analysis.compare("#lakers", "#celtics").verdict
            'strongly related'
        """
        pairs = self.compare_many([(one_tag(a), one_tag(b))], measure=measure)
        return Comparison(**pairs.row(0, named=True))

    def compare_many(
        self, pairs: Iterable[Sequence[str]] | pl.DataFrame | str | Path, *, measure: str = FUSED
    ) -> pl.DataFrame:
        """`compare` for many pairs at once.

        Args:
            pairs: Pairs of hashtags, or a frame or a file with columns a and b.
            measure: See `measure`.

        Returns:
            A row for each pair, with the fields of `Comparison`.

        Example:
            >>> analysis.compare_many([("#nba", "#lakers"), ("#nba", "#bread")])
        """
        table = table_of(pairs, ("a", "b"))
        return relatedness.compare(self.space, self.measure(measure), self.profiles, table)

    def cluster(
        self, k: int | None = None, *, tags: TagsLike | None = None, measure: str = FUSED, seed: int = 0
    ) -> pl.DataFrame:
        """Group hashtags into named clusters.

        Args:
            k: How many clusters. By default it is chosen from the data.
            tags: The hashtags to group. By default all, most used first.
            measure: How relatedness is measured.
            seed: The same seed gives the same result.

        Returns:
            A row for each hashtag: `hashtag`, `cluster` (0 is the largest; null where the measure has no
            evidence), the cluster's `name`, its `label` (the name less its hashtags), `posts`, `in_corpus`
            and `hint`.

        Example:
            >>> analysis.cluster(2, tags=["nba", "nfl", "vegan", "bread"])
        """
        from tagsense.meaning.clustering.clusters import cluster_tags

        query = Query.of(self.space, tags)
        return self._rows(query, cluster_tags(self.space, self.measure(measure), query, k, seed))

    def classify(
        self,
        *,
        topics: Sequence[str] | str | None = None,
        labels: TableLike | None = None,
        tags: TagsLike | None = None,
        posts: bool = False,
        always: bool = False,
        multi_label: bool = False,
        encoder: str | None = None,
        features: str = FUSED,
        depth: int = 3,
    ) -> pl.DataFrame:
        """Give each hashtag, or each post, a topic, or none where none fits.

        Args:
            topics: Any topic names, as a list or between commas. By default the paper's eight.
            labels: Examples to learn from: a mapping, or a file or frame with columns hashtag and topic.
                With `topics` too they are corrections, which similar hashtags follow. The topic "none"
                marks a hashtag that has no topic.
            tags: The hashtags to classify. By default all, most used first.
            posts: Classify every post instead, by its text and its hashtags.
            always: Give the best topic even where none fits.
            multi_label: Add `topics`, the list of all that fit.
            encoder: What reads the posts for `posts`: a hub name, a folder or "static". By default the
                analysis's sentence encoder, or else the multilingual one, which is downloaded once.
            features: "fused", or one of the paper's, which need labels: "categories", "words", "mixed".
            depth: The levels of the category graph that "categories" and "mixed" walk.

        Returns:
            A row for each hashtag: `hashtag`, `topic`, the `confidence` in that answer (also where it is
            null), `posts`, `in_corpus` and `hint`. With `posts`: `id`, `topic` and `confidence`, in the
            posts' order.

        Example:
            >>> analysis.classify(topics=["basketball", "baking"], tags=["#celtics", "#sourdough"])
        """
        from tagsense.meaning.topics.classify import topic_model
        from tagsense.meaning.topics.post_topics import classify_posts

        if (posts and tags is not None) or (encoder is not None and not posts):
            raise TagsenseError("`tags=` goes without `posts=True`, and `encoder=` only with it")
        model = topic_model(self.space, topics, labels, features, depth)
        if posts:
            return classify_posts(self.space, model, encoder, always=always, multi_label=multi_label)
        query = Query.of(self.space, tags)
        return self._rows(query, model.predict(query).answers(always=always, multi_label=multi_label))

    def counterparts(
        self, source_lang: str, target_lang: str, *, tags: TagsLike | None = None
    ) -> pl.DataFrame:
        """Find hashtags' equivalents in another language of these posts, which need not be translations.

        Args:
            source_lang: The language of the hashtags, such as "en".
            target_lang: The language of their counterparts.
            tags: By default, every hashtag of the posts in `source_lang`, most used first.

        Returns:
            A row for each hashtag, which `Glossary.read` takes. `counterpart` is in its usual spelling, the
            hashtag itself if both languages use it, and null if none is likely. `score` is the probability of
            the likeliest, and `posts` counts those in `source_lang`.

        Example:
            >>> both.counterparts("en", "fr", tags=["#StanleyCup"])  # doctest: +SKIP
        """
        from tagsense.meaning.counterparts import counterparts

        query = None if tags is None else Query.of(self.space, tags)
        return counterparts(self.space, source_lang, target_lang, query)

    def suggest(self, text: str, n: int = 5) -> pl.DataFrame:
        """Propose hashtags for a draft post.

        Args:
            text: The draft. Hashtags that it has already are not proposed.
            n: How many to return at most.

        Returns:
            Columns hashtag, score and posts, best first. The scores add up to 1 at most.

        Example:
            >>> analysis.suggest("Fresh loaf out of the oven")
        """
        return self._suggester.suggest(text, _count(n))

    # Time and groups.

    def filter(
        self,
        *,
        since: DateLike | None = None,
        until: DateLike | None = None,
        where: Where | None = None,
        authors: TableLike | None = None,
        aliases: TableLike | None = None,
        encoding: str | None = None,
    ) -> Analysis:
        """The analysis of some of the posts, counted again from what is stored. Nothing is written.

        Args:
            since: The first year, month, day or time, in UTC unless it has a zone.
            until: The last one, all of which is included.
            where: Conditions on author, lang or your own columns: `"party=D"`, `["lang=fr", "author!=bot"]`
                or `{"party": ["D", "I"]}`. Several values for one column are alternatives.
            authors: A table with a column `author`, whose other columns each author's posts gain.
            aliases: A table of `hashtag` and `variant`, as from `variants`. A variant counts as its hashtag.
            encoding: The encoding of those two files, if it is not UTF-8.

        Returns:
            An analysis that answers every question for those posts.

        Example:
            >>> spring = analysis.filter(since="2026-03", until="2026-05")
        """
        if all(each is None for each in (since, until, where, authors, aliases)):
            return self
        from tagsense.studies.filters import Filter, filtered_graph

        graph = filtered_graph(
            self.graph, Filter.of(since, until, where, authors, encoding), aliases, encoding
        )
        part = Analysis.__new__(Analysis)
        vars(part).update(graph=graph, path=self.path, _home=self._home, _whole=copy(self), _measures={})
        return part

    def trends(
        self,
        tags: TagsLike | None = None,
        *,
        by: str | None = None,
        period: Period | None = None,
        of: Literal["hashtags", "topics", "clusters"] = "hashtags",
        topics: Sequence[str] | str | None = None,
        labels: TableLike | None = None,
        k: int | None = None,
    ) -> pl.DataFrame:
        """Count hashtags, topics or clusters over time.

        Args:
            tags: The hashtags. By default, the five most used.
            by: A column whose groups are counted apart.
            period: "hour", "day", "week", "month", "quarter" or "year". By default, as suits the posts' span.
            of: What to count. A post belongs to the topics and clusters of its hashtags.
            topics: Topic names, as for `classify`. Like `labels`, they imply `of="topics"`.
            labels: Labelled hashtags, as for `classify`.
            k: The number of clusters, which implies `of="clusters"`.

        Returns:
            A row for each period, empty ones too: period, hashtag (or topic, or a cluster's name), group,
            posts, authors, and the share of `total`, which is all the posts of that period and group.

        Example:
            >>> analysis.trends(["#nba", "#nfl"], period="month")
        """
        from tagsense.studies import trends

        counted_by = trends.subject(of, tags=tags, topics=topics, labels=labels, k=k)
        if counted_by == "hashtags":
            names, members = trends.hashtag_posts(self.graph, _listed(tags))
        elif counted_by == "clusters":
            names, members = trends.posts_by_hashtag(self.graph, self.cluster(k)["hashtag", "name"])
        else:
            classified = self.classify(topics=topics, labels=labels)
            names, members = trends.posts_by_hashtag(self.graph, classified["hashtag", "topic"])
        return trends.trends(self.graph, names, members, period, by)

    def bursts(
        self,
        tags: TagsLike | None = None,
        n: int | None = None,
        *,
        period: Period | None = None,
        min_authors: int = 3,
    ) -> pl.DataFrame:
        """Find when hashtags rose above their own usual share.

        Args:
            tags: The hashtags to look at. By default, all.
            n: How many bursts to return. By default, all.
            period: A burst lasts 1 to 28 of these. By default days, or hours if the posts span under 14 days.
            min_authors: The fewest authors of a burst. Above 1, it must also stand without its busiest.

        Returns:
            Strongest first: hashtag, start, end (included), posts, authors, strength, share, usual_share,
            the phrases that were new then, and post_ids of examples. Last, each of `tags` that is not in the
            posts has a row with only a hint of near spellings.

        Example:
            >>> analysis.bursts(n=10)
        """
        from tagsense.studies.bursts import bursts

        return bursts(self.graph, _listed(tags), n if n is None else _count(n), period, min_authors)

    def drift(self, tags: TagsLike | None = None, n: int | None = None) -> pl.DataFrame:
        """Find which hashtags changed meaning, when, and from what to what.

        Args:
            tags: Hashtags that each get a row. By default, those that changed, the most changed first.
            n: Without `tags`, how many to return. By default, all.

        Returns:
            hashtag, score (up to 1; null for too few posts), date (null for no clear change), the words
            before and after, z, the posts, authors and example post_ids of each side, and a hint of near
            spellings for a hashtag that is not in the posts.

        Example:
            >>> analysis.drift(n=10)
        """
        from tagsense.studies.drift import drift

        return drift(self.space, _listed(tags), n if n is None else _count(n))

    def contrast(self, by: str, tag: str | None = None, n: int = 10) -> pl.DataFrame:
        """Find the hashtags that mark each group, or the words that each uses with one hashtag.

        Args:
            by: The column that holds the groups.
            tag: The hashtag whose words are compared.
            n: How many for each group, at most. Only those whose interval lies above 1 are returned.

        Returns:
            group, hashtag, word (with `tag`), score (a z-score), odds_ratio with its 95% interval from low
            to high, q, the group's posts and authors, the share of its units and the other_share that used
            it, the unit (as a rule, the author), and post_ids of examples.

        Example:
            >>> analysis.contrast("city", n=5)
        """
        from tagsense.studies.contrast import contrast

        return contrast(self.graph, by, _count(n), None if tag is None else self.graph.row(one_tag(tag)))

    def variants(self, tags: TagsLike | None = None) -> pl.DataFrame:
        """Group the spellings of each hashtag. Once edited, the table serves as `aliases` in `filter`.

        Args:
            tags: The hashtags whose spellings are wanted. By default, all.

        Returns:
            hashtag, variant, score (their relatedness), kind, the variant's posts and authors, and
            hashtag_posts. Last, each of `tags` that is not in the posts has a row with only a hint.

        Example:
            >>> merged = analysis.filter(aliases=analysis.variants())
        """
        from tagsense.studies.variants import variants

        return variants(self.graph, self.measure(), _listed(tags))

    def quotes(self, tag: str, n: int = 10, *, word: str | None = None) -> pl.DataFrame:
        """Read some of a hashtag's public posts, by as many authors as possible.

        Args:
            tag: The hashtag.
            n: How many posts, at most.
            word: A word or phrase that they must hold.

        Returns:
            In order of time: id, created_at, author, text and url. Nothing is masked.

        Example:
            >>> analysis.filter(since="2026-06").quotes("#nba", 3)
        """
        from tagsense.studies.uses import quotes

        return quotes(self.graph, self.graph.row(one_tag(tag)), _count(n), word)

    # Passing results on.

    def map(self, top: int = 500, *, k: int | None = None) -> pl.DataFrame:
        """The hashtags' places on the explorer's map.

        Args:
            top: How many of the most used hashtags.
            k: The number of clusters. By default, the best fit.

        Returns:
            hashtag, spelling, posts, cluster, its name, x and y.

        Example:
            >>> analysis.map(100)
        """
        from tagsense.views.map.atlas import Atlas, most_used

        atlas = Atlas(self, k=k)
        rows = most_used(atlas.by_use, top)
        if atlas.withheld:
            inform(atlas.withheld)
        places = atlas.discs(len(rows))[0]
        return (
            atlas.hashtags[rows]
            .drop("topic", "confidence", "label")
            .with_columns(x=places.real, y=-places.imag)
        )

    def report(
        self,
        path: str | Path | None = None,
        *,
        posts: bool | None = None,
        topics: Sequence[str] | str | None = None,
        labels: TableLike | None = None,
        k: int | None = None,
        by: str | None = None,
    ) -> Path:
        """Write the explorer page: one HTML file that needs no network.

        Args:
            path: The file, ending in `.html`. By default, `report.html` in the analysis's folder.
            posts: Whether to quote posts. A choice made for the default file is remembered, and None
                follows it.
            topics: As for `classify`.
            labels: As for `classify`.
            k: As for `cluster`.
            by: A column of the posts, such as party, whose groups the page contrasts.

        Returns:
            The file written.

        Example:
            >>> analysis.report("hashtags.html", posts=False, topics=["sport", "food"])
        """
        from tagsense.views.map.atlas import Atlas
        from tagsense.views.report.explorer import write_report

        if path is None and (self._home or self.graph.filter):
            raise TagsenseError(
                "a filtered or temporary analysis has no page of its own: give a file to write"
            )
        with self._protecting_inputs():
            return write_report(Atlas(self, topics, k, labels), path, self.path / REPORT, posts, by)

    def quotes_posts(self, posts: bool | None = None) -> bool:
        """Whether the page and the server quote posts.

        Args:
            posts: A choice for this once. None takes the one that `report` remembered.

        Returns:
            That choice, or True if none was ever made.

        Example:
            >>> analysis.quotes_posts()
        """
        from tagsense.posts.privacy import quotes_allowed

        return quotes_allowed(self.path, posts)

    def export(
        self,
        path: str | Path,
        what: GraphName | Literal["vectors", "posts"] = "he-graph",
        top: int | None = None,
        *,
        max_edges: int | None = 50_000,
        topics: Sequence[str] | str | None = None,
        labels: TableLike | None = None,
        k: int | None = None,
        encoder: str | None = None,
    ) -> list[Path]:
        """Write a graph, the hashtags' vectors, or a row for each post and hashtag.

        Args:
            path: The file. Its ending picks the format: `.gexf`, `.graphml`, `.csv`, `.parquet` and so on.
            what: `he-graph`, `nearest`, `cooccurrence`, `vectors` or `posts`.
            top: Keep only so many of the most used hashtags.
            max_edges: A larger graph is cut down to each node's strongest edges, and without `top` to a
                tenth as many hashtags. The default is about what Gephi lays out. None keeps all.
            topics: As for `classify`.
            labels: As for `classify`.
            k: As for `cluster`.
            encoder: What reads the posts for their topics, as for `classify(posts=True)`.

        Returns:
            The files written. A graph as tables is two: the edges, and `NAME.nodes.csv` beside them.

        Example:
            >>> analysis.export("nearest.gexf", "nearest", top=500)
        """
        from tagsense.views.export.exporting import export
        from tagsense.views.map.atlas import Atlas

        with self._protecting_inputs():
            return export(
                Atlas(self, topics, k, labels), Path(path).expanduser(), what, top, max_edges, encoder
            )

    def to_networkx(self, what: GraphName = "he-graph", top: int | None = None) -> networkx.Graph:
        """One of `export`'s graphs, with all its edges. It needs the `networkx` extra.

        Args:
            what: `he-graph`, `nearest` or `cooccurrence`.
            top: Keep only so many of the most used hashtags.

        Returns:
            An undirected graph, with the fields of `export` on its nodes and edges.

        Example:
            >>> graph = analysis.to_networkx("nearest", top=100)
        """
        from tagsense.views.export.networks import network
        from tagsense.views.map.atlas import Atlas

        return network(Atlas(self), what, top).to_networkx()

    def to_scipy(self, what: GraphName = "he-graph", top: int | None = None) -> Adjacency:
        """One of `export`'s graphs as a sparse matrix, with all its edges.

        Args:
            what: `he-graph`, `nearest` or `cooccurrence`.
            top: Keep only so many of the most used hashtags.

        Returns:
            The symmetric matrix of weights, and a frame that describes its rows.

        Example:
            >>> matrix, nodes = analysis.to_scipy("cooccurrence")
        """
        from tagsense.views.export.networks import network
        from tagsense.views.map.atlas import Atlas

        return network(Atlas(self), what, top).to_scipy()

    def __repr__(self) -> str:
        posts, hashtags = len(self.graph.posts), len(self.graph.hashtags)
        return f"<Analysis of {counted(posts, 'post')} and {counted(hashtags, 'hashtag')}>"

    def _repr_html_(self) -> str:
        from tagsense.views.map.atlas import Atlas
        from tagsense.views.report.explorer import Explorer

        return Explorer(Atlas(self), self.quotes_posts()).notebook_frame()

    @cached_property
    def _explainer(self) -> Explainer:
        from tagsense.meaning.explain.explainer import Explainer

        return Explainer(self.space, self.measure(FUSED), self.profiles)

    @cached_property
    def _suggester(self) -> Suggester:
        from tagsense.meaning.suggestions import Suggester

        return Suggester(self.space)

    def _rows(self, asked: Query, answers: pl.DataFrame) -> pl.DataFrame:
        frame = asked.hashtags.to_frame().hstack(answers)
        return frame.with_columns(
            posts=asked.posts(self.space), in_corpus=asked.in_corpus, hint=asked.hints(self.graph)
        )

    def _protecting_inputs(self) -> AbstractContextManager[None]:
        return protecting(partial(self.graph.manifest.has_input, analysis=self.path))

    def _stored_path(self) -> Path:
        if self._whole is not None:
            raise TagsenseError(
                "a filtered analysis cannot be changed: use the one that it was filtered from"
            )
        return self.path

    def _reopened(self) -> Analysis:
        self.__dict__ = Analysis(self.path, self._home).__dict__
        return self


def _count(n: int) -> int:
    if n < 1:
        raise TagsenseError(f"the number of results must be 1 or more, not {n}")
    return n


def _listed(tags: TagsLike | None) -> pl.Series | None:
    return None if tags is None else listed_tags(tags)


class _Temporary:
    """A folder that goes with its last user. Unlike `TemporaryDirectory`, it does so without a warning."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="tagsense-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
