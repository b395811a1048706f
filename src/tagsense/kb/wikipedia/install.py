"""`install_kb`: download a Wikipedia and build it in the user's data folder."""

import re
import shutil
from datetime import date as Date
from pathlib import Path

from filelock import FileLock, Timeout

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform
from tagsense.kb.installed import data_folder, installed_path, wiki_name
from tagsense.kb.store import KnowledgeBase
from tagsense.kb.wikipedia.build import build_kb
from tagsense.kb.wikipedia.download import Downloader, client
from tagsense.kb.wikipedia.meter import MEGABYTE
from tagsense.kb.wikipedia.mirror import WIKIMEDIA, Mirror


def install_kb(
    wiki: str,
    *,
    date: str | Date | None = None,
    mirror: str | None = None,
    contact: str | None = None,
    keep_dump: bool = False,
    workers: int | None = None,
) -> KnowledgeBase:
    """Install `simple`, `en`, `fr`, ... from the dump of `date`, or else the newest finished one.

    Running it again after a failure continues the download. `contact` goes into the User-Agent.
    """
    name = wiki_name(wiki)
    if not re.fullmatch(r"[a-z][a-z0-9-]{1,30}", name):
        raise TagsenseError(f"{wiki!r} is not the name of a Wikipedia, such as simple, en or fr")
    address = (mirror or WIKIMEDIA).rstrip("/")
    if not address.startswith(("http://", "https://")):
        raise TagsenseError(f"the mirror must be an http:// or https:// address, not {mirror}")
    day = _day(date)
    downloads = data_folder() / "downloads" / name
    downloads.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(downloads.with_name(f"{name}.lock"), timeout=0):
            with client(contact) as http:
                dumps = _download(
                    Mirror(Downloader(http), address, f"{name.replace('-', '_')}wiki"), day, downloads
                )
            kb = build_kb(dumps, installed_path(name), workers=workers, about={"installed_as": name})
            if keep_dump:
                inform(f"The dump stays in {downloads}")
            else:
                shutil.rmtree(downloads)
    except Timeout as error:
        raise TagsenseError(f"another tagsense is installing {name}") from error
    return kb


def _day(given: str | Date | None) -> Date | None:
    if not isinstance(given, str):
        return given
    try:
        return None if given == "latest" else Date.fromisoformat(given)
    except ValueError as error:
        raise TagsenseError(f"the date must be like 20270101 or 2027-01-01, not {given}") from error


def _download(mirror: Mirror, day: Date | None, folder: Path) -> list[Path]:
    remotes = mirror.files(day)
    folder.mkdir(exist_ok=True)
    for part in folder.glob("*.part"):
        if part.stem not in {remote.name for remote in remotes}:
            part.unlink()  # of a dump that a newer one has overtaken
    size = sum(remote.size or 0 for remote in remotes) / MEGABYTE
    files = remotes[0].name + (f" and {len(remotes) - 1} more" if len(remotes) > 1 else "")
    inform(f"Downloading {files}" + (f" ({size:,.0f} MB)" if size >= 1 else "") + f" to {folder}")
    return [mirror.downloader.fetch(remote, folder) for remote in remotes]
