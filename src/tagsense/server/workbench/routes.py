"""The workbench's web application: its page, uploads, background actions and downloads."""

import inspect
import re
import threading
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from pydantic import ValidationError, create_model
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from tagsense.base.errors import as_options
from tagsense.base.folders import MANIFEST
from tagsense.base.http import is_loopback
from tagsense.server.app import ERROR_HANDLERS, create_app
from tagsense.server.guards import MAX_UPLOAD_BYTES, Guards
from tagsense.server.workbench.analyses import AnalysisActions
from tagsense.server.workbench.desk import DeskActions
from tagsense.server.workbench.jobs import Job, Jobs
from tagsense.server.workbench.workspace import Workspace

_REPORT, _OWN = (files(f"tagsense.{part}") / "assets" for part in ("views.report", "server.workbench"))
_ASSETS = {
    "": ("text/html", [_OWN / "workbench.html"]),
    "workbench.css": ("text/css", [_REPORT / "frame.css", _OWN / "workbench.css"]),
    "workbench.js": (
        "text/javascript",
        [_REPORT / "dom.js", *(_OWN / f"{name}.js" for name in ("controls", "posts", "desk", "workbench"))],
    ),
}
_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_MENUS = {f"{role}_column": f"the {role.title()} menu" for role in ("text", "id", "date", "author")} | {
    "encoding": "the Encoding menu",
    "labels": "some hashtags their topic under Topics",
}
_READ_ONLY = "uploads and changes are off, since this server is open to other machines"


class Explorers:
    """The explorer page and the API of each analysis, under `/analyses/NAME/`. The last is kept ready."""

    def __init__(self, workspace: Workspace, hosts: Collection[str]) -> None:
        self._workspace, self._hosts = workspace, hosts
        self._actions = AnalysisActions(workspace)
        self._lock = threading.Lock()
        self._last: tuple[object, FastAPI] | None = None
        self._by: dict[str, str | None] = {}

    def explore(self, name: str, by: str | None = None) -> dict[str, Any]:
        """Prepare the page, with a view that contrasts the groups of the column `by`."""
        self._app(name, by)
        self._by[name] = by
        return {"name": name}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name = scope["path_params"]["name"]
        app = await run_in_threadpool(self._app, name, self._by.get(name))
        await app(scope, receive, send)

    def _app(self, name: str, by: str | None) -> FastAPI:
        with self._lock:
            analysis, chosen = self._actions.open(name), self._actions.chosen_topics(name)
            state = name, (analysis.path / MANIFEST).stat().st_mtime_ns, chosen, by
            if self._last is None or self._last[0] != state:
                self._last = state, create_app(analysis, by=by, hosts=self._hosts, **chosen)
            return self._last[1]


def create_workbench(folder: Path, *, model: str | None = None, hosts: Collection[str] = ()) -> FastAPI:
    """With any of `hosts` beyond this machine, it only shows the analyses that the folder holds."""
    workspace, jobs = Workspace(folder.expanduser().resolve()), Jobs()
    explorers, is_local = Explorers(workspace, hosts), all(map(is_loopback, hosts))
    posts, desk = AnalysisActions(workspace), DeskActions(workspace, model)
    changes = (
        *(posts.preview, posts.analyze, posts.add, posts.about, posts.topics, posts.download),
        *(desk.glossary, desk.learn, desk.correct, desk.export, desk.check, desk.translate),
    )
    actions: dict[str, Any] = {action.__name__: action for action in (explorers.explore, *changes)}

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        jobs.cancel_all()  # or Ctrl-C would wait for them

    app = FastAPI(openapi_url=None, exception_handlers=ERROR_HANDLERS, lifespan=lifespan)
    app.add_middleware(Guards, hosts=hosts, workbench=True)
    app.mount("/analyses/{name}", explorers)
    for name, (media_type, parts) in _ASSETS.items():
        content = b"\n".join(part.read_bytes() for part in parts)
        app.add_route(f"/{name}", partial(_asset, content, media_type))

    def only_locally() -> None:
        if not is_local:
            raise HTTPException(403, _READ_ONLY)

    def shown(job: Job) -> Response:
        def sentence(text: str) -> str:
            text = re.sub(r"`(\w+)=`", lambda found: _MENUS.get(found[1], found[0]), text)
            return re.sub(rf"{re.escape(str(workspace.folder))}[/\\]\w+[/\\]", "", as_options(text))

        job = replace(job)  # it may end meanwhile
        jobs[job.id].reported = job.state != "running"
        worded = {"error": job.error and sentence(job.error), "messages": list(map(sentence, job.messages))}
        if job.result and job.result.get("problem"):
            worded["result"] = job.result | {"problem": sentence(job.result["problem"])}
        return Response(to_json(vars(job) | worded, inf_nan_mode="null"), media_type="application/json")

    @app.get("/workbench")
    def state() -> dict[str, Any]:
        return {
            "folder": str(workspace.folder) if is_local else None,
            "read_only": None if is_local else _READ_ONLY,
            "analyses": workspace.analyses(),
            "max_upload": MAX_UPLOAD_BYTES,
            "model": model,
            "jobs": [{"id": job.id, "action": job.action} for job in jobs.unreported() if is_local],
        }

    @app.put("/workbench/uploads")
    async def upload(name: str, request: Request) -> dict[str, str]:
        only_locally()
        (workspace.folder / "uploads").mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=workspace.folder / "uploads") as drafts:
            with Path(drafts, "received").open("wb") as file:
                try:
                    async for chunk in request.stream():
                        file.write(chunk)
                except ClientDisconnect as error:
                    raise HTTPException(400, "the upload was cancelled") from error
            return {"name": await run_in_threadpool(workspace.keep_upload, Path(drafts, "received"), name)}

    @app.post("/workbench/actions/{name}")
    def start(name: str, given: dict[str, Any]) -> Response:
        if name not in actions:
            raise HTTPException(404, f"there is no action {name[:40]!r}")
        if name != "explore" or given.get("by"):  # groups show a column's values
            only_locally()
        return shown(jobs.start(name, partial(actions[name], **_checked(actions[name], given))))

    @app.get("/workbench/jobs/{job_id}")
    def progress(job_id: str) -> Response:
        return shown(jobs[job_id])

    @app.delete("/workbench/jobs/{job_id}")
    def cancel(job_id: str) -> Response:
        jobs[job_id].cancelling = True
        return shown(jobs[job_id])

    @app.get("/workbench/downloads/{name}")
    def download(name: str) -> FileResponse:
        only_locally()
        path = workspace.path("downloads", name)
        if not path.is_file():
            raise HTTPException(404, f"there is no download {name!r}")
        return FileResponse(path, filename=name, media_type="application/octet-stream")

    return app


def _asset(content: bytes, media_type: str, _: Request) -> Response:
    return Response(content, headers={"content-security-policy": _POLICY}, media_type=media_type)


def _checked(action: Callable[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    """The page's JSON as the action's annotated parameters."""
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in inspect.signature(action).parameters.values()
    }
    try:
        return dict(create_model(action.__name__, **fields).model_validate(given))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
