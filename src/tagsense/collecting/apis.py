"""Each site's API as pages of one hashtag's posts, newest first."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote

import httpx

from tagsense.base import http
from tagsense.base.errors import TagsenseError
from tagsense.base.time_spans import utc

Json = dict[str, Any]


class Post(NamedTuple):
    uri: str
    time: datetime
    position: str
    """Where `pages` resumes so as to miss no later post. It may repeat earlier ones."""
    record: Json


@dataclass
class SiteApi:
    client: httpx.Client
    server: str | None
    since: datetime | None
    until: datetime | None
    """Exclusive."""
    _last_reply: httpx.Response | None = None

    hints: ClassVar[dict[int, str]]

    def pages(self, tag: str, position: str | None) -> Iterator[list[Post]]:
        """Pages may be empty, and may repeat posts."""
        raise NotImplementedError

    def _ask(self, url: str, body: Json | None = None, **params: str | int | None) -> httpx.Response:
        if self._last_reply:
            http.wait_for_quota(self._last_reply)
        given = {name: value for name, value in params.items() if value is not None}
        method = "POST" if body else "GET"
        self._last_reply = None
        self._last_reply = http.retrying(
            lambda: self.client.request(method, url, params=given, json=body).raise_for_status(),
            f"cannot collect from {httpx.URL(url).host}",
            hints=self.hints | dict.fromkeys((301, 302, 307, 308), "name the server by its new address"),
        )
        return self._last_reply


class Mastodon(SiteApi):
    DEFAULT_SERVER = "https://mastodon.social"
    PAGE = 40  # the most that the API gives

    hints: ClassVar = dict.fromkeys(
        (401, 403, 422), "set MASTODON_TOKEN to a token of this server with the scope read:statuses"
    )

    def pages(self, tag: str, position: str | None) -> Iterator[list[Post]]:
        server = self._authorized_server()
        url = f"{server}/api/v1/timelines/tag/{quote(tag, safe='')}"
        while True:
            try:
                reply = self._ask(url, limit=self.PAGE, max_id=position)
            except http.RefusedError as error:
                if error.response.status_code != 404 or position:
                    raise
                return self._check_feed(server)  # an unknown hashtag, or no Mastodon server at all
            posts = [Post(each["uri"], utc(each["created_at"]), each["id"], each) for each in reply.json()]
            if not posts and not position:
                self._check_feed(server)
            # The order is that of arrival, so one old post does not mean that the rest are old.
            if posts and self.since and max(post.time for post in posts) < self.since:
                return
            yield [post for post in posts if self._in_period(post.time)]
            # Only the id is taken from the link, so that the token goes to no other host.
            following = httpx.URL(reply.links.get("next", {}).get("url", "")).params.get("max_id")
            previous, position = position, following or (posts[-1].position if posts else None)
            if position in (None, previous):
                return

    def _in_period(self, time: datetime) -> bool:
        return (not self.since or time >= self.since) and (not self.until or time < self.until)

    def _authorized_server(self) -> str:
        if token := http.secret("MASTODON_TOKEN"):
            if not self.server:
                raise TagsenseError("MASTODON_TOKEN is set: name the server that issued it, as `server=`")
            http.require_encryption(self.server)
            self.client.headers["Authorization"] = f"Bearer {token}"
        return self.server or self.DEFAULT_SERVER

    def _check_feed(self, server: str) -> None:
        """A closed feed looks like an empty one. Servers say which it is since Mastodon 4.5."""
        try:
            settings = self._ask(f"{server}/api/v2/instance").json().get("configuration", {})
        except http.RefusedError:
            return
        access = settings.get("timelines_access", {}).get("hashtag_feeds", {})
        if access and set(access.values()) == {"disabled"}:
            raise TagsenseError(f"{server} has turned its hashtag feeds off: try another server")


class Bluesky(SiteApi):
    DEFAULT_SERVER = "https://bsky.social"
    ANONYMOUS_SERVER = "https://api.bsky.app"
    PAGE = 100  # the most that the API gives

    hints: ClassVar = dict.fromkeys(
        (401, 403), "set BLUESKY_HANDLE and BLUESKY_APP_PASSWORD to an account's handle and app password"
    )
    _home: str | None = None

    def pages(self, tag: str, position: str | None) -> Iterator[list[Post]]:
        """A search ends after about 10,000 posts, so it is repeated from the oldest time reached.

        The server sorts by a time that it does not show, but which is never later than `indexedAt`.
        """
        reached = utc(position) if position else None
        while True:
            start = reached
            limits = [self.until, reached and reached + timedelta(milliseconds=1)]  # `until` is exclusive
            for records in self._search(tag, min(filter(None, limits), default=None)):
                posts = []
                for record in records:
                    time = utc(record["indexedAt"])
                    reached = min(reached or time, time)
                    posts.append(Post(record["uri"], time, reached.isoformat(), record))
                yield posts
            if reached == start:
                return

    def _search(self, tag: str, until: datetime | None) -> Iterator[list[Json]]:
        query = {
            "q": f"#{tag}",
            "tag": tag,
            "sort": "latest",
            "since": _iso(self.since),
            "until": _iso(until),
        }
        cursor = None
        while True:
            try:
                found = self._search_page({**query, "limit": self.PAGE, "cursor": cursor})
            except http.RefusedError as error:
                if cursor and error.response.status_code == 400:  # past the last cursor
                    return
                raise
            yield found["posts"]
            previous, cursor = cursor, found.get("cursor") or None
            if cursor in (None, previous):
                return

    def _search_page(self, params: Json) -> Json:
        path = "/xrpc/app.bsky.feed.searchPosts"
        self._home = self._home or self._log_in()
        try:
            return self._ask(self._home + path, **params).json()
        except http.RefusedError as error:
            if "ExpiredToken" not in error.response.text:
                raise
        self._home = self._log_in()
        return self._ask(self._home + path, **params).json()

    def _log_in(self) -> str:
        """The server to search on: the account's own, if there is an account."""
        handle, password = http.secret("BLUESKY_HANDLE"), http.secret("BLUESKY_APP_PASSWORD")
        if not handle and not password:
            return self.server or self.ANONYMOUS_SERVER
        if not handle or not password:
            raise TagsenseError("set both BLUESKY_HANDLE and BLUESKY_APP_PASSWORD, or neither")
        server = self.server or self.DEFAULT_SERVER
        http.require_encryption(server)
        self.client.headers.pop("Authorization", None)
        login = {"identifier": handle.lstrip("@"), "password": password}
        session = self._ask(f"{server}/xrpc/com.atproto.server.createSession", login).json()
        self._last_reply = None  # logins have a rate limit of their own
        services = session.get("didDoc", {}).get("service", [])
        home = next((each["serviceEndpoint"] for each in services if each["id"].endswith("_pds")), server)
        http.require_encryption(home)
        self.client.headers["Authorization"] = f"Bearer {session['accessJwt']}"
        return home.rstrip("/")


def _iso(time: datetime | None) -> str | None:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z") if time else None


SITES: dict[str, type[SiteApi]] = {"mastodon": Mastodon, "bluesky": Bluesky}
