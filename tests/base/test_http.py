import httpx
import pytest

from tagsense.base import http
from tagsense.base.errors import TagsenseError

NOON = {"Date": "Mon, 01 Jan 2024 12:00:00 GMT"}  # 1704110400


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(http, "sleep", waited.append)
    return waited


def ask(*replies, **options):
    queue = iter(replies)
    client = httpx.Client(transport=httpx.MockTransport(lambda _: next(queue)))
    return http.retrying(lambda: client.get("http://127.0.0.1/").raise_for_status().text, "no", **options)


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (503, {"Retry-After": "7"}, 7),
        (503, {"Retry-After": "Mon, 01 Jan 2024 12:00:20 GMT"}, 20),
        (429, {"retry-after-ms": "1500"}, 1.5),
        (429, {"X-RateLimit-Reset": "2024-01-01T12:05:00.000000Z"}, 300),
        (429, {"RateLimit-Reset": "1704110442"}, 42),
        (429, {"RateLimit-Reset": "1704110000"}, 1),
        (429, {"Retry-After": "99999"}, 900),
        (429, {"Retry-After": "soon"}, 1),
        (500, {"RateLimit-Reset": "1704110442", "RateLimit-Remaining": "9"}, 1),
    ],
)
def test_waits_as_the_headers_say(waits, status, headers, seconds):
    assert ask(httpx.Response(status, headers=NOON | headers), httpx.Response(200, text="ok")) == "ok"
    assert waits == [seconds]


def test_backs_off_and_gives_up(waits):
    with pytest.raises(http.RefusedError, match="no: the server answered 502 Bad Gateway"):
        ask(*[httpx.Response(502)] * 6)
    assert waits == [1, 2, 4, 8, 16]


def test_a_refusal_is_final_and_carries_its_hint_but_not_its_body(waits):
    with pytest.raises(http.RefusedError) as refusal:
        ask(httpx.Response(403, text="bad key hunter2"), hints={403: "check the key"})
    assert (str(refusal.value), waits) == ("no: the server answered 403 Forbidden (check the key)", [])


def test_a_secret_that_fits_no_header_is_refused_unseen(monkeypatch):
    monkeypatch.setenv("KEY", " abc\n")
    assert http.secret("KEY") == "abc"
    monkeypatch.setenv("KEY", "hunter\n2")
    with pytest.raises(TagsenseError, match="KEY holds a line break") as refusal:
        http.secret("KEY")
    assert "hunter" not in str(refusal.value)


def test_secrets_need_https_off_this_machine():
    for address in ("https://example.invalid", "http://localhost:1", "http://127.0.0.1:1", "http://[::1]"):
        http.require_encryption(address)
    with pytest.raises(TagsenseError, match="unencrypted"):
        http.require_encryption("http://example.invalid")
