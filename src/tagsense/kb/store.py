"""A knowledge base as it is read: flat arrays, mapped on first use. Entities are dense integers."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from enum import IntFlag
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

import numpy as np
import polars as pl

from tagsense.base.files import Files, Strings
from tagsense.base.folders import open_folder, stored_about

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from tagsense.kb.phrases import PhraseTable

KIND = "knowledge base"
QUALIFIER = r" ?[(（][^()（）]+[)）]$"  # the bracket of "Mercury (planet)"
_URL_SAFE = "/:,()!*;@$"  # what MediaWiki leaves unescaped


class AnchorSource(IntFlag):
    """What an anchor is to an entity, besides the text of links to it."""

    TITLE = 1
    REDIRECT = 2
    QUALIFIED = 4  # a title or redirect less its bracket: "Mercury" of "Mercury (planet)"


class AnchorTable(NamedTuple):
    """One row per phrase that can name an entity."""

    link_probability: np.ndarray
    links: np.ndarray
    articles: np.ndarray  # articles that contain the phrase
    occurrences: np.ndarray  # times it is written, linked or not
    lower_case: np.ndarray  # of those, times with no capital


class SenseTable(NamedTuple):
    """Anchor i has the rows offsets[i]:offsets[i + 1], commonest first."""

    offsets: np.ndarray
    entity: np.ndarray
    commonness: np.ndarray
    links: np.ndarray
    capitals: np.ndarray  # share of those links whose text has a capital
    source: np.ndarray  # AnchorSource flags


class KnowledgeBase:
    """Anchors, entities, in-links and categories, from Wikipedia or from the posts themselves.

    Entities are numbered from 0. Get one from `build_kb`, `install_kb` or `KnowledgeBase.open`.
    """

    def __init__(self, files: Files, about: dict[str, Any]) -> None:
        self.files = files
        self.about = about
        self.kind: str = about["source"]
        self.lang: str | None = about["lang"]
        self.pages: int = about["pages"]
        self.fingerprint: str = about["fingerprint"]

    @classmethod
    def open(cls, path: str | Path) -> KnowledgeBase:
        """Open a stored knowledge base. Its files are mapped, so its size does not matter.

        Args:
            path: Its folder.

        Returns:
            The knowledge base.

        Example:
            >>> kb = KnowledgeBase.open("kb-fr")  # doctest: +SKIP
        """
        folder = open_folder(path, KIND, f"run {_rebuilding_command(path)}")
        return cls(folder.files, folder.about)

    def __reduce__(self) -> tuple[type, tuple[Files, dict[str, Any]]]:
        return KnowledgeBase, (self.files, self.about)

    def __len__(self) -> int:
        return int(self.about["counts"]["entities"])

    def __repr__(self) -> str:
        return f"<KnowledgeBase of {len(self):,} entities from {self.kind}, lang={self.lang!r}>"

    @cached_property
    def table(self) -> PhraseTable:
        from tagsense.kb.phrases import PhraseTable

        return PhraseTable(*self._arrays("table", PhraseTable._fields))

    @cached_property
    def anchors(self) -> AnchorTable:
        return AnchorTable(*self._arrays("anchors", AnchorTable._fields))

    @cached_property
    def senses(self) -> SenseTable:
        return SenseTable(*self._arrays("senses", SenseTable._fields))

    @cached_property
    def phrases(self) -> Strings:
        """One spelling of each anchor."""
        return self.files.strings("phrases")

    @cached_property
    def titles(self) -> Strings:
        return self.files.strings("titles")

    @cached_property
    def descriptions(self) -> Strings:
        return self.files.strings("descriptions")

    @cached_property
    def page_ids(self) -> np.ndarray:
        return self.files.array("page_ids")

    @cached_property
    def in_links(self) -> csr_array:
        """Row e holds the pages that link to entity e, sorted."""
        return self.files.matrix("in_links")

    @cached_property
    def category_names(self) -> Strings:
        return self.files.strings("category_names")

    @cached_property
    def page_categories(self) -> csr_array:
        members = self.files.matrix("page_categories")
        if self.about.get("no_maintenance_categories") or not members.nnz:
            return members
        from tagsense.base.counts import only_columns
        from tagsense.kb.wikipedia.conventions import names_maintenance  # format 1 knew fewer of them

        names = self.category_names.take(np.arange(members.shape[1]))
        return only_columns(members, ~pl.select(names_maintenance(pl.lit(names))).to_series().to_numpy())

    @cached_property
    def category_parents(self) -> csr_array:
        return self.files.matrix("category_parents")

    @cached_property
    def _names(self) -> tuple[Strings, np.ndarray]:
        return self.files.strings("names"), self.files.array("name_entities")

    def find(self, title: str) -> int | None:
        """Look up a page by its title, following redirects.

        Args:
            title: The title. Underscores count as spaces.

        Returns:
            The entity's number, or None.

        Example:
            >>> kb.titles[kb.find("Chai")]  # doctest: +SKIP
            'Tea'
        """
        names, entities = self._names
        title = " ".join(title.replace("_", " ").split())
        for name in (title, title[:1].upper() + title[1:]):
            row = bisect_left(range(len(names)), name, key=names.__getitem__)
            if row < len(names) and names[row] == name:
                return int(entities[row])
        return None

    def find_id(self, page_id: int) -> int | None:
        """Look up a page by its id in this Wikipedia.

        Args:
            page_id: The id.

        Returns:
            The entity's number, or None.

        Example:
            >>> kb.titles[kb.find_id(29969)]  # doctest: +SKIP
        """
        entities = np.flatnonzero(self.page_ids == page_id)
        return int(entities[0]) if len(entities) else None

    def find_wikidata(self, item: str) -> int | None:
        """Look up a page by its Wikidata id, which is the same in every language.

        Args:
            item: An id such as "Q6097".

        Returns:
            The entity's number, or None.

        Example:
            >>> french.titles[french.find_wikidata("Q6097")]  # doctest: +SKIP
            'Thé'
        """
        if not (re.fullmatch(r"Q[1-9]\d{0,17}", item) and self.files.has("wikidata")):
            return None
        entities = np.flatnonzero(self.files.array("wikidata") == int(item[1:]))
        return int(entities[0]) if len(entities) else None

    def url(self, title: str) -> str | None:
        """The address of a page.

        Args:
            title: Its title.

        Returns:
            The address, or None for phrases that were learnt from posts.

        Example:
            >>> kb.url("Green tea")  # doctest: +SKIP
        """
        base = self.about.get("base_url")
        return base + quote(title.replace(" ", "_"), safe=_URL_SAFE) if base else None

    def describe(self, entities: Sequence[int] | np.ndarray) -> pl.DataFrame:
        """What is known of some entities.

        Args:
            entities: Their numbers.

        Returns:
            Columns entity, id, title, description, url and wikidata, in the order given.

        Example:
            >>> kb.describe([kb.find("Tea")])  # doctest: +SKIP
        """
        rows = np.asarray(entities, np.int32)
        titles = self.titles.take(rows)
        return pl.DataFrame(
            {
                "entity": rows,
                "id": self.page_ids[rows],
                "title": titles,
                "description": self.descriptions.take(rows),
                "url": self._urls(titles),
                "wikidata": self._wikidata(rows),
            }
        )

    def categories(self, entity: int) -> list[str]:
        """The categories of an entity.

        Args:
            entity: Its number.

        Returns:
            Their names, sorted.

        Example:
            >>> kb.categories(kb.find("Tea"))  # doctest: +SKIP
            ['Drinks']
        """
        return category_lists(self, np.array([entity]))[0].to_list()

    def link_probabilities(self, phrases: pl.Series) -> np.ndarray:
        """How often phrases are links where they occur. A `Segmenter` takes this as its `names`.

        Args:
            phrases: A column of phrases.

        Returns:
            The link probability of each, or 0 where it is no anchor.

        Example:
            >>> kb.link_probabilities(pl.Series(["green tea"]))  # doctest: +SKIP
        """
        rows = self.table.rows(in_script(self, phrases))
        probabilities = np.zeros(len(rows), np.float32)
        probabilities[rows >= 0] = self.anchors.link_probability[rows[rows >= 0]]
        return probabilities

    def meanings(self, phrase: str) -> pl.DataFrame:
        """The entities that a phrase can name.

        Args:
            phrase: Up to eight words. Case, punctuation and Latin accents are ignored.

        Returns:
            A row for each, commonest first: links, commonness, link_probability and `describe`'s columns.

        Example:
            >>> kb.meanings("mercury")["title"].to_list()  # doctest: +SKIP
            ['Mercury (planet)', 'Mercury (element)']
        """
        anchor = self.table.rows(in_script(self, pl.Series([phrase])))[0]
        senses = np.arange(*self.senses.offsets[anchor : anchor + 2]) if anchor >= 0 else np.arange(0)
        pages = self.describe(self.senses.entity[senses])
        return pages.select(
            "entity",
            "title",
            links=self.senses.links[senses],
            commonness=self.senses.commonness[senses],
            link_probability=self.anchors.link_probability[np.full(len(senses), anchor)],
        ).hstack(pages.drop("entity", "title"))

    def _urls(self, titles: pl.Series) -> pl.Series:
        base = self.about.get("base_url")
        if not base:
            return titles.clear(len(titles))
        escaped = titles.str.contains(rf"[^A-Za-z0-9 _.~{_URL_SAFE}-]").arg_true()
        urls = base + titles.str.replace_all(" ", "_", literal=True)
        return urls.scatter(escaped, pl.Series(map(self.url, titles.gather(escaped)), dtype=pl.String))

    def _wikidata(self, entities: np.ndarray) -> pl.Series:
        """Null where a page has no item, or the build had no page_props."""
        items = self.files.array("wikidata")[entities] if self.files.has("wikidata") else 0 * entities
        return "Q" + pl.Series(items).replace(0, None).cast(pl.String)

    def _arrays(self, group: str, fields: Sequence[str]) -> list[np.ndarray]:
        return [self.files.array(f"{group}_{field}") for field in fields]


def category_lists(kb: KnowledgeBase, entities: np.ndarray) -> pl.Series:
    members = kb.page_categories[entities]
    used, places = np.unique(members.indices, return_inverse=True)
    names = kb.category_names.take(used).gather(places).implode()
    spans = pl.DataFrame({"start": members.indptr[:-1], "size": np.diff(members.indptr)})
    if spans.is_empty():
        return pl.Series("categories", dtype=pl.List(pl.String))
    return spans.select(categories=pl.lit(names).list.slice("start", "size")).to_series()


def in_script(kb: KnowledgeBase, texts: pl.Series) -> pl.Series:
    """Texts as the anchors are written: those of a Chinese wiki are in simplified characters."""
    from tagsense.kb.phrases import simplify_chinese

    return simplify_chinese(texts) if kb.about.get("simplified") else texts


def is_whole_title(kb: KnowledgeBase, senses: np.ndarray) -> np.ndarray:
    """Whether each sense's anchor is its page's title, and that title has no final bracket."""
    last_byte = kb.titles.data.take(kb.titles.offsets.take(kb.senses.entity.take(senses) + 1) - 1)
    return (kb.senses.source.take(senses) & np.uint8(AnchorSource.TITLE) != 0) & (last_byte != ord(")"))


def _rebuilding_command(path: str | Path) -> str:
    with suppress(KeyError, TypeError):
        about = stored_about(Path(path).expanduser())
        if about.get("installed_as"):
            return f"tagsense kb install {about['installed_as']}"
        if len(about["inputs"]) <= 2:
            return f"tagsense kb build {' '.join(each['name'] for each in about['inputs'])} -o {path}"
    return f"tagsense kb build DUMP... -o {path}"
