"""From a model's name to a CTranslate2 folder, converted once and cached."""

import hashlib
import json
import logging
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import regex

from tagsense.base.cache import cache_folder
from tagsense.base.errors import TagsenseError, require
from tagsense.base.folders import open_folder, write_folder
from tagsense.base.progress import inform

KIND = "translation model"
ARCHITECTURES = ("marian", "t5", "mt5")
TOKENIZER_FILES = ("source.spm", "target.spm", "tokenizer.json", "spiece.model")
ADVICE = "name another Marian or T5 model, or its folder, with --model"
_FIRST_T5 = regex.compile(r"(google-t5/)?t5-(small|base|large|3b|11b)")


def default_model(source_lang: str, target_lang: str) -> str:
    return f"Helsinki-NLP/opus-mt-{source_lang}-{target_lang}"


def check_languages(model: str | Path, source_lang: str, target_lang: str) -> None:
    """Asked for a pair that it never learned, the first T5 answers in German, or copies the text."""
    if _FIRST_T5.fullmatch(str(model)) and (source_lang != "en" or target_lang not in ("de", "fr", "ro")):
        raise TagsenseError(
            f"{model} translates only en to de, fr or ro, not {source_lang} to {target_lang}: {ADVICE}"
        )


def ready_folder(model: str | Path) -> Path:
    """`model` is a hub name, a folder saved by transformers, or a CTranslate2 folder."""
    local = Path(model).expanduser()
    if (local / "model.bin").is_file():
        return local
    if not local.is_dir() and (
        isinstance(model, Path) or not regex.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", model)
    ):
        raise TagsenseError(f"there is no model folder at {model}: {ADVICE}")
    home = cache_folder() / "models" / _cache_name(str(model), local)
    with suppress(TagsenseError):  # not converted yet, or damaged since
        return _weights(home)
    source = local if local.is_dir() else _download(str(model))
    _check_architecture(source, str(model))
    inform(f"Converting {model} for CTranslate2. This is done once, and kept in {home}.")
    with write_folder(home, KIND) as draft:
        draft.about["model"] = str(model)
        _convert(source, draft.files.root / "model", str(model))
    return _weights(home)


def _weights(home: Path) -> Path:
    return open_folder(home, KIND).files.root / "model"


def _cache_name(model: str, local: Path) -> str:
    """A folder's name in the cache changes with its files, so that a retrained model is converted anew."""
    if not local.is_dir():
        return model.replace("/", "--")
    stats = {str(file): file.stat() for file in local.resolve().iterdir() if file.is_file()}
    state = sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items())
    return f"{local.resolve().name}-{hashlib.sha256(repr(state).encode()).hexdigest()[:12]}"


def _download(name: str) -> Path:
    hub = require("huggingface_hub", "translate")

    def fetch(*patterns: str) -> Path:
        return Path(hub.snapshot_download(name, allow_patterns=list(patterns), ignore_patterns=["*/*"]))

    try:
        with _quiet():
            folder = Path(hub.hf_hub_download(name, "config.json")).parent
            _check_architecture(folder, name)
            inform(f"Downloading {name}.")
            folder = fetch("*.json", "model*.safetensors", *TOKENIZER_FILES)
            return folder if any(folder.glob("model*.safetensors")) else fetch("pytorch_model*.bin")
    except TagsenseError:
        raise
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        raise TagsenseError(
            f"{name} is no folder here and could not be downloaded ({_gist(error)}): {ADVICE}"
        ) from error


def _check_architecture(folder: Path, name: str) -> None:
    try:
        kind = json.loads((folder / "config.json").read_bytes())["model_type"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise TagsenseError(f"{name} has no model.bin, nor a model's config.json: {ADVICE}") from error
    if kind not in ARCHITECTURES:
        raise TagsenseError(f"{name} is a {kind} model: {ADVICE}")


def _convert(source: Path, output: Path, name: str) -> None:
    require("torch", "translate")
    require("transformers", "translate").logging.disable_progress_bar()
    converter = require("ctranslate2.converters", "translate").TransformersConverter(str(source))
    try:
        with _quiet():
            converter.convert(str(output), quantization="int8")
    except Exception as error:  # damaged weights fail in as many ways as there are libraries reading them
        raise TagsenseError(f"{name} could not be converted ({_gist(error)}): {ADVICE}") from error
    for file in TOKENIZER_FILES:
        if (source / file).is_file():
            shutil.copyfile(source / file, output / file)


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the libraries' advice to programmers."""
    levels = {log: log.level for log in map(logging.getLogger, ("transformers", "huggingface_hub"))}
    try:
        for log in levels:
            log.setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)


def _gist(error: BaseException) -> str:
    if error.__cause__:
        return _gist(error.__cause__)
    return (str(error).strip() or type(error).__name__).splitlines()[0][:120].rstrip(". ")
