"""The dates that a user gives as `since` and `until`."""

import re
from datetime import UTC, datetime, timedelta

from tagsense.base.errors import TagsenseError


def utc(text: str) -> datetime:
    """An ISO 8601 date or time. One without a zone is in UTC."""
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def time_range(since: str | None, until: str | None) -> tuple[datetime | None, datetime | None]:
    """Where `since` begins, and the first moment after `until`."""
    start, end = _span(since, "since")[0], _span(until, "until")[1]
    if start and end and start >= end:
        raise TagsenseError(f"`since={since}` is after `until={until}`")
    return start, end


def _span(text: str | None, parameter: str) -> tuple[datetime | None, datetime | None]:
    """Where the year, month, day or second named begins, and where the next does. UTC unless it says."""
    if text is None:
        return None, None
    try:
        if coarse := re.fullmatch(r"(\d{4})(?:-(\d\d?))?", text):
            start = datetime(int(coarse[1]), int(coarse[2] or 1), 1, tzinfo=UTC)
            return start, (start + timedelta(31 if coarse[2] else 366)).replace(day=1)
        start = utc(text)
        return start, start + (timedelta(days=1) if len(text) <= len("2026-03-14") else timedelta(seconds=1))
    except (ValueError, OverflowError):
        raise TagsenseError(
            f"`{parameter}=` takes a date such as 2026, 2026-03, 2026-03-14 or 2026-03-14T09:30, not {text!r}"
        ) from None
