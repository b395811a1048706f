"""Against mock servers on this machine, which follow the two sites' documentation."""

import json
import socket
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

import tagsense
from tagsense.base import http
from tagsense.base.errors import TagsenseError
from tagsense.collecting.collector import collect
from tagsense.collecting.journal import Journal

START = datetime(2024, 1, 1, tzinfo=UTC)
BOTH = pytest.mark.parametrize("site", ["mastodon", "bluesky"])


def time_of(number):
    """Two posts an hour, at the same instant."""
    return START + timedelta(hours=number // 2)


def tags_of(number):
    return ["tea", "café"] if number % 6 == 0 else ["tea"] if number % 2 else ["café"]


class Server(HTTPServer):
    """Posts 0 to `count`, in pages of 4. `script` replaces the replies to some requests, by their number."""

    count, last_cursor, password, token = 30, 12, None, None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = self.home = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.script, self.instance = [], {}, {}

    def tagged(self, tag):
        return [number for number in reversed(range(self.count)) if tag in tags_of(number)]

    def reply(self, path, query, body, authorization):
        if path.endswith("createSession"):
            if body["password"] != self.password:
                return 401, {}, {"error": "AuthenticationRequired", "message": body["password"]}
            self.token = f"jwt-{len(self.requests)}"
            service = [{"id": "#atproto_pds", "serviceEndpoint": self.home}]
            return 200, {}, {"accessJwt": self.token, "didDoc": {"service": service}}
        if self.token and authorization != f"Bearer {self.token}":
            return 401, {}, {"error": "The access token is invalid"}
        if path == "/api/v2/instance":
            return 200, {}, self.instance
        return self.search(query) if path.endswith("searchPosts") else self.timeline(path, query)

    def timeline(self, path, query):
        numbers = self.tagged(unquote(path.rpartition("/")[2]))
        if not numbers:
            return 404, {}, {"error": "Record not found"}
        page = [number for number in numbers if number < int(query.get("max_id", "x999")[1:])][:4]
        statuses = [
            {
                "id": f"x{number}",
                "uri": f"https://example.invalid/{number}",
                "created_at": time_of(number).isoformat(),
                "content": f"<p>Cup {number} #{' #'.join(tags_of(number))}</p>",
                "visibility": "public",
                "account": {"acct": f"user{number % 3}"},
            }
            for number in page
        ]
        link = {"Link": f'<{self.address}{path}?max_id=x{page[-1]}>; rel="next"'} if page else {}
        return 200, link, statuses

    def search(self, query):
        since, until = (
            datetime.fromisoformat(query.get(name, default))
            for name, default in (("since", "2000-01-01T00:00Z"), ("until", "2100-01-01T00:00Z"))
        )
        numbers = [number for number in self.tagged(query["tag"]) if since <= time_of(number) < until]
        start = int(query.get("cursor", 0))
        posts = [
            {
                "uri": f"at://did:plc:a/app.bsky.feed.post/{number}",
                "author": {"handle": f"user{number % 3}.example"},
                # Every fifth was indexed a day late, and is sorted by the time it claims.
                "indexedAt": (time_of(number) + timedelta(days=number % 5 == 0)).isoformat(),
                "record": {
                    "text": f"Cup {number} #{' #'.join(tags_of(number))}",
                    "createdAt": time_of(number).isoformat(),
                },
            }
            for number in numbers[start : start + 4]
        ]
        more = start + 4 < min(len(numbers), self.last_cursor)
        return 200, {}, {"posts": posts} | ({"cursor": str(start + 4)} if more else {})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        server.requests.append(self.path)
        status, headers, reply = server.script.get(len(server.requests)) or server.reply(
            url.path, dict(parse_qsl(url.query)), body, self.headers["Authorization"]
        )
        self.send_response_only(status)
        for name, value in ({"Date": "Mon, 01 Jan 2024 12:00:00 GMT"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_POST = do_GET


@pytest.fixture
def servers():
    started = []

    def start():
        started.append(Server())
        threading.Thread(target=started[-1].serve_forever, args=(0.002,), daemon=True).start()
        return started[-1]

    yield start
    for each in started:
        each.shutdown()
        each.server_close()


@pytest.fixture
def server(servers):
    return servers()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """Records waits instead of sleeping, and keeps every test off real hosts and real accounts."""
    for name in ("MASTODON_TOKEN", "BLUESKY_HANDLE", "BLUESKY_APP_PASSWORD"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "*")
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"a test tried to reach {host}")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    waited = []
    monkeypatch.setattr(http, "sleep", waited.append)
    return waited


@pytest.fixture
def file(tmp_path):
    return tmp_path / "posts.jsonl"


def numbers(file):
    return sorted(int(json.loads(line)["uri"].rpartition("/")[2]) for line in file.read_bytes().splitlines())


@BOTH
def test_collects_each_post_once_in_a_file_that_is_read(site, server, file, cli):
    done = cli("collect", site, "--tag", "#Tea", "--tag", "café", "--server", server.address, "-o", file)
    assert (done.status, done.out) == (0, "")
    assert "holds 30 posts, 30 of them new" in done.err
    assert numbers(file) == list(range(30))
    posts = tagsense.read_posts(file.parent).sort("created_at", "text")
    assert (len(posts), posts["text"][0], posts["created_at"][-1]) == (30, "Cup 0 #tea #café", time_of(29))


@BOTH
def test_since_and_until_are_both_included(site, server, file):
    collect(
        site, "tea", file, server=server.address, since="2024-01-01T03:00", until="2024-01-01T08:00+02:00"
    )
    assert numbers(file) == [6, 7, 9, 11, 12, 13]


@BOTH
def test_a_limit_can_be_raised_and_a_later_run_adds_only_what_is_new(site, server, file):
    assert collect(site, "tea", file, server=server.address, limit=3) == 3
    assert numbers(file) == [25, 27, 29]
    assert collect(site, "tea", file, server=server.address) == 20
    server.count, server.requests = 40, []
    collect(site, "tea", file, server=server.address)
    assert numbers(file) == sorted(server.tagged("tea"))
    assert len(server.requests) == 2


@BOTH
@pytest.mark.parametrize(("writes", "written"), [(1, 0), (2, 0.5), (3, 1), (6, 0.99)])
def test_resumes_after_a_kill_in_mid_write(site, server, file, monkeypatch, writes, written):
    append, calls = Journal._append, []

    def dying(journal, data):
        calls.append(data)
        append(journal, data[: int(len(data) * written)] if len(calls) == writes else data)
        if len(calls) == writes:
            raise KeyboardInterrupt

    monkeypatch.setattr(Journal, "_append", dying)
    with pytest.raises(KeyboardInterrupt):
        collect(site, ["tea", "café"], file, server=server.address)
    collect(site, ["tea", "café"], file, server=server.address)
    assert numbers(file) == list(range(30))


def test_mastodon_waits_for_its_rate_limit_and_passes_empty_pages(server, file, waits):
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "2024-01-01T12:01:00.000Z"}
    onward = {"Link": f'<{server.address}/?max_id=x23>; rel="next"'}
    server.script = {2: (429, spent, {}), 3: (503, {}, {}), 4: (200, spent | onward, [])}
    collect("mastodon", "tea", file, server=server.address)
    assert waits == [60, 2, 60]
    assert numbers(file) == sorted(set(server.tagged("tea")) - {23})


def test_bluesky_logs_in_asks_its_own_server_and_renews_its_token(servers, file, monkeypatch, waits):
    entry, home = servers(), servers()
    entry.password, entry.home, home.token = "hunter2", home.address, "jwt-1"
    home.script = {
        2: (429, {"RateLimit-Reset": "1704110430"}, {}),
        3: (200, {}, {"posts": [], "cursor": "04"}),
    }
    monkeypatch.setenv("BLUESKY_HANDLE", "@me.example")
    monkeypatch.setenv("BLUESKY_APP_PASSWORD", "hunter2")
    collect("bluesky", "tea", file, server=entry.address, limit=10)
    assert (waits, len(entry.requests)) == ([30], 1)
    home.token, home.script = "jwt-3", {len(home.requests) + 1: (400, {}, {"error": "ExpiredToken"})}
    assert collect("bluesky", "tea", file, server=entry.address) == 20
    stored = b"".join(each.read_bytes() for each in file.parent.iterdir())
    assert b"hunter2" not in stored
    assert b"jwt" not in stored


def test_a_refusal_names_the_remedy_and_no_secret(server, file, monkeypatch, cli):
    def error(site):
        done = cli("collect", site, "--tag", "tea", "--server", server.address, "-o", file)
        assert (done.status, done.err.count("\n"), file.exists()) == (1, 1, False)
        return done.err

    server.token = "right"
    assert "set MASTODON_TOKEN" in error("mastodon")
    assert "set BLUESKY_HANDLE" in error("bluesky")
    monkeypatch.setenv("BLUESKY_HANDLE", "me.example")
    assert "set both" in error("bluesky")
    monkeypatch.setenv("BLUESKY_APP_PASSWORD", "hunter2")
    assert "hunter2" not in error("bluesky")
    monkeypatch.setenv("MASTODON_TOKEN", "right")
    assert collect("mastodon", "tea", file, server=server.address) == 20


def test_a_token_is_not_sent_to_the_default_server(server, file, monkeypatch):
    monkeypatch.setattr("tagsense.collecting.apis.Mastodon.DEFAULT_SERVER", server.address)
    monkeypatch.setenv("MASTODON_TOKEN", "of-another-server")
    with pytest.raises(TagsenseError, match="name the server"):
        collect("mastodon", "tea", file)
    assert server.requests == []


def test_an_unknown_hashtag_differs_from_a_closed_feed_and_from_another_api(server, file, caplog):
    assert collect("mastodon", "nothing", file, server=server.address) == 0
    assert "No post was found with #nothing" in caplog.text
    closed = {"hashtag_feeds": {"local": "disabled", "remote": "disabled"}}
    server.instance = {"configuration": {"timelines_access": closed}}
    for reply, message in (([], "turned its hashtag feeds off"), ("<html>", "not that of Mastodon's API")):
        server.script = {len(server.requests) + 1: (200, {}, reply)}
        with pytest.raises(TagsenseError, match=message):
            collect("mastodon", "tea", file.with_stem("other"), server=server.address)


@pytest.mark.parametrize(
    "change", [lambda own: own + b"mine\n", lambda own: own.replace(b"Cup", b"Mug"), lambda _: b"mine\n"]
)
def test_a_file_that_someone_changed_is_left_alone(server, file, change):
    collect("mastodon", "tea", file, server=server.address, limit=10)
    for path in (file, file.with_stem("theirs")):
        path.write_bytes(content := change(file.read_bytes()))
        with pytest.raises(TagsenseError, match="not written by collect, or has changed"):
            collect("mastodon", "tea", path, server=server.address)
        assert path.read_bytes() == content


def test_a_file_serves_one_query_and_one_run_at_a_time(server, file):
    collect("mastodon", "tea", file, server=server.address, limit=2)
    with pytest.raises(TagsenseError, match=r"another query .*tags tea"):
        collect("mastodon", "café", file, server=server.address)
    file.unlink()
    with Journal.open(file, {}), pytest.raises(TagsenseError, match="another run"):
        collect("mastodon", "café", file, server=server.address)
    assert collect("mastodon", "café", file, server=server.address) == 15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tags": "tea,coffee"}, "not one hashtag"),
        ({"tags": ".."}, "not one hashtag"),
        ({"tags": []}, "not one hashtag"),
        ({"since": "yesterday"}, "takes a date"),
        ({"since": "2024-02-01", "until": "2024-01-01"}, "is after"),
        ({"limit": 0}, "1 or more"),
        ({"output": "posts.csv"}, "JSON Lines"),
    ],
)
def test_bad_arguments_are_refused_before_any_request(server, file, options, message):
    with pytest.raises(TagsenseError, match=message):
        collect("mastodon", **{"tags": "tea", "output": file, "server": server.address} | options)
    assert server.requests == []
