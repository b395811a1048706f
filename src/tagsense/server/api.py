"""The JSON API. Every endpoint takes a query string by GET, or the same fields as JSON by POST."""

import inspect
import re
from collections.abc import Callable, Collection
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Query
from fastapi.responses import Response
from pydantic import Field
from pydantic_core import to_json

import tagsense
from tagsense.analysis import Analysis
from tagsense.base.errors import TagsenseError
from tagsense.graph.graph import withholding
from tagsense.linking.linker import Linker
from tagsense.server.questions import FIELDS, TABLES, Tag, Tags, question_model
from tagsense.studies.filters import Condition
from tagsense.studies.groups import column_named
from tagsense.text.normalize import keys, refuse_wordless
from tagsense.text.segmentation.segmenter import Segmenter
from tagsense.views.map.atlas import Atlas
from tagsense.views.redaction import redact, redact_rows

QUESTIONS = (
    *("define", "explain", "related", "compare", "classify", "cluster", "suggest", "counterparts"),
    *("variants", "trends", "bursts", "drift", "contrast", "quotes", "map"),
)
"""The methods of `Analysis` that are served, each with the parameters of `Analysis.filter` too."""
_FILTERS = tuple(inspect.signature(Analysis.filter).parameters)[1:]


class Answers:
    """Asks an analysis, and leaves out of its answers what may not be shown.

    `columns` are the posts' columns that a client may filter or group by, and so learn the values of.
    """

    def __init__(self, atlas: Atlas, quotes: bool, columns: Collection[str]) -> None:
        self._atlas, self._quotes, self._columns = atlas, quotes, columns

    @withholding()
    def __call__(self, name: str, **given: Any) -> Any:
        atlas = self._atlas
        self._check_columns(given.get("by"), given.get("where", ()))
        analysis = atlas.analysis.filter(**{each: given.pop(each) for each in _FILTERS if each in given})
        if name == "classify" or given.get("of") == "topics":  # the server's topics are the page's
            given = given if given.keys() & {"topics", "labels"} else given | self._own_topics()
        if name == "cluster" or name == "map" or given.get("of") == "clusters":
            given.setdefault("k", atlas.k)
        found = getattr(analysis, name)(**given)
        shown = atlas if analysis is atlas.analysis else Atlas(analysis)
        if name == "explain":
            return redact(shown, [found], self._quotes)[0]
        if name == "compare":
            return redact_rows(shown, pl.DataFrame([asdict(found)]), self._quotes).row(0, named=True)
        rows = redact_rows(shown, found, self._quotes, asked=given.get("tags", ()))
        if name in ("related", "suggest") and len(rows) < len(found):  # a short list would tell of the gap
            more = getattr(analysis, name)(**given | {"n": 2 * len(found)})
            rows = redact_rows(shown, more, self._quotes).head(len(found))
        return rows.to_dicts()

    def _own_topics(self) -> dict[str, Any]:
        return {"topics": self._atlas.topics, "labels": self._atlas.labels}

    def _check_columns(self, by: str | None, where: Collection[str]) -> None:
        for asked in filter(None, [by, *(Condition.parse(each).column for each in where)]):
            column = column_named(asked, self._atlas.graph.posts.columns)
            if column and column not in self._columns:
                raise TagsenseError(f"this server does not show {column}: it has {', '.join(self._columns)}")


def analysis_router(answers: Answers, examples: list[str]) -> APIRouter:
    """The docs offer the hashtags in `examples`, so that a request works as it stands."""
    router = APIRouter(prefix="/api", tags=["Hashtags"])
    first, last = (Annotated[Tag, Field(examples=each)] for each in (examples[:1], examples[-1:]))
    several = Annotated[Tags, Field(examples=[examples])]
    for name in QUESTIONS:
        method = getattr(Analysis, name)
        overrides = {"tag": several if name == "related" else first, "tags": several, "a": first, "b": last}
        add_endpoint(router, name, partial(answers, name), method, Analysis.filter, **overrides)
    return router


def text_router(server_lang: str | None, linker: Linker | None) -> APIRouter:
    def segment(tags: list[str], lang: str | None = None) -> list[dict[str, Any]]:
        """Split hashtags into words.

        Args:
            tags: With or without their signs.
            lang: By default, the server's language.

        Returns:
            For each, its `hashtag` and `words`.
        """
        written = pl.Series(tags).str.strip_chars()
        refuse_wordless(written)
        words = Segmenter(lang or server_lang).segment_many(written)
        return pl.DataFrame({"hashtag": keys(written), "words": words}).to_dicts()

    def check(
        pairs: list[dict[str, str]],
        source_lang: str,
        target_lang: str,
        glossary: list[dict[str, str]] | None = None,
        site: Any = None,
    ) -> list[dict[str, Any]]:
        """Check translations for slips in hashtags, handles, links, terms, numbers and length.

        Args:
            pairs: Objects with a `source` and its `target`.
            source_lang: The posts' language.
            target_lang: The translations' language.
            glossary: Objects with a `source` and its `target`.
            site: Whose length limit applies.

        Returns:
            The pairs, each with its `findings` and its `corrected` translation.
        """
        terms = pl.DataFrame(glossary) if glossary else None
        return tagsense.check(
            pl.DataFrame(pairs), source_lang, target_lang, glossary=terms, site=site
        ).to_dicts()

    router = APIRouter(prefix="/api", tags=["Text"])
    add_endpoint(router, "check", check, check)
    add_endpoint(router, "segment", segment, segment)
    if linker:
        add_endpoint(router, "link", lambda **given: {"annotations": linker.link(**given)}, Linker.link)
    return router


def add_endpoint(
    router: APIRouter, name: str, answer: Callable[..., Any], *like: Callable[..., Any], **types: Any
) -> None:
    """`answer` gets the fields that the client gave. They are the parameters of the functions in `like`."""
    summary, _, rest = (inspect.getdoc(like[0]) or "").partition("\n")
    returned = re.search(r"^Returns:\n((?:    .*\n?)+)", rest, re.M)
    about: dict[str, Any] = {
        "name": name,
        "summary": summary,
        "description": " ".join(returned[1].split()) if returned else "",
    }
    required = {
        each.name for each in inspect.signature(like[0]).parameters.values() if each.default is each.empty
    }
    for method, known in (("GET", FIELDS | types), ("POST", FIELDS | TABLES | types)):
        if method == "GET" and required & TABLES.keys():
            continue
        model = question_model(f"{name}_{method}", *like, types=known)

        def endpoint(question: Any) -> Response:
            given = {field: value for field, value in question if value is not None}
            return Response(to_json(answer(**given), inf_nan_mode="null"), media_type="application/json")

        endpoint.__annotations__["question"] = Annotated[model, Query()] if method == "GET" else model
        router.add_api_route(f"/{name}", endpoint, methods=[method], **about)
