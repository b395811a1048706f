"""The web application: the page, the JSON API and TagMe's, behind the guards."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from fastapi_offline import FastAPIOffline

import tagsense
from tagsense.analysis import Analysis
from tagsense.base.errors import TagsenseError
from tagsense.base.http import is_loopback
from tagsense.base.progress import warn
from tagsense.graph.graph import UnknownHashtagError
from tagsense.linking.linker import Linker
from tagsense.server.api import Answers, analysis_router, text_router
from tagsense.server.guards import Guards
from tagsense.server.tagme_api import tagme_router
from tagsense.tables.arguments import TableLike
from tagsense.views.map.atlas import Atlas
from tagsense.views.report.explorer import Explorer

_REASONS_GIVEN = 5


def create_app(
    analysis: Analysis | None = None,
    linker: Linker | None = None,
    *,
    posts: bool | None = None,
    topics: Sequence[str] | str | None = None,
    labels: TableLike | None = None,
    k: int | None = None,
    by: str | None = None,
    hosts: Collection[str] = (),
) -> FastAPI:
    """Make the web application, for any ASGI server.

    Args:
        analysis: The analysis to serve. Without one, the application only links, segments and checks.
        linker: By default, the analysis's own.
        posts: Whether to quote posts. By default, as the analysis remembers.
        topics: The default topics of the page and the API, as for `Analysis.classify`.
        labels: Examples of them.
        k: The number of clusters.
        by: A column whose groups the page contrasts.
        hosts: The names and addresses, besides localhost, that clients use.

    Returns:
        A FastAPI application.

    Example:
        >>> app = create_app(tagsense.Analysis.open("demo"), posts=False)
    """
    if analysis is None and linker is None:
        raise TagsenseError("there is nothing to serve: give an analysis, a linker, or both")
    linker = linker or _own_linker(analysis)
    lang = analysis.graph.lang if analysis else linker.lang if linker else None
    app = FastAPIOffline(
        title="tagsense",
        version=tagsense.__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the docs would call an outside validator
        exception_handlers=ERROR_HANDLERS,
    )
    app.add_middleware(Guards, hosts=hosts)
    if analysis:
        atlas, quotes = Atlas(analysis, topics, k, labels), analysis.quotes_posts(posts)
        app.include_router(_page_router(Explorer(atlas, quotes, by)))
        # Filtering by a column shows its values, so other machines get only the one that was asked for.
        own = analysis.graph.posts.user_columns + ["author"] * quotes if all(map(is_loopback, hosts)) else []
        columns = ["lang", "site", *own, *filter(None, [by])]
        examples = analysis.graph.hashtags["hashtag"].gather(atlas.by_use[:2]).to_list()
        app.include_router(analysis_router(Answers(atlas, quotes, columns), examples))
    else:
        app.get("/", include_in_schema=False)(lambda: RedirectResponse("docs"))
    app.include_router(text_router(lang, linker))
    if linker:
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


def _own_linker(analysis: Analysis | None) -> Linker | None:
    """An analysis that has been parted from its knowledge base can still be explored."""
    if analysis and not (analysis.graph.manifest.has_wikipedia or analysis.graph.privacy.public.all()):
        warn("Linking is off, as it would know the phrases of posts that are not public.")
        return None
    try:
        return analysis.linker() if analysis else None
    except TagsenseError as error:
        warn(f"Linking is off, as {error}")
        return None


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


ERROR_HANDLERS: dict[Any, Any] = {TagsenseError: _refuse, RequestValidationError: _explain_invalid}


def _page_router(explorer: Explorer) -> APIRouter:
    """The page's addresses are relative, so it may be mounted under any path that ends in a slash."""
    router = APIRouter(include_in_schema=False)
    page = explorer.served_page().encode()

    @router.get("/")
    def home() -> HTMLResponse:
        return HTMLResponse(page)

    @router.get("/page/hashtags")
    def hashtags() -> JSONResponse:
        return JSONResponse(explorer.searched_tags())

    @router.get("/page/card")
    def card(tag: Annotated[str, Query(max_length=500)]) -> JSONResponse:
        return JSONResponse(explorer.card(tag))

    return router
