"""From a model's name to a CTranslate2 folder, converted once and cached."""

import json
import logging
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import regex

from tagsense.base.errors import TagsenseError, require
from tagsense.base.folders import kind_in, open_folder, stored_about
from tagsense.base.model_cache import DownloadError, converted, downloading, first_cause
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
    _check_name(model)
    name = str(model)
    stored = converted(name, KIND, "models", partial(original_folder, model), partial(convert, name=name))
    return stored.files.root / "model"


def original_folder(model: str | Path) -> Path:
    """The model as transformers loads it, downloaded if need be."""
    _check_name(model)
    local = Path(model).expanduser()
    source = local if local.is_dir() else _download(str(model))
    _check_architecture(source, str(model))
    return source


def _check_name(model: str | Path) -> None:
    is_hub_name = isinstance(model, str) and regex.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", model)
    if not (is_hub_name or Path(model).expanduser().is_dir()):
        raise TagsenseError(f"there is no model folder at {model}: {ADVICE}")


def _download(name: str) -> Path:
    hub = require("huggingface_hub", "translate")

    def fetch(*patterns: str) -> Path:
        return Path(hub.snapshot_download(name, allow_patterns=list(patterns), ignore_patterns=["*/*"]))

    try:
        with quiet(), downloading(name):
            folder = Path(hub.hf_hub_download(name, "config.json")).parent
            _check_architecture(folder, name)
            if not any(folder.glob("*model*")):
                inform(f"Downloading {name}.")
            folder = fetch("*.json", "model*.safetensors", *TOKENIZER_FILES)
            return folder if any(folder.glob("model*.safetensors")) else fetch("pytorch_model*.bin")
    except DownloadError as error:
        raise TagsenseError(f"{error}, and no folder has that name: {ADVICE}") from error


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
        raise TagsenseError(f"{name} could not be converted ({first_cause(error)}): {ADVICE}") from error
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
