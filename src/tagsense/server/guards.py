"""What every request must pass before it reaches an endpoint."""

from collections.abc import Collection
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Guesses, far above use: ten million posts are about 2 GB of CSV.
MAX_BODY_BYTES = 16 << 20  # a guess, which holds a table of the most rows allowed
MAX_UPLOAD_BYTES = 4 << 30
_REPLY_HEADERS = {"x-content-type-options": "nosniff", "x-frame-options": "SAMEORIGIN"}


class Guards:
    """Refuses a request for an unknown host, and a body that is too large.

    A web page can reach a local server by pointing its own name at it (DNS rebinding). The Host header
    then holds that name, so names must be listed. An IP address cannot be used that way.

    `workbench` also refuses whatever another site's page sends, and lets a PUT carry a whole file.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str] = (), workbench: bool = False) -> None:
        self._app = app
        self._hosts = {"localhost", *(_host_name(host) for host in hosts)}
        self._workbench = workbench

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = MAX_UPLOAD_BYTES if self._workbench and scope["method"] == "PUT" else MAX_BODY_BYTES
        if refusal := self._refusal(scope, limit):
            return await JSONResponse({"detail": refusal.detail}, refusal.status_code)(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:  # a chunked body does not declare its length
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise _too_large(limit)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_REPLY_HEADERS)
            await send(message)

        return await self._app(scope, receive_within_limit, send_with_headers)

    def _refusal(self, scope: Scope, limit: int) -> HTTPException | None:
        headers = Headers(scope=scope)
        host = _host_name(headers.get("host", ""))
        if host not in self._hosts and not _is_address(host):
            return HTTPException(
                400, f"the Host {host[:100]!r} is not allowed: start the server with --allow-host NAME"
            )
        if self._workbench and _is_from_another_origin(scope, headers):
            return HTTPException(403, "the workbench takes no request from another site's page")
        return _too_large(limit) if int(headers.get("content-length", 0)) > limit else None


def _is_from_another_origin(scope: Scope, headers: Headers) -> bool:
    """Following a link to the first page is not such a request: it only shows that page to the user."""
    if scope["method"] == "GET" and scope["path"] == "/" and headers.get("sec-fetch-dest") == "document":
        return False
    origin = headers.get("origin")
    if origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower():
        return True
    return headers.get("sec-fetch-site", "none") not in ("none", "same-origin")


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"a request's body is limited to {limit:,} bytes")


def _host_name(host: str) -> str:
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name.lower()


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
