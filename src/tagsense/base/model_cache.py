"""What the sentence encoder and the translator share: a model is downloaded, converted once, and loaded."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tagsense.base.cache import cache_folder
from tagsense.base.errors import TagsenseError, root_cause
from tagsense.base.folders import Stored, open_folder, write_folder
from tagsense.base.progress import inform, warn


class DownloadError(TagsenseError):
    """A model is not on this machine, and the hub did not give it."""


@contextmanager
def downloading(repository: str) -> Iterator[None]:
    """Turn whatever the hub's client raises into a `DownloadError`."""
    try:
        yield
    except TagsenseError:
        raise
    except Exception as error:  # the client passes on the errors of whichever HTTP library it uses
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 404):  # the hub answers 401 for any unknown name
            raise DownloadError(f"the model hub has no public model {repository}") from error
        raise DownloadError(f"{repository} could not be downloaded ({first_cause(error)})") from error


def converted(
    model: str, kind: str, cache: str, original: Callable[[], Path], convert: Callable[[Path, Path], Any]
) -> Stored:
    """A model in CTranslate2's format, in the stored folder's `model`.

    Args:
        model: Its name on the hub, or its folder.
        kind: That of the stored folder.
        cache: The folder of the user's cache that holds models of this kind.
        original: Gives the folder to convert. It is called only if the cache lacks the model.
        convert: Writes the second folder from the first, and returns what the manifest should say, if any.
    """
    home = cache_folder() / cache / _cache_name(model)
    with suppress(TagsenseError):  # not converted yet, or damaged since
        return open_folder(home, kind)
    source = original()
    inform(f"Converting {model} for CTranslate2. This is done once, and kept in {home}.")
    with write_folder(home, kind) as draft:
        draft.about.update(convert(source, draft.files.root / "model") or {}, model=model)
    return open_folder(home, kind)


def load(kind: Any, folder: Path, try_out: Callable[[Any], object], device: str, threads: int) -> Any:
    """A `ctranslate2.Encoder` or `Translator`. With the device "auto", on a GPU if `try_out` works there."""
    import ctranslate2

    if device == "cuda" or (device == "auto" and ctranslate2.get_cuda_device_count()):
        try:
            # T5 overflows in half precision, so what is not int8 stays float32.
            model = kind(str(folder), "cuda", compute_type="int8_float32")
            try_out(model)  # cuBLAS is only loaded on first use
            return model
        except (RuntimeError, ValueError) as error:
            if device == "cuda":
                raise TagsenseError(f"the GPU cannot be used ({error}): try `device=cpu`") from error
            warn(f"The GPU cannot be used ({error}), so the model runs on the CPU.")
    return kind(str(folder), compute_type="int8", inter_threads=threads, intra_threads=1)


def first_cause(error: BaseException) -> str:
    """The first line of the error that led to this one."""
    error = root_cause(error)
    return (str(error).strip() or type(error).__name__).splitlines()[0][:120].rstrip(". ")


def _cache_name(model: str) -> str:
    """A folder's name in the cache changes with its files, so that a retrained model is converted anew."""
    local = Path(model).expanduser().resolve()
    if not local.is_dir():
        return model.replace("/", "--")
    stats = {str(file): file.stat() for file in local.iterdir() if file.is_file()}
    state = sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items())
    return f"{local.name}-{hashlib.sha256(repr(state).encode()).hexdigest()[:12]}"
