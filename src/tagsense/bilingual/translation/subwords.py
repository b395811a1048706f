"""Text to a model's subwords and back, without transformers or torch."""

import json
from collections.abc import Callable
from pathlib import Path

import langcodes

from tagsense.base.errors import TagsenseError, require
from tagsense.bilingual.translation.models import ADVICE
from tagsense.text.languages import language_code, language_name
from tagsense.text.normalize import strip_accents

# Opus-MT's tokens that are no plain ISO 639-3 code of the language that users name.
_TOKEN_LANGUAGES = {"cmn": "zh", "pes": "fa", "zsm": "ms", "swh": "sw", "pob": "pt-BR", "por": "pt-PT"}
_FARTHEST_VARIANT = 9  # in the CLDR's distances: another region or Norwegian standard, but no other script
_LIGATURES = str.maketrans({"œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae", "‘": "'", "’": "'"})


class Subwords:
    """The tokeniser of a CTranslate2 folder, which also says what the model is to do."""

    def __init__(self, folder: Path, source_lang: str, target_lang: str) -> None:
        self._split, self.decode = _tokenizer(folder)
        self._vocabulary = _vocabulary(folder)
        config = folder / "config.json"
        adds_end = config.is_file() and json.loads(config.read_bytes()).get("add_source_eos")
        self._end = [] if adds_end else ["</s>"]
        self._start = self._task(folder, source_lang, target_lang)
        self._spellings: dict[str, str | None] = {}

    def encode(self, sentence: str) -> list[str]:
        return [*self._start, *self._split(self.readable(sentence)), *self._end]

    def readable(self, sentence: str) -> str:
        return "".join(self._spelling(character) or character for character in sentence)

    def reads(self, character: str) -> bool:
        return self._spelling(character) is not None

    def _spelling(self, character: str) -> str | None:
        """The character as the model knows it: T5 has no `ï`, and reads `naive` better than `na?ve`."""
        if character not in self._spellings:
            bare = strip_accents(character.translate(_LIGATURES))
            known = (s for s in (character, bare) if s and self._vocabulary.issuperset(self._split(s)))
            self._spellings[character] = next(known, None)
        return self._spellings[character]

    def _task(self, folder: Path, source_lang: str, target_lang: str) -> list[str]:
        """Models of many languages take a token that names the target, and T5 a sentence."""
        tokens = sorted(
            token for token in self._vocabulary if token.startswith(">>") and token.endswith("<<")
        )
        if tokens:
            return [target_token(tokens, target_lang)]
        if (token := f"<2{language_code(target_lang)}>") in self._vocabulary:
            return self._split(token)
        if is_marian(folder):
            return []
        return self._split(f"translate {language_name(source_lang)} to {language_name(target_lang)}:")


def target_token(tokens: list[str], target_lang: str) -> str:
    """Of tokens such as `>>cmn_Hant<<` and `>>pt_BR<<`, the nearest to a language tag."""
    tags = {}
    for token in tokens:
        code, _, variant = token[2:-2].partition("_")
        tag = f"{_TOKEN_LANGUAGES.get(code, code)}-{variant}".rstrip("-")
        if langcodes.tag_is_valid(tag):
            tags[token] = langcodes.tag_distance(target_lang, tag), not variant
    nearest = min(tags, key=tags.__getitem__, default=None)
    if nearest is None or tags[nearest][0] > _FARTHEST_VARIANT:
        raise TagsenseError(f"the model has no target token for {target_lang}: {ADVICE}")
    return nearest


def is_marian(folder: Path) -> bool:
    return (folder / "source.spm").is_file()


def _tokenizer(folder: Path) -> tuple[Callable[[str], list[str]], Callable[[list[str]], str]]:
    if (folder / "tokenizer.json").is_file() and not is_marian(folder):
        tokenizer = require("tokenizers", "translate").Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return lambda text: tokenizer.encode(text, add_special_tokens=False).tokens, tokenizer.decoder.decode
    files = [
        folder / name for name in (("source.spm", "target.spm") if is_marian(folder) else ("spiece.model",))
    ]
    if not all(file.is_file() for file in files):
        raise TagsenseError(
            f"the model folder {folder} has no tokeniser: copy the original model's "
            "source.spm and target.spm, or its tokenizer.json, into it"
        )
    processor = require("sentencepiece", "translate").SentencePieceProcessor
    source, target = (processor(model_proto=file.read_bytes()) for file in (files[0], files[-1]))
    # Marian's two sides share a vocabulary, so the target's tokeniser may not know a piece.
    return source.encode_as_pieces, lambda pieces: target.decode_pieces(pieces).replace("▁", " ")


def _vocabulary(folder: Path) -> frozenset[str]:
    for file in sorted(folder.glob("s*_vocabulary.*")):  # shared or source; older converters wrote lines
        text = file.read_text(encoding="utf-8")
        return frozenset(json.loads(text) if file.suffix == ".json" else text.split("\n"))
    raise TagsenseError(f"the model folder {folder} has no shared_vocabulary.json: convert the model again")
