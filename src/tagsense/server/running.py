"""Listen on an address, and answer there until interrupted."""

import socket
import threading
import webbrowser

import uvicorn
from fastapi import FastAPI

from tagsense.base.errors import TagsenseError
from tagsense.base.http import is_loopback
from tagsense.base.progress import inform, warn


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise TagsenseError(
            f"cannot listen on {host}:{port}: {cause}. Choose another `port=` or `host=`"
        ) from error
    # Connections inherit this. Without it, each reply's body waits 40 ms for its header's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: FastAPI, listener: socket.socket, *, open_browser: bool = False) -> None:
    host, port = listener.getsockname()[:2]
    if not is_loopback(host):
        warn("There is no password: whoever can reach this address can read all that is served.")
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    docs = f" (API docs at {address}/docs)" if app.openapi_url else ""
    inform(f"Serving on {address}{docs}. Ctrl-C stops it.")
    if open_browser:  # in a thread, since a text-mode browser does not return
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
