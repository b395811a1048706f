"""The explorer page over all the hashtags, and the two requests that it makes."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse, JSONResponse

from tagsense.views.report.explorer import Explorer


def page_router(explorer: Explorer) -> APIRouter:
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
