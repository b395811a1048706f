"""The Hashtag-Entity graph (Ferragina et al., section 3), as it is read from a stored analysis."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series
from tagsense.base.cache import Arrays, cached_arrays
from tagsense.base.errors import TagsenseError
from tagsense.base.files import Files
from tagsense.base.folders import MANIFEST, Stored, open_folder
from tagsense.graph.settings import Settings
from tagsense.graph.shards import StoredPosts
from tagsense.text.hashtags import key, keys

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from tagsense.kb.store import KnowledgeBase
    from tagsense.posts.privacy import Privacy

KIND = "analysis"
UNKNOWN_LANGUAGE = "und"
NO_TIME = np.iinfo(np.int64).min


class UnknownHashtagError(TagsenseError):
    """The hashtag is not in the analysed posts."""


class Graph:
    """Hashtags and words are numbered in sorted order, entities by their row in `entities`.

    The `tag_*` matrices hold raw counts of posts; `weights` is what the paper's threshold leaves.
    """

    def __init__(self, files: Files, about: dict[str, Any], cache: Path) -> None:
        self.files = files
        self.about = about
        self.settings = Settings(**about["settings"])
        self.lang: str = about["lang"]
        self.posts = StoredPosts(files, about["segments"])
        self._cache = cache

    @classmethod
    def open(cls, path: str | Path) -> Self:
        return cls.of(open_folder(path, KIND, f"run tagsense analyze POSTS -o {path} again"))

    @classmethod
    def of(cls, stored: Stored) -> Self:
        try:
            return cls(stored.files, stored.about, stored.cache)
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
        """entity (its number in `kb`), id, title, description, url, categories, from_mention, posts."""
        return self.files.table("entities")

    @cached_property
    def words(self) -> pl.DataFrame:
        """word, posts."""
        return self.files.table("words")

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
        """W: w(h, e) on the edges of E_h-e."""
        from tagsense.base.counts import at_least

        return at_least(self.tag_entity, self.settings.min_weight)

    @cached_property
    def entity_entity(self) -> csr_array:
        """rel(e, e') wherever it reaches the threshold, in both directions."""
        return self.files.matrix("entity_entity")

    @cached_property
    def relatedness(self) -> csr_array:
        """R, the edges of E_e-e. As in the paper, only an entity with an edge in E_h-e has any."""
        from scipy.sparse import diags_array

        def among_nodes() -> csr_array:
            is_node = np.bincount(self.weights.indices, minlength=len(self.entities)) > 0
            nodes = diags_array(is_node.astype(np.float32), format="csr")
            return nodes @ self.entity_entity @ nodes

        return self.kept_matrix("relatedness-1", among_nodes)

    @cached_property
    def kb(self) -> KnowledgeBase:
        """The knowledge that the posts were linked with."""
        from tagsense.kb.store import KnowledgeBase

        knowledge = self.about["knowledge"]
        if knowledge["source"] == "posts":
            return KnowledgeBase(self.files / "kb", knowledge)
        return _same_knowledge(knowledge)

    def row(self, hashtag: str) -> int:
        """A hashtag's number, however it is spelled."""
        row = int(self.rows([hashtag])[0])
        if row < 0:
            raise self.unknown(hashtag)
        return row

    def rows(self, hashtags: pl.Series | Iterable[str]) -> np.ndarray:
        """Each hashtag's number, or -1."""
        wanted, known = keys(as_series(hashtags)), self.hashtags["hashtag"]
        rows = np.minimum(known.search_sorted(wanted).to_numpy().astype(np.int64), len(known) - 1)
        return np.where((known.gather(rows) == wanted).fill_null(False).to_numpy(), rows, -1)

    def unknown(self, hashtag: str) -> UnknownHashtagError:
        return UnknownHashtagError(f"#{key(hashtag)} is not in these posts.{self.did_you_mean(hashtag)}")

    def did_you_mean(self, hashtag: str) -> str:
        """A sentence that names hashtags spelled nearly alike, or nothing."""
        from tagsense.text.resemblance import resembling

        close = resembling(key(hashtag), self.hashtags["hashtag"], self.hashtags["posts"])
        return f" Did you mean {', '.join(f'#{tag}' for tag in close)}?" if close else ""

    def kept(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """Arrays that are computed on first use and then kept with the analysis."""
        return cached_arrays(name, compute, self._cache)

    def kept_matrix(self, name: str, compute: Callable[[], csr_array]) -> csr_array:
        from scipy.sparse import csr_array

        def parts() -> Arrays:
            matrix = compute()
            matrix.sum_duplicates()  # else SciPy would later try that on the read-only arrays
            return {
                part: np.asarray(getattr(matrix, part)) for part in ("data", "indices", "indptr", "shape")
            }

        kept = self.kept(name, parts)
        return csr_array((kept["data"], kept["indices"], kept["indptr"]), shape=tuple(kept["shape"]))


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
