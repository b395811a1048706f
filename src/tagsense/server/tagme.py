"""TagMe's HTTP API, so that a program written for the hosted service only changes its URL."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from starlette.datastructures import MultiDict

from tagsense.base.errors import TagsenseError
from tagsense.linking.linker import Linker

MAX_CHARACTERS = 100_000
MAX_COUPLES = 500

Reply = dict[str, Any]


def tagme_router(linker: Linker) -> APIRouter:
    """`/tag`, `/spot` and `/rel`, by GET or form-encoded POST. Any `gcube-token` will do, or none."""
    router = APIRouter(tags=["TagMe"])
    for path, answer in (("/tag", _tag), ("/spot", _spot), ("/rel", _rel)):
        for method in ("GET", "POST"):
            endpoint = _endpoint(linker, answer)
            router.add_api_route(path, endpoint, methods=[method], name=path[1:], description=answer.__doc__)
    return router


def _endpoint(linker: Linker, answer: Callable[[Linker, MultiDict], Reply]) -> Callable[..., Any]:
    async def endpoint(request: Request) -> JSONResponse:
        started = time.perf_counter()
        async with request.form(max_files=0) as form:
            fields = MultiDict([*request.query_params.multi_items(), *form.multi_items()])
        lang = fields.get("lang") or linker.lang
        if lang.lower() != linker.lang.lower():
            raise HTTPException(400, f"this server links {linker.lang!r} text, not {lang[:20]!r}")
        reply = await run_in_threadpool(answer, linker, fields)
        milliseconds = round(1000 * (time.perf_counter() - started))
        timestamp = datetime.now(UTC).isoformat(timespec="seconds")
        return JSONResponse(reply | {"time": milliseconds, "lang": linker.lang, "timestamp": timestamp})

    return endpoint


def _tag(linker: Linker, fields: MultiDict) -> Reply:
    """The annotations of `text`, with no threshold on rho: as with TagMe, the caller sets that."""
    names = ("start", "end", "id", "title", "rho", "spot", "link_probability")
    found = linker.link(_text(fields), rho=0)
    return {"annotations": [{name: getattr(each, name) for name in names} for each in found]}


def _spot(linker: Linker, fields: MultiDict) -> Reply:
    """The phrases of `text` that may name something, with their link probabilities."""
    spots = linker.spot(_text(fields))
    return {
        "spots": [{"start": s.start, "end": s.end, "lp": s.link_probability, "spot": s.spot} for s in spots]
    }


def _rel(linker: Linker, fields: MultiDict) -> Reply:
    """The relatedness of each `id` (two page ids) or `tt` (two underscored titles), joined by a space."""
    couples = [(name, couple) for name, couple in fields.multi_items() if name in ("id", "tt")]
    if not couples:
        raise HTTPException(400, "give id or tt: two page ids, or two underscored titles, joined by a space")
    if len(couples) > MAX_COUPLES:
        raise HTTPException(413, f"ask for at most {MAX_COUPLES} couples at a time")
    return {"result": [{"couple": couple, **_relate(linker, name, couple)} for name, couple in couples]}


def _relate(linker: Linker, name: str, couple: str) -> Reply:
    pages = couple.split()
    if len(pages) != 2 or (name == "id" and not all(page.isdecimal() and len(page) < 19 for page in pages)):
        kind = "page ids" if name == "id" else "underscored titles"
        raise HTTPException(400, f"{name} must be two {kind} joined by a space, not {couple[:100]!r}")
    try:
        return {"rel": linker.relatedness(*(int(page) if name == "id" else page for page in pages))}
    except TagsenseError as error:  # one unknown page does not fail the other couples
        return {"err": str(error)}


def _text(fields: MultiDict) -> str:
    text: str | None = fields.get("text")
    if text is None:
        raise HTTPException(400, "give text, in the query string or in a form-encoded body")
    if len(text) > MAX_CHARACTERS:
        raise HTTPException(413, f"text is limited to {MAX_CHARACTERS:,} characters")
    return text
