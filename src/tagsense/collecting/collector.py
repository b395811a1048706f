"""Collect the posts of some hashtags into one file."""

from collections import deque
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Literal

import httpx
import regex

from tagsense.base import http
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import counted, inform, track, warn
from tagsense.base.time_spans import time_range
from tagsense.collecting.apis import SITES, Post, SiteApi
from tagsense.collecting.journal import Journal, Progress
from tagsense.text.normalize import SIGNS


def collect(
    site: Literal["mastodon", "bluesky"],
    tags: str | Iterable[str],
    output: str | Path,
    *,
    server: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    limit: int | None = None,
) -> int:
    """Collect public posts that hold any of some hashtags, newest first, as the site's own JSON Lines.

    The same call again resumes one that was stopped, or else adds the posts that are new. Secrets come
    from the environment: `MASTODON_TOKEN`, or `BLUESKY_HANDLE` and `BLUESKY_APP_PASSWORD`.

    Args:
        site: Where to collect.
        tags: One hashtag or several, with or without `#`.
        output: A new .jsonl file, or one that the same query began.
        server: By default mastodon.social, or Bluesky's own.
        since: Only posts from this year, month, day or time on. ISO 8601; UTC unless it has a zone.
        until: Only posts up to and including this one.
        limit: Stop when the file holds this many posts.

    Returns:
        The number of posts in the file.

    Example:
        >>> collect("mastodon", ["sourdough", "baking"], "bread.jsonl", limit=2000)  # doctest: +SKIP
    """
    if site not in SITES:
        raise TagsenseError(f"site must be {' or '.join(SITES)}, not {site!r}")
    if limit is not None and limit < 1:
        raise TagsenseError(f"`limit=` must be 1 or more, not {limit}")
    path = Path(output).expanduser().resolve()
    if Path(output).suffix.lower() not in (".jsonl", ".ndjson"):
        raise TagsenseError(f"collect writes JSON Lines: end the name {output} in .jsonl")
    names, address = _hashtags(tags), _address(server)
    first, last = (None if each is None else str(each).strip() for each in (since, until))
    start, end = time_range(first, last)
    query = {"site": site, "server": address, "tags": " ".join(names)}
    query |= {"since": first, "until": last}

    with Journal.open(path, query) as journal, http.client() as client:
        before = len(journal.uris)
        posts = _new_posts(SITES[site](client, address, start, end), names, journal, limit)
        for post in track(posts, "Posts collected", limit and limit - before):
            journal.add(post)
        journal.commit()
    total = len(journal.uris)
    if not total:
        warn(f"No post was found with #{' or #'.join(names)}. Check the hashtags, dates and server.")
    else:
        full = " That is the limit: raise `limit=` for more." if limit and total >= limit else ""
        inform(f"{output} holds {counted(total, 'post')}, {total - before:,} of them new.{full}")
    return total


def _new_posts(site: SiteApi, tags: list[str], journal: Journal, limit: int | None) -> Iterator[Post]:
    """The hashtags' feeds merged by time, so that a limit leaves each with the same period."""
    if all(progress.done for progress in journal.progress.values()):
        newest = {tag: progress.newest for tag, progress in journal.progress.items()}
        journal.progress = {tag: Progress(stop_at=newest.get(tag, [])) for tag in tags}
    feeds = {tag: _pages(site, tag, state) for tag, state in journal.progress.items() if not state.done}
    queues: dict[str, deque[Post]] = {tag: deque() for tag in feeds}
    while queues and (limit is None or len(journal.uris) < limit):
        if tag := next((tag for tag, queue in queues.items() if not queue), None):
            if journal.uris:
                journal.commit()
            queues[tag].extend(next(feeds[tag], []))
            if not queues[tag]:
                journal.progress[tag].done = True
                del queues[tag]
            continue
        tag = max(queues, key=lambda tag: max(post.time for post in queues[tag]))
        post = queues[tag].popleft()
        journal.progress[tag].position = post.position
        if post.uri not in journal.uris:
            yield post


def _pages(site: SiteApi, tag: str, progress: Progress) -> Iterator[list[Post]]:
    """The pages that hold posts, back to where the last complete run began."""
    try:
        for page in filter(None, site.pages(tag, progress.position)):
            uris = [post.uri for post in page]
            progress.newest = progress.newest or uris
            yield page
            if uris[-1] in progress.stop_at:
                return
    except (ValueError, KeyError, TypeError, AttributeError):
        raise TagsenseError(f"the server's reply is not that of {type(site).__name__}'s API") from None


def _hashtags(tags: str | Iterable[str]) -> list[str]:
    names = {tag.strip().lstrip(SIGNS).lower() for tag in ([tags] if isinstance(tags, str) else tags)}
    for name in names or {""}:
        if not regex.fullmatch(r"[^\s,/#\"]*[^\s\p{P}][^\s,/#\"]*", name):
            raise TagsenseError(f"{name!r} is not one hashtag: give each hashtag by itself")
    return sorted(names)


def _address(server: str | None) -> str | None:
    if server is None:
        return None
    refusal = TagsenseError(
        "`server=` must be a host or an address such as https://example.org, with no login"
    )
    try:
        url = httpx.URL(server if "://" in server else f"https://{server}")
    except httpx.InvalidURL:
        raise refusal from None
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
        raise refusal
    return str(url).rstrip("/")
