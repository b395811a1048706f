"""The archives that X and Mastodon send their users: which of their files hold posts."""

import re

_POSTS_FILE = re.compile(r"(?:^|/)(?:(?:community-)?tweets?(?:-part\d+)?\.js|outbox\.json)$")
_ARCHIVE_FILE = re.compile(
    r"(?:^|/)(?:account\.js|manifest\.js|direct-messages\.js|like\.js|actor\.json|likes\.json)$"
)


def posts_files(names: list[str]) -> list[str]:
    """The names, less what an archive holds beside its posts: direct messages, likes, deleted posts."""
    posts = list(filter(_POSTS_FILE.search, names))
    folders = tuple({name[: name.rfind("/") + 1].removesuffix("data/") for name in posts})
    if any(map(_ARCHIVE_FILE.search, names)):
        return [name for name in names if _POSTS_FILE.search(name) or not name.startswith(folders)]
    return [name for name in names if _POSTS_FILE.search(name) or not (posts and name.endswith(".js"))]
