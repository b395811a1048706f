"""Text to a model's subwords and back, without transformers or torch."""

import json
from collections.abc import Callable
from pathlib import Path
from unicodedata import combining, normalize

import langcodes

from tagsense.base.errors import TagsenseError, require

# T5 is told its task in English words.
LANGUAGE_NAMES = {
    **{"ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan", "cs": "Czech", "da": "Danish"},
    **{"de": "German", "el": "Greek", "en": "English", "es": "Spanish", "et": "Estonian", "fa": "Persian"},
    **{"fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hr": "Croatian", "hu": "Hungarian"},
    **{"id": "Indonesian", "it": "Italian", "ja": "Japanese", "ko": "Korean", "lt": "Lithuanian"},
    **{"nl": "Dutch", "no": "Norwegian", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian"},
    **{"ru": "Russian", "sk": "Slovak", "sv": "Swedish", "sw": "Swahili", "th": "Thai", "tr": "Turkish"},
    **{"uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "zh": "Chinese"},
}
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
        readable = "".join(self._spelling(character) or character for character in sentence)
        return [*self._start, *self._split(readable), *self._end]

    def reads(self, character: str) -> bool:
        return self._spelling(character) is not None

    def _spelling(self, character: str) -> str | None:
        """The character as the model knows it: T5 has no `ï`, and reads `naive` better than `na?ve`."""
        if character not in self._spellings:
            bare = "".join(c for c in normalize("NFD", character.translate(_LIGATURES)) if not combining(c))
            known = (s for s in (character, bare) if s and self._vocabulary.issuperset(self._split(s)))
            self._spellings[character] = next(known, None)
        return self._spellings[character]

    def _task(self, folder: Path, source_lang: str, target_lang: str) -> list[str]:
        """Models of many languages take a token that names the target, and T5 a sentence."""
        source, target = langcodes.get(source_lang), langcodes.get(target_lang)
        long_code = target.to_alpha3() if target.is_valid() else target.language
        for token in (f">>{target.language}<<", f">>{long_code}<<", f"<2{target.language}>"):
            if token in self._vocabulary:
                return [token] if token.startswith(">>") else self._split(token)
        if is_marian(folder):
            return []
        try:
            names = [LANGUAGE_NAMES[str(language.language)] for language in (source, target)]
        except KeyError as error:
            raise TagsenseError(
                f"T5 cannot be asked for {error}: name a Marian model with --model"
            ) from error
        return self._split("translate {} to {}:".format(*names))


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
            f"the --model folder {folder} has no tokeniser: copy the original model's "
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
    raise TagsenseError(f"the --model folder {folder} has no shared_vocabulary.json: convert the model again")
