"""The sites whose hashtags differ, and how each one's differ from X's."""

from typing import Literal

from tagsense.base.errors import TagsenseError

Site = Literal[
    "x", "bluesky", "facebook", "instagram", "linkedin", "mastodon",
    "telegram", "threads", "tiktok", "vk", "weibo", "youtube",
]  # fmt: skip
DEFAULT_SITE: Site = "x"

JOINED = 1  # a tag may touch the word or the tag before it: `loaf#baking#bread`
WITH_EMOJI = 2  # `#garden🌹`
CLOSED = 4  # a tag runs to a second sign: `#topic#`
TO_SPACE = 8  # a tag runs to the next space, less closing punctuation: `#co-op`

# Bluesky's rule is its reference client's. The other sites publish none, so theirs follow their exports.
_RULES = {
    "x": 0,
    "bluesky": TO_SPACE,
    "facebook": JOINED,
    "instagram": JOINED | WITH_EMOJI,
    "linkedin": JOINED,
    "mastodon": 0,
    "telegram": 0,
    "threads": JOINED | WITH_EMOJI,
    "tiktok": JOINED | WITH_EMOJI,
    "vk": JOINED,
    "weibo": CLOSED,
    "youtube": JOINED,
}


def hashtag_rules(site: str) -> int:
    if site not in _RULES:
        raise TagsenseError(f"site must be one of {', '.join(_RULES)}, not {site}")
    return _RULES[site]
