"""Files from the Hugging Face model hub, kept in the hub's own cache."""

from collections.abc import Sequence
from pathlib import Path

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import inform


class DownloadError(TagsenseError):
    """A model is not on this machine, and the hub did not give it."""


def download(repository: str, files: Sequence[str], optional: Sequence[str] = ()) -> Path:
    """The folder that holds these files. The hub is asked only if one of `files` is not here yet."""
    import huggingface_hub as hub

    try:
        found = [hub.try_to_load_from_cache(repository, file) for file in files]
        if all(isinstance(path, str) for path in found):
            return Path(str(found[0])).parent
        urls = (hub.hf_hub_url(repository, file) for file in files)
        size = sum(hub.get_hf_file_metadata(url).size or 0 for url in urls)
        inform(f"Downloading {repository} ({size / 1e6:,.0f} MB). This is done once.")
        for file in optional:
            if hub.file_exists(repository, file):
                hub.hf_hub_download(repository, file)
        paths = [hub.hf_hub_download(repository, file) for file in files]
        return Path(paths[0]).parent
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(". ")
        raise DownloadError(f"{repository} could not be downloaded ({cause})") from error
