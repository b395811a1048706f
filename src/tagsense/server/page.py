"""The explorer page over all the hashtags, and the two requests that it makes."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse, JSONResponse

from tagsense.views.report.explorer import Explorer

Typed = Annotated[str, Query(max_length=500)]


def page_router(explorer: Explorer) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    page = explorer.served_page().encode()

    @router.get("/")
    def home() -> HTMLResponse:
        return HTMLResponse(page)

    @router.get("/page/search")
    def search(text: Typed) -> JSONResponse:
        return JSONResponse(explorer.search(text))

    @router.get("/page/card")
    def card(tag: Typed) -> JSONResponse:
        return JSONResponse(explorer.card(tag))

    return router
