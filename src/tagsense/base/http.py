"""Requests to other people's servers: a named client, secrets from the environment, and retries."""

import os
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from ipaddress import ip_address
from time import sleep
from typing import TypeVar

import httpx

from tagsense import __version__
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform

T = TypeVar("T")

# Guesses: about half a minute of retries in all.
ATTEMPTS = 6
CONNECTION_ATTEMPTS = 3  # most likely a wrong address, or no network
FIRST_WAIT_SECONDS = 1.0
TIMEOUT_SECONDS = 60
LONGEST_WAIT_SECONDS = 900  # Mastodon's longest rate window
RETRIED = frozenset({408, 409, 429, 500, 502, 503, 504, 529})  # from OpenAI's and DeepL's docs


class RefusedError(TagsenseError):
    """The server answered with an error status, which is in `response`."""

    def __init__(self, message: str, response: httpx.Response) -> None:
        super().__init__(message)
        self.response = response


def client(
    contact: str | None = None, *, follow_redirects: bool = False, direct: bool = False
) -> httpx.Client:
    """A client that names this tool. Follow redirects only where no request body holds a secret.

    `direct` ignores the environment's proxies.
    """
    agent = f"tagsense/{__version__}" + (f" ({contact})" if contact else "")
    headers = {b"User-Agent": " ".join(agent.split()).encode()}
    return httpx.Client(
        headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=follow_redirects, trust_env=not direct
    )


def secret(variable: str) -> str | None:
    """The value of an environment variable. One that no header can hold is refused without showing it."""
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise TagsenseError(f"{variable} holds a line break or a character outside ASCII: set it again")
    return value or None


def is_loopback(host: str) -> bool:
    """Whether a name or an IP address is this machine's own."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def require_encryption(address: str) -> None:
    """Call before a secret is sent to `address`. Plain HTTP will do only on this machine."""
    url = httpx.URL(address)
    if url.scheme != "https" and not is_loopback(url.host):
        raise TagsenseError(f"a secret is not sent to {url.host} unencrypted: use an https:// address")


def retrying(
    attempt: Callable[[], T],
    failure: str,
    *,
    hints: Mapping[int, str] | None = None,
    progress: Callable[[], int] = int,
) -> T:
    """Call `attempt` until it raises no httpx error, waiting as the server asks or by exponential backoff.

    Args:
        attempt: Makes the request, and calls `raise_for_status`.
        failure: Begins each message, as in "cannot download URL".
        hints: Advice to add to the message, by status.
        progress: How far the work has got. An attempt that gets further resets the count of failures.
    """
    failures, furthest = 0, progress()
    while True:
        try:
            return attempt()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            failures = 1 if progress() > furthest else failures + 1
            furthest = max(furthest, progress())
            message = f"{failure}: {_cause(error, hints or {})}"
            wait = _wait(error, failures) if failures < ATTEMPTS else None
            if wait is None:
                if isinstance(error, httpx.HTTPStatusError):
                    raise RefusedError(message, error.response) from None
                raise TagsenseError(message) from None
            inform(f"{message}; trying again in {wait:.0f} s")
            sleep(wait)


def wait_for_quota(response: httpx.Response) -> None:
    """If `response` used up the rate limit, sleep until the limit is reset."""
    if _rate_header(response, "Remaining") == "0" and (wait := _asked_wait(response)):
        inform(f"The server's rate limit is reached; waiting {wait:.0f} s")
        sleep(wait)


def _wait(error: Exception, failures: int) -> float | None:
    """Seconds until the next attempt, or None if there is no point in one."""
    backoff = FIRST_WAIT_SECONDS * 2.0 ** (failures - 1)
    if isinstance(error, httpx.HTTPStatusError):
        return (_asked_wait(error.response) or backoff) if error.response.status_code in RETRIED else None
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        return backoff if failures < CONNECTION_ATTEMPTS else None
    if isinstance(error, httpx.UnsupportedProtocol):
        return None
    return backoff if isinstance(error, httpx.TransportError | httpx.DecodingError) else None


def _asked_wait(response: httpx.Response) -> float:
    """The seconds that the headers ask for, or 0."""
    headers = response.headers
    limited = response.status_code == 429 or _rate_header(response, "Remaining") == "0"
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        else:
            asked = headers.get("Retry-After") or (_rate_header(response, "Reset") if limited else "0")
            # By the server's own clock, since this machine's may be wrong.
            now = _timestamp(headers["Date"]) if "Date" in headers else datetime.now(UTC).timestamp()
            seconds = _timestamp(asked)
            seconds -= now if seconds > now / 2 else 0  # a small number is a duration, not a date
    except ValueError:
        return 0
    return min(seconds, LONGEST_WAIT_SECONDS) if seconds > 0 else 0


def _timestamp(text: str) -> float:
    """Seconds, from a number (Bluesky), an ISO date (Mastodon) or an HTTP date."""
    if text[:1].isalpha():
        return parsedate_to_datetime(text).timestamp()
    return datetime.fromisoformat(text).timestamp() if ":" in text else float(text)


def _rate_header(response: httpx.Response, name: str) -> str:
    return response.headers.get(f"RateLimit-{name}") or response.headers.get(f"X-RateLimit-{name}", "")


def _cause(error: Exception, hints: Mapping[int, str]) -> str:
    """Never the reply's body, which may repeat a secret."""
    if not isinstance(error, httpx.HTTPStatusError):
        return str(error) or type(error).__name__
    status = error.response.status_code
    answer = f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    return f"{answer} ({hints[status]})" if status in hints else answer
