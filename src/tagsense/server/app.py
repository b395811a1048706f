"""The web application: the page, the JSON API and TagMe's, behind the guards."""

from collections.abc import Collection, Sequence
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi_offline import FastAPIOffline

from tagsense.analysis import Analysis
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.graph.graph import Graph, UnknownHashtagError
from tagsense.linking.linker import Linker
from tagsense.server.api import link_router, meaning_router, segment_router
from tagsense.server.guards import Guards
from tagsense.server.page import page_router
from tagsense.server.tagme import tagme_router
from tagsense.views.map.atlas import Atlas
from tagsense.views.report.explorer import Explorer

_REASONS_GIVEN = 5


def create_app(
    analysis: Analysis | None = None,
    linker: Linker | None = None,
    *,
    posts: bool | None = None,
    topics: Sequence[str] | str | None = None,
    k: int | None = None,
    hosts: Collection[str] = (),
) -> FastAPI:
    """`linker` defaults to the analysis's own. `hosts` are the names, besides localhost, that clients use."""
    if analysis:
        linker = linker or _own_linker(analysis.graph)
        lang = analysis.graph.lang
    elif linker:
        lang = linker.lang
    else:
        raise TagsenseError("there is nothing to serve: give an analysis, a knowledge base (--kb), or both")
    app = FastAPIOffline(
        title="tagsense",
        version=version("tagsense"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the docs would call an outside validator
        exception_handlers={TagsenseError: _refuse, RequestValidationError: _explain_invalid},
    )
    app.add_middleware(Guards, hosts=hosts)
    if analysis:
        atlas, quotes = Atlas(analysis, topics, k), analysis.quotes_posts(posts)
        app.include_router(page_router(Explorer(atlas, quotes)))
        app.include_router(meaning_router(atlas, quotes))
    else:
        app.get("/", include_in_schema=False)(lambda: RedirectResponse("docs"))
    app.include_router(segment_router(lang))
    if linker:
        app.include_router(link_router(linker))
        app.include_router(tagme_router(linker))

    @app.get("/health", tags=["Service"])
    async def health() -> dict[str, Any]:
        """Answers once the server is ready, and says what it serves."""
        return {
            "status": "ok",
            "version": app.version,
            "knowledge": linker.kb.kind if linker else None,
            "lang": lang,
            "hashtags": len(analysis.graph.hashtags) if analysis else None,
        }

    _warm_up(analysis, linker)
    return app


def _own_linker(graph: Graph) -> Linker | None:
    """An analysis that has been parted from its knowledge base can still be explored."""
    try:
        kb, settings = graph.kb, graph.settings
    except TagsenseError as error:
        warn(f"Linking is off, as {error}")
        return None
    return Linker(kb, method=settings.linker, read_tags=settings.read_tags, rho=settings.rho, lang=graph.lang)


def _warm_up(analysis: Analysis | None, linker: Linker | None) -> None:
    """Load code and indexes now, so that the first request is as quick as the rest."""
    text = "Obama in #NewYork"
    if linker:
        linker.link(text)
        linker.spot(text)
    if analysis:
        analysis.suggest(text)
        analysis.explain(analysis.hashtags["hashtag"][0])


def _refuse(_: Request, error: TagsenseError) -> JSONResponse:
    return JSONResponse(
        {"detail": _encodable(str(error))}, 404 if isinstance(error, UnknownHashtagError) else 400
    )


def _explain_invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    """One sentence, as for every other refusal. FastAPI's own reply would echo the whole input."""
    if isinstance(error.body, bytes):
        return JSONResponse({"detail": "send the body as JSON, with Content-Type: application/json"}, 422)
    reasons = (
        f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:_REASONS_GIVEN]
    )
    return JSONResponse({"detail": _encodable("; ".join(reasons))}, 422)


def _encodable(reason: str) -> str:
    return reason.encode(errors="replace").decode()
