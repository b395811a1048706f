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
from tagsense.base.folders import kind_in, open_folder, stored_about, write_folder
from tagsense.base.progress import inform
from tagsense.text.languages import language_code

KIND = "translation model"
ADAPTED = "adapted model"
ARCHITECTURES = ("marian", "t5", "mt5")
TOKENIZER_FILES = ("source.spm", "target.spm", "tokenizer.json", "spiece.model")
ADVICE = 'use `model="deepl"`, `model="openai:NAME"`, or another Marian or T5 model by hub name or folder'

_OPUS_CODES = {"nb": "no", "nn": "no", "fil": "tl", "hr": "sh", "sr": "sh", "bs": "sh"}
_FROM_ENGLISH = {
    **{code: f"tc-big-en-{code}" for code in ("lt", "lv", "pt", "tr")},
    **{"no": "tc-big-en-gmq", "sh": "tc-base-en-sh", "pl": "en-sla", "sl": "en-sla", "be": "en-sla"},
    **{"fa": "en-iir", "bn": "en-inc", "ta": "en-dra", "te": "en-dra"},
}
_TO_ENGLISH = {
    **{code: f"tc-big-{code}-en" for code in ("el", "he", "lt", "sh")},
    **{"pt": "roa-en", "ro": "roa-en", "no": "tc-big-gmq-en", "sl": "sla-en", "be": "sla-en"},
    **{"fa": "iir-en", "ta": "dra-en", "te": "dra-en"},
}
_NO_OPUS = ("en-ja", "en-ko", "en-th")  # `en-jap` was trained on the Bible
_FIRST_T5 = regex.compile(r"(google-t5/)?t5-(small|base|large|3b|11b)")


def default_model(source_lang: str, target_lang: str) -> str:
    """Opus-MT's model for a pair. Some languages have only that of their family, and some none."""
    source, target = (_OPUS_CODES.get(code, code) for code in map(language_code, (source_lang, target_lang)))
    name = f"{source}-{target}"
    if name in _NO_OPUS or source == target:
        raise TagsenseError(f"Opus-MT has no usable model from {source_lang} to {target_lang}: {ADVICE}")
    families = (
        _FROM_ENGLISH.get(target) if source == "en" else _TO_ENGLISH.get(source) if target == "en" else None
    )
    return f"Helsinki-NLP/opus-mt-{families or name}"


def check_languages(model: str | Path, source_lang: str, target_lang: str) -> None:
    """Asked for a pair that it never learned, the first T5 answers in German, or copies the text."""
    source, target = language_code(source_lang), language_code(target_lang)
    pair = stored_about(Path(model).expanduser())["languages"] if is_adapted(model) else [source, target]
    if pair != [source, target]:
        raise TagsenseError(f"{model} was adapted for {' to '.join(pair)}, not {source} to {target}")
    if _FIRST_T5.fullmatch(str(model)) and (source != "en" or target not in ("de", "fr", "ro")):
        raise TagsenseError(
            f"{model} translates only en to de, fr or ro, not {source_lang} to {target_lang}: {ADVICE}"
        )


def is_adapted(model: object) -> bool:
    """Whether `model` names a folder that `adapt` wrote."""
    return isinstance(model, str | Path) and kind_in(Path(model).expanduser()) == ADAPTED


def ready_folder(model: str | Path) -> Path:
    """`model` is a hub name, or a folder written by `adapt`, transformers or CTranslate2."""
    local = Path(model).expanduser()
    if is_adapted(model):
        return open_folder(local, ADAPTED, "run adapt again").files.root / "model"
    if (local / "model.bin").is_file():
        return local
    home = cache_folder() / "models" / _cache_name(str(model), local)
    if local.is_dir() or _is_hub_name(model):
        with suppress(TagsenseError):  # not converted yet, or damaged since
            return open_folder(home, KIND).files.root / "model"
    source = original_folder(model)
    inform(f"Converting {model} for CTranslate2. This is done once, and kept in {home}.")
    with write_folder(home, KIND) as draft:
        draft.about["model"] = str(model)
        convert(source, draft.files.root / "model", str(model))
    return open_folder(home, KIND).files.root / "model"


def original_folder(model: str | Path) -> Path:
    """The model as transformers loads it, downloaded if need be."""
    local = Path(model).expanduser()
    if not (local.is_dir() or _is_hub_name(model)):
        raise TagsenseError(f"there is no model folder at {model}: {ADVICE}")
    source = local if local.is_dir() else _download(str(model))
    _check_architecture(source, str(model))
    return source


def _is_hub_name(model: str | Path) -> bool:
    return isinstance(model, str) and bool(regex.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", model))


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
        with quiet():
            folder = Path(hub.hf_hub_download(name, "config.json")).parent
            _check_architecture(folder, name)
            if not any(folder.glob("*model*")):
                inform(f"Downloading {name}.")
            folder = fetch("*.json", "model*.safetensors", *TOKENIZER_FILES)
            return folder if any(folder.glob("model*.safetensors")) else fetch("pytorch_model*.bin")
    except TagsenseError:
        raise
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 404):  # the hub answers 401 for any unknown name
            raise TagsenseError(f"the model hub has no public model {name}: {ADVICE}") from error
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


def convert(source: Path, output: Path, name: str) -> None:
    require("torch", "translate")
    require("transformers", "translate").logging.disable_progress_bar()
    converter = require("ctranslate2.converters", "translate").TransformersConverter(str(source))
    try:
        with quiet():
            converter.convert(str(output), quantization="int8")
    except Exception as error:  # damaged weights fail in as many ways as there are libraries reading them
        raise TagsenseError(f"{name} could not be converted ({_gist(error)}): {ADVICE}") from error
    for file in TOKENIZER_FILES:
        if (source / file).is_file():
            shutil.copyfile(source / file, output / file)


@contextmanager
def quiet() -> Iterator[None]:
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
