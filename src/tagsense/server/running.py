"""Listen on an address, and answer there until interrupted."""

import socket
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from tagsense.base.errors import TagsenseError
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
            f"cannot listen on {host}:{port}: {cause}. Choose another --port or --host"
        ) from error
    # Connections inherit this. Without it, each reply's body waits 40 ms for its header's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: FastAPI, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    if not ip_address(host).is_loopback:
        warn("There is no password: whoever can reach this address can read all that is served.")
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    inform(f"Serving on {address} (API docs at {address}/docs). Ctrl-C stops it.")
    uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off")).run([listener])
