"""The built-in engine: a Marian or T5 model under CTranslate2."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args

from tagsense.base.errors import TagsenseError, require
from tagsense.base.model_cache import load
from tagsense.base.workers import cores
from tagsense.bilingual.translation.engine import CONFIDENCE, Hypothesis
from tagsense.bilingual.translation.models import ADVICE, check_languages, default_model, ready_folder
from tagsense.bilingual.translation.subwords import Subwords, is_marian

Device = Literal["auto", "cpu", "cuda"]
DEVICES = get_args(Device)
BATCH_SIZES = {"cpu": 32, "cuda": 256}
MARIAN_CONFIDENCE = 0.65  # a guess: label smoothing makes it less sure than T5
LONGEST_OUTPUT = 500  # subwords; Marian has 512 positions


class CTranslate2Engine:
    def __init__(
        self,
        source_lang: str,
        target_lang: str,
        model: str | Path | None = None,
        *,
        beam: int = 1,
        device: str = "auto",
        workers: int | None = None,
    ) -> None:
        if device not in DEVICES:
            raise TagsenseError(f"there is no device {device!r}: choose from {', '.join(DEVICES)}")
        ctranslate2 = require("ctranslate2", "translate")
        model = model or default_model(source_lang, target_lang)
        check_languages(model, source_lang, target_lang)
        self.folder = ready_folder(model)
        self.beam = beam
        try:
            self.subwords = Subwords(self.folder, source_lang, target_lang)
            self._model = load(ctranslate2.Translator, self.folder, _try_out, device, workers or cores())
        except (RuntimeError, ValueError) as error:
            raise TagsenseError(f"{self.folder} could not be loaded ({error}): {ADVICE}") from error
        self.confidence = MARIAN_CONFIDENCE if is_marian(self.folder) else CONFIDENCE

    @property
    def device(self) -> str:
        return self._model.device

    def reads(self, character: str) -> bool:
        return self.subwords.reads(character)

    def translate(self, sentences: Sequence[str]) -> list[Hypothesis]:
        sources = [self.subwords.encode(sentence) for sentence in sentences]
        pending: dict[int, Any] = {}
        for limit, rows in _by_output_limit(sources).items():
            results = self._model.translate_batch(
                [sources[row] for row in rows],
                max_batch_size=BATCH_SIZES[self.device],
                asynchronous=True,
                beam_size=self.beam,
                patience=2,  # or a beam ends as soon as a few short hypotheses have finished
                max_input_length=0,  # never truncate
                max_decoding_length=limit,
                disable_unk=True,
                return_scores=True,
            )
            pending.update(zip(rows, results, strict=True))
        done = (pending[row].result() for row in range(len(sources)))
        return [Hypothesis(self.subwords.decode(r.hypotheses[0]).strip(), r.scores[0]) for r in done]


def _by_output_limit(sources: list[list[str]]) -> dict[int, list[int]]:
    """A model that starts to repeat itself is stopped at a length that depends on its own input alone."""
    rows: dict[int, list[int]] = {}
    for row, source in enumerate(sources):
        limit = 4 << max(len(source), 8).bit_length()
        rows.setdefault(min(limit, LONGEST_OUTPUT), []).append(row)
    return rows


def _try_out(model: Any) -> None:
    model.translate_batch([["</s>"]], max_decoding_length=2)
