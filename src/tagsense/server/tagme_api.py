"""TagMe's HTTP API, so that a program written for the hosted service only changes its URL."""

import json
import re
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime
from typing import Any, TypeVar

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, ValidationError

from tagsense.base.errors import TagsenseError
from tagsense.linking.linker import Linker
from tagsense.text.languages import same_language

MAX_CHARACTERS = 100_000
MAX_COUPLES = 500

Json = dict[str, Any]


class TagmeRequest(BaseModel):
    lang: str = Field("", description="The language of the text. It must be the server's.")


class SpotRequest(TagmeRequest):
    text: str = Field(description="The text.", examples=["Obama lands in #NewYork"])
    tweet: bool | None = Field(
        None,
        description="true: split hashtags and mentions into words, and accept a tweet's JSON as the text. "
        "false: read each as one plain word. By default they are read as the server's linker does.",
    )


class TagRequest(SpotRequest):
    include_abstract: bool = Field(False, description="Add each page's first sentence as `abstract`.")
    include_categories: bool = Field(False, description="Add each page's `dbpedia_categories`.")
    epsilon: float | None = Field(
        None, ge=0, le=1, description="The margin between votes, for the tagme linker."
    )


class RelRequest(TagmeRequest):
    id: list[str] = Field([], description="Two page ids, joined by a space. Repeatable.")
    tt: list[str] = Field(
        [], description="Two underscored titles, joined by a space.", examples=[["Venus Mars"]]
    )


class TagmeReply(BaseModel):
    time: int = Field(description="In milliseconds.")
    lang: str
    timestamp: str


class TagmeAnnotation(BaseModel):
    start: int
    end: int
    id: int
    title: str
    rho: float
    spot: str
    link_probability: float
    wikidata: str | None = None
    abstract: str | None = None
    dbpedia_categories: list[str] | None = None


class TagReply(TagmeReply):
    annotations: list[TagmeAnnotation]


class TagmeSpot(BaseModel):
    start: int
    end: int
    lp: float
    spot: str


class SpotReply(TagmeReply):
    spots: list[TagmeSpot]


class TagmeCouple(BaseModel):
    couple: str
    rel: float | None = None
    err: str | None = None


class RelReply(TagmeReply):
    result: list[TagmeCouple]


Fields = TypeVar("Fields", bound=TagmeRequest)


def tagme_router(linker: Linker) -> APIRouter:
    """`/tag`, `/spot` and `/rel`, by GET or form-encoded POST. Any `gcube-token` will do, or none."""
    router = APIRouter(tags=["TagMe"])
    _add_route(router, linker, "tag", _tag, TagRequest, TagReply)
    _add_route(router, linker, "spot", _spot, SpotRequest, SpotReply)
    _add_route(router, linker, "rel", _rel, RelRequest, RelReply)
    return router


def _add_route(
    router: APIRouter,
    linker: Linker,
    name: str,
    answer: Callable[[Linker, Fields], Json],
    fields: type[Fields],
    reply: type[TagmeReply],
) -> None:
    """TagMe takes any field in the query string or in the body, which FastAPI cannot declare by itself."""
    schema = fields.model_json_schema()
    query = [
        {"name": field, "in": "query", "required": field == "text", "schema": about}
        for field, about in schema["properties"].items()
    ]
    form = {"content": {"application/x-www-form-urlencoded": {"schema": schema}}}
    for method, documented in (("GET", {"parameters": query}), ("POST", {"requestBody": form})):
        router.add_api_route(
            f"/{name}",
            _endpoint(linker, answer, fields),
            methods=[method],
            name=name,
            description=answer.__doc__,
            response_model=reply,
            response_model_exclude_none=True,
            openapi_extra=documented,
        )


