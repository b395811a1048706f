"""The Hashtag-Entity graph (Ferragina et al., section 3), as it is read from a stored analysis."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series, rows_in_sorted
from tagsense.base.cache import Arrays, cached_arrays
from tagsense.base.errors import TagsenseError
from tagsense.base.files import Files
from tagsense.base.folders import MANIFEST, Stored, open_folder
from tagsense.base.outputs import protect
from tagsense.base.workers import Workers
from tagsense.graph.manifest import Manifest
from tagsense.graph.shards import Shard, StoredPosts
from tagsense.text.normalize import SIGNS, fold_all, key, keys

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from tagsense.kb.store import KnowledgeBase
    from tagsense.posts.privacy import Privacy
    from tagsense.text.words import Words

KIND = "analysis"
EMPTIED = "deletions left no hashtag to analyse, so add some posts"
NO_TIME = np.iinfo(np.int64).min

_withholding: ContextVar[Callable[[Graph], np.ndarray] | None] = ContextVar("withholding", default=None)


@contextmanager
def withholding(*, names: bool = True) -> Iterator[None]:
    """In this block, a hashtag that may not be shown is not in the posts for whoever asks for it.

    Without `names`, that is only one that no public post holds.
    """
    token = _withholding.set(lambda graph: graph.shown if names else graph.privacy.in_public(graph.tag_post))
    try:
        yield
    finally:
        _withholding.reset(token)


class UnknownHashtagError(TagsenseError):
    """The hashtag is not in the analysed posts."""


class Graph:
    """Hashtags and words are numbered in sorted order, entities by their row in `entities`.

    The `tag_*` matrices hold raw counts of posts; `weights` is what the paper's threshold leaves.
    """

    filter = ""
    """How these posts were chosen from the stored ones, in words. Empty if they are all of them."""

    def __init__(self, files: Files, manifest: Manifest, cache: Path) -> None:
        self.files = replace(files, remedy=EMPTIED) if manifest.emptied else files
        self.manifest = manifest
        self.settings = manifest.settings
        self.lang = manifest.lang
        self.posts = StoredPosts(files, manifest.segments)
        self.cache = cache

    @classmethod
    def open(cls, path: str | Path) -> Self:
        stored = open_folder(path, KIND, f"run tagsense analyze POSTS -o {path} again")
        graph = cls.of(stored)
        protect(partial(graph.manifest.has_input, analysis=stored.path))
        return graph

    @classmethod
    def of(cls, stored: Stored) -> Self:
        try:
            return cls(stored.files, Manifest.from_json(stored.about), stored.cache)
        except (KeyError, TypeError) as error:
            raise TagsenseError(f"{stored.path / MANIFEST} is damaged: {stored.files.remedy}") from error

    @cached_property
    def hashtags(self) -> pl.DataFrame:
        """hashtag, spelling, words, lang, posts, authors."""
        return self.files.table("hashtags").rechunk()

    @cached_property
    def by_use(self) -> np.ndarray:
        """The hashtags' numbers, most used first."""
        return np.argsort(-self.hashtags["posts"].to_numpy(), kind="stable")

    @cached_property
    def entities(self) -> pl.DataFrame:
        """The pages of `kb`, then those of `other_wikipedias`, then the corpus's own phrases.

        Columns: entity (its number in `kb`, or a higher one), id, title, description, url, wikidata,
        categories, source ("wikipedia" or "posts"), from_mention and posts.
        """
        entities = self.files.table("entities")
        if "source" in entities.columns:
            return entities
        from tagsense.kb.wikipedia.conventions import names_maintenance

        return entities.with_columns(  # format 1
            pl.col("categories").list.filter(~names_maintenance(pl.element())),
            wikidata=pl.lit(None, pl.String),
            source=pl.lit(self.manifest.knowledge["source"]),
        )

    @property
    def entity_count(self) -> int:
        """How many of `entities` are in some post. Under a filter, not all are."""
        return int((self.entities["posts"] > 0).sum())

    @cached_property
    def tag_page(self) -> np.ndarray:
        """For each hashtag, the row in `entities` of the page that it spells and its posts support, or -1."""
        return self.files.array("tag_page") if self.files.has("tag_page") else np.full(len(self.hashtags), -1)

    @cached_property
    def words(self) -> pl.DataFrame:
        """word, posts."""
        return self.files.table("words").rechunk()

    @cached_property
    def tag_entity(self) -> csr_array:
        return self.files.matrix("tag_entity")

    @cached_property
    def tag_word(self) -> csr_array:
        return self.files.matrix("tag_word")

    @cached_property
    def tag_tag(self) -> csr_array:
        """Posts that hold both hashtags. The diagonal is empty."""
        return self.files.matrix("tag_tag")

    @cached_property
    def tag_post(self) -> csr_array:
        return self.files.matrix("tag_post")

    @cached_property
    def post_entity(self) -> csr_array:
        return self.files.matrix("post_entity")

    @cached_property
    def post_tag(self) -> csr_array:
        return self.tag_post.T.tocsr()

    @cached_property
    def post_word(self) -> csr_array:
        """Which post holds which of `words`, those of its hashtags and mentions included."""
        from scipy.sparse import vstack

        from tagsense.base.counts import incidence

        def of_shard(shard: Shard) -> csr_array:
            words = self.shard_words(shard)
            columns = rows_in_sorted(self.words["word"], words.vocabulary)[words.word]
            known = columns >= 0
            return incidence(words.post[known], columns[known], (shard.size, len(self.words)), bool)

        def of_all() -> csr_array:
            with Workers() as workers:
                return vstack(list(workers.map(of_shard, self.posts.shards)), format="csr")

        return self.cached_matrix("post-word", of_all)

    def shard_words(self, shard: Shard) -> Words:
        """A shard's posts as words, in order."""
        if shard.word_files(self.files).has("word"):
            return shard.words(self.files)
        return self.read_words(shard.read(self.files, ["text"]).to_series())  # format 1 did not keep them

    def read_words(self, texts: pl.Series) -> Words:
        """Any texts as words, read as the analysed posts were."""
        from tagsense.text.segmentation.segmenter import Segmenter
        from tagsense.text.tokens import tokenize
        from tagsense.text.words import read_words

        return read_words(
            tokenize(texts, self.manifest.site),
            Segmenter(self.lang).segment_many if self.settings.read_tags else None,
        )

    @cached_property
    def post_times(self) -> np.ndarray:
        """Each post's time in UTC, or NaT."""
        return self.files.array("post_times").view("datetime64[us]")

    @cached_property
    def post_authors(self) -> np.ndarray:
        """A hash of each post's author, or 0."""
        return self.files.array("post_authors")

    @cached_property
    def privacy(self) -> Privacy:
        """What may be shown of these posts to others."""
        from tagsense.posts.privacy import Privacy

        return Privacy(self.posts.scan(), self.hashtags, self.lang)

    @cached_property
    def weights(self) -> csr_array:
        """W: w(h, e) on the edges of E_h-e. As in the paper, its entities are those of `kb` alone."""
        from tagsense.base.counts import at_least

        weights = at_least(self.tag_entity, self.settings.min_weight)
        weights = weights[
            :, : (self.entities["entity"] < self.manifest.knowledge["counts"]["entities"]).sum()
        ]
        weights.resize(self.tag_entity.shape)
        return weights

    @cached_property
    def entity_entity(self) -> csr_array:
        """rel(e, e') wherever it reaches the threshold, in both directions.

        It takes seconds on first use. For a few entities, call `relatedness_between`.
        """
        if not self.files.has("entity_in_links"):
            return self.files.matrix("entity_entity")  # format 1

        def edges() -> csr_array:
            from tagsense.graph.entity_edges import EDGES_PER_PHRASE, entity_edges

            cap = None if self.manifest.has_wikipedia else EDGES_PER_PHRASE
            return entity_edges(self._in_links, self.settings.min_relatedness, cap)

        return self.cached_matrix("entity-entity", edges)

    def relatedness_between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """rel of each entity in `a` to each other one in `b`, or 0 where it is under the threshold."""
        return self.pair_relatedness(np.repeat(a, len(b)), np.tile(b, len(a))).reshape(len(a), len(b))

    def pair_relatedness(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """rel of each pair (first[i], second[i]), or 0 where it is under the threshold."""
        from tagsense.base.counts import cells
        from tagsense.linking.milne_witten import pair_relatedness

        if not self.files.has("entity_in_links"):
            return cells(self.entity_entity, first, second)
        related = pair_relatedness(self._in_links, first, second) * (first != second)
        return related * (related >= self.settings.min_relatedness)

    @cached_property
    def _in_links(self) -> csr_array:
        return self.files.matrix("entity_in_links")

    @cached_property
    def relatedness(self) -> csr_array:
        """R, the edges of E_e-e. As in the paper, only an entity with an edge in E_h-e has any."""
        from scipy.sparse import diags_array

        def among_nodes() -> csr_array:
            is_node = np.bincount(self.weights.indices, minlength=len(self.entities)) > 0
            nodes = diags_array(is_node.astype(np.float32), format="csr")
            return nodes @ self.entity_entity @ nodes

        return self.cached_matrix("relatedness", among_nodes)

    @cached_property
    def kb(self) -> KnowledgeBase:
        """The knowledge that the posts were linked with."""
        from tagsense.kb.store import KnowledgeBase

        knowledge = self.manifest.knowledge
        if not self.manifest.has_wikipedia:
            return KnowledgeBase(self.files / "kb", knowledge)
        return _same_knowledge(knowledge)

    @property
    def wikipedias(self) -> list[KnowledgeBase]:
        """`kb` if it is one, and those that linked the posts of other languages."""
        others = map(_same_knowledge, self.manifest.other_wikipedias)
        return [self.kb, *others] if self.manifest.has_wikipedia else []

    def row(self, hashtag: str) -> int:
        """A hashtag's number, however it is spelled."""
        row = int(self.asked_rows([hashtag])[0])
        if row < 0:
            raise self.unknown(hashtag)
        return row

    def asked_rows(self, hashtags: pl.Series | Iterable[str]) -> np.ndarray:
        """`rows` for hashtags that a user named: -1 also for one that is `withheld`."""
        rows = self.rows(hashtags)
        return np.where(self.withheld[rows], -1, rows)

    def rows(self, hashtags: pl.Series | Iterable[str]) -> np.ndarray:
        """Each hashtag's number, or -1."""
        wanted, known = as_series(hashtags), self.hashtags["hashtag"]
        rows = rows_in_sorted(known, fold_all(wanted.str.strip_chars().str.strip_chars(SIGNS)))
        # Format 1 has keys such as `kadın`, where `key` gives `kadin`.
        if len(others := np.flatnonzero(rows < 0)):
            current = self._current_keys
            found = rows_in_sorted(current["key"], keys(wanted.gather(others)))
            rows[others] = np.where(found < 0, -1, current["row"].to_numpy().astype(np.int64)[found])
        return rows

    @cached_property
    def _current_keys(self) -> pl.DataFrame:
        """Sorted. Of stored hashtags that now share a key, the most used comes first."""
        rows = self.hashtags.select("posts", key=keys(self.hashtags["hashtag"])).with_row_index("row")
        return rows.sort("key", "posts", descending=[False, True])

    def unknown(self, hashtag: str) -> UnknownHashtagError:
        return UnknownHashtagError(f"#{key(hashtag)} is not in these posts.{self.did_you_mean(hashtag)}")

    def may_show(self, rows: np.ndarray) -> np.ndarray:
        """Whether each of these hashtags may be shown to others."""
        allowed = self.privacy.allows(self.hashtags["hashtag"].gather(rows))
        return allowed & self.privacy.in_public(self.tag_post[rows])

    @cached_property
    def shown(self) -> np.ndarray:
        """`may_show` for every hashtag."""
        return self.may_show(np.arange(len(self.hashtags)))

    @property
    def withheld(self) -> np.ndarray:
        """Whether each hashtag is kept from the present asker. Outside `withholding`, none is."""
        shown = _withholding.get()
        return ~shown(self) if shown else np.zeros(len(self.hashtags), bool)

    @property
    def listed(self) -> np.ndarray:
        """`by_use` without those that are `withheld`."""
        return self.by_use[~self.withheld[self.by_use]]

    def did_you_mean(self, hashtag: str) -> str:
        """A sentence that names hashtags spelled nearly alike, or nothing. It also goes to HTTP clients."""
        from tagsense.text.resemblance import resembling

        close = resembling(key(hashtag), self.hashtags["hashtag"], self.hashtags["posts"])
        close = list(compress(close, self.may_show(self.rows(close)))) if close else []
        return f" Did you mean {', '.join(f'#{tag}' for tag in close)}?" if close else ""

    def cached(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """Arrays that are computed on first use and then stored in the analysis's cache."""
        return cached_arrays(name, compute, self.cache)

    def cached_matrix(self, name: str, compute: Callable[[], csr_array]) -> csr_array:
        from scipy.sparse import csr_array

        def parts() -> Arrays:
            matrix = compute()
            matrix.sum_duplicates()  # else SciPy would later try that on the read-only arrays
            return {
                part: np.asarray(getattr(matrix, part)) for part in ("data", "indices", "indptr", "shape")
            }

        arrays = self.cached(name, parts)
        return csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=tuple(arrays["shape"]))


def _same_knowledge(knowledge: dict[str, Any]) -> KnowledgeBase:
    """Where it was, or wherever it is installed now: entity numbers hold for that very build only."""
    from tagsense.kb.installed import installed
    from tagsense.kb.store import KnowledgeBase

    path = Path(knowledge["path"])
    for kb in ([KnowledgeBase.open(path)] if path.exists() else []) + list(installed().values()):
        if kb.fingerprint == knowledge["fingerprint"]:
            return kb
    raise TagsenseError(
        f"the knowledge base that this analysis used is no longer at {path}: "
        "put it back, or run tagsense refit DIR --kb KB"
    )
