"""What every request must pass before it reaches an endpoint."""

from collections.abc import Collection
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1 << 20
_REPLY_HEADERS = {"x-content-type-options": "nosniff", "x-frame-options": "SAMEORIGIN"}


class Guards:
    """Refuses a request for an unknown host, and a body that is too large.

    A web page can reach a local server by pointing its own name at it (DNS rebinding). The Host header
    then holds that name, so names must be listed. An address in figures cannot be used that way.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str] = ()) -> None:
        self._app = app
        self._hosts = {"localhost", *(_host_name(host) for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        host = _host_name(headers.get("host", ""))
        if host not in self._hosts and not _is_address(host):
            reason = f"the Host {host[:100]!r} is not allowed: start the server with --allow-host NAME"
            return await JSONResponse({"detail": reason}, 400)(scope, receive, send)
        declared = int(headers.get("content-length", 0))
        body = await _read_body(receive) if declared <= MAX_BODY_BYTES else None
        if body is None:
            reason = f"a request's body is limited to {MAX_BODY_BYTES:,} bytes"
            return await JSONResponse({"detail": reason}, 413)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_REPLY_HEADERS)
            await send(message)

        return await self._app(scope, replay, send_with_headers)


async def _read_body(receive: Receive) -> bytes | None:
    """None as soon as it passes the limit: a chunked body does not declare its length."""
    body = bytearray()
    while len(body) <= MAX_BODY_BYTES:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body") and len(body) <= MAX_BODY_BYTES:
            return bytes(body)
    return None


def _host_name(host: str) -> str:
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name.lower()


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