def _endpoint(
    linker: Linker, answer: Callable[[Linker, Fields], Json], fields: type[Fields]
) -> Callable[[Request], Coroutine[None, None, Json]]:
    async def endpoint(request: Request) -> Json:
        started = time.perf_counter()
        async with request.form(max_files=0) as form:
            given = [*request.query_params.multi_items(), *form.multi_items()]
        values: Json = {name: value for name, value in given if value or name == "text"}
        values |= {each: [value for name, value in given if name == each and value] for each in ("id", "tt")}
        try:
            asked = fields.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            missing = "give text, in the query string or in a form-encoded body"
            detail = missing if problem["type"] == "missing" else f"{problem['loc'][0]}: {problem['msg']}"
            raise HTTPException(400, detail) from error
        if asked.lang and not same_language(asked.lang[:20], linker.lang):
            raise HTTPException(400, f"this server links {linker.lang!r} text, not {asked.lang[:20]!r}")
        reply = await run_in_threadpool(answer, linker, asked)
        milliseconds = round(1000 * (time.perf_counter() - started))
        timestamp = datetime.now(UTC).isoformat(timespec="seconds")
        return reply | {"time": milliseconds, "lang": linker.lang, "timestamp": timestamp}

    return endpoint


def _tag(linker: Linker, asked: TagRequest) -> Json:
    """The annotations of `text`, with no threshold on rho: as with TagMe, the caller sets that."""
    linker, text = _reading(linker, asked)
    if asked.epsilon is not None:
        linker.epsilon = asked.epsilon
    annotations = [vars(each).copy() for each in linker.link(text, rho=0)]
    for annotation in annotations if asked.include_abstract or asked.include_categories else ():
        entity = linker.kb.find(annotation["title"])
        if entity is not None and asked.include_abstract:
            annotation["abstract"] = linker.kb.descriptions[entity]
        if entity is not None and asked.include_categories:
            annotation["dbpedia_categories"] = linker.kb.categories(entity)
    return {"annotations": annotations}


def _spot(linker: Linker, asked: SpotRequest) -> Json:
    """The phrases of `text` that may name something, with their link probabilities."""
    linker, text = _reading(linker, asked)
    return {"spots": [vars(each) | {"lp": each.link_probability} for each in linker.spot(text)]}


def _rel(linker: Linker, asked: RelRequest) -> Json:
    """The relatedness of each `id` (two page ids) or `tt` (two underscored titles), joined by a space."""
    couples = [("id", couple) for couple in asked.id] + [("tt", couple) for couple in asked.tt]
    if not couples:
        raise HTTPException(400, "give id or tt: two page ids, or two underscored titles, joined by a space")
    if len(couples) > MAX_COUPLES:
        raise HTTPException(413, f"ask for at most {MAX_COUPLES} couples at a time")
    return {"result": [{"couple": couple, **_relate(linker, name, couple)} for name, couple in couples]}


def _relate(linker: Linker, name: str, couple: str) -> Json:
    pages = couple.split()
    if len(pages) != 2 or (name == "id" and not all(page.isdecimal() and len(page) < 19 for page in pages)):
        kind = "page ids" if name == "id" else "underscored titles"
        raise HTTPException(400, f"{name} must be two {kind} joined by a space, not {couple[:100]!r}")
    try:
        return {"rel": linker.relatedness(*(int(page) if name == "id" else page for page in pages))}
    except TagsenseError as error:  # one unknown page does not fail the other couples
        return {"err": str(error)}


def _reading(linker: Linker, asked: SpotRequest) -> tuple[Linker, str]:
    """A linker that this request may change, and the text to give it."""
    if len(asked.text) > MAX_CHARACTERS:
        raise HTTPException(413, f"text is limited to {MAX_CHARACTERS:,} characters")
    linker, text = copy(linker), asked.text
    if asked.tweet:
        linker.read_tags = True
        # The text may not be a tweet's JSON.
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            tweet = json.loads(text)
            text = str(tweet.get("full_text") or tweet["text"]).encode(errors="replace").decode()
    elif asked.tweet is not None:
        text = re.sub(r"(?<!\S)[#＃@＠]", " ", text)
    return linker, text
