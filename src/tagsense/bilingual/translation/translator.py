"""`Translator`, the object that users hold, and `translate` for one call."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from tagsense.base.arrays import as_series
from tagsense.base.errors import TagsenseError
from tagsense.base.progress import track, warn
from tagsense.bilingual.glossary.entries import Glossary
from tagsense.bilingual.sheets import Sheet, language_pair
from tagsense.bilingual.translation.ctranslate import CTranslate2Engine
from tagsense.bilingual.translation.engine import CONFIDENCE, Engine
from tagsense.bilingual.translation.proposals import POLICIES, TagTranslator
from tagsense.bilingual.translation.restoring import restore_batch
from tagsense.bilingual.translation.results import Translation, as_columns
from tagsense.bilingual.translation.rows import Rows
from tagsense.bilingual.translation.strategies import STRATEGIES, translate_batch
from tagsense.bilingual.wording import Language
from tagsense.posts.options import ReadOptions
from tagsense.posts.reading import names_a_file
from tagsense.text.detection import detect_languages
from tagsense.text.frequencies import listed_language
from tagsense.text.tokens import tokenize

BATCH_POSTS = 500


class Translator:
    """Translates posts with their hashtags. The model is loaded when it is first needed.

    `model` is a hub name, a folder, or an `Engine` of your own. `tags` is "translate", "glossary" (make no
    new tags), "keep" or "both". A new tag needs `confidence`, a probability per token, from the engine.
    """

    def __init__(
        self,
        source_lang: str,
        target_lang: str,
        *,
        model: str | Path | Engine | None = None,
        glossary: Sheet | Mapping[str, str] | Glossary | None = None,
        strategy: str = "promote",
        tags: str = "translate",
        confidence: float | None = None,
        beam: int = 1,
        device: str = "auto",
        workers: int | None = None,
        encoding: str | None = None,
    ) -> None:
        for name, value, choices in (("strategy", strategy, STRATEGIES), ("tags", tags, POLICIES)):
            if value not in choices:
                raise TagsenseError(f"{name} must be one of {', '.join(choices)}, and not {value!r}")
        if strategy != "promote" and tags != "translate":
            raise TagsenseError(
                f"--tags {tags} needs the strategy promote: {strategy} leaves tags to the model"
            )
        if strategy != "promote" and glossary is not None:
            warn(f"The strategy {strategy} leaves hashtags to the model, and does not use the glossary.")
        self.source_lang, self.target_lang = language_pair(source_lang, target_lang)
        self.strategy = strategy
        self.glossary = Glossary.read(
            {} if glossary is None or strategy != "promote" else glossary,
            self.source_lang,
            self.target_lang,
            encoding=encoding,
        )
        self._tags = TagTranslator(
            Language(self.source_lang), Language(self.target_lang), self.glossary, tags
        )
        self._model, self._confidence, self._encoding = model, confidence, encoding
        self._engine_options: dict[str, Any] = {"beam": beam, "device": device, "workers": workers}

    @cached_property
    def engine(self) -> Engine:
        if self._model is None or isinstance(self._model, str | Path):
            return CTranslate2Engine(self.source_lang, self.target_lang, self._model, **self._engine_options)
        return self._model

    def translate(self, text: str) -> Translation:
        return self.translate_many([text])[0]

    def translate_many(self, texts: Iterable[str]) -> list[Translation]:
        posts = as_series([texts] if isinstance(texts, str) else texts).to_list()
        batches = (posts[start : start + BATCH_POSTS] for start in range(0, len(posts), BATCH_POSTS))
        return [translation for batch in batches for translation in self._translate(batch)]

    def restore(self, text: str, translation: str) -> Translation:
        """Put the hashtags of `text` into a translation that was made elsewhere. No model is loaded."""
        return restore_batch([text], [translation], self._tags)[0]

    def translate_posts(
        self, posts: Any, *, translation_column: str | None = None, **columns: str | None
    ) -> pl.DataFrame:
        """A row for each post of files, texts or a frame. `columns` are `text_column` and `id_column`.

        With `translation_column`, that column's hashtags are restored, and nothing is translated.
        """
        return pl.concat(
            self.batches(posts, translation_column=translation_column, as_sheet=False, **columns)
        )

    def batches(
        self,
        posts: Any,
        *,
        translation_column: str | None = None,
        as_sheet: bool = False,
        **columns: str | None,
    ) -> Iterator[pl.DataFrame]:
        """`translate_posts`, a part at a time. `as_sheet` adds no `id` or `text` to a sheet's columns."""
        rows = Rows.read(posts, ReadOptions(**columns, date_format="none", encoding=self._encoding))
        starts = range(0, max(rows.posts.height, 1), BATCH_POSTS)
        for start in track(starts, "Restoring" if translation_column else "Translating", len(starts)):
            part = rows.slice(start, BATCH_POSTS)
            if translation_column:
                results = restore_batch(part.texts, part.column(translation_column), self._tags)
            else:
                results = self.translate_many(part.texts)
            yield part.beside(as_columns(results), as_sheet=as_sheet)

    def _translate(self, texts: Sequence[str]) -> list[Translation]:
        target = listed_language(self.target_lang)
        skipped = [target is not None and lang == target for lang in self._languages(texts)]
        foreign = [text for text, skip in zip(texts, skipped, strict=True) if not skip]
        confidence = self._confidence
        if confidence is None:
            confidence = getattr(self.engine, "confidence", CONFIDENCE)
        translated = iter(
            self._checked(translate_batch(foreign, self.strategy, self.engine, self._tags, confidence))
        )
        return [
            self._as_it_is(text) if skip else next(translated)
            for text, skip in zip(texts, skipped, strict=True)
        ]

    def _as_it_is(self, text: str) -> Translation:
        """Only the glossary is applied to a post that needs no translation."""
        restored = self.restore(text, text)
        return replace(restored, notes=(f"already in {self.target_lang}", *restored.notes))

    def _checked(self, translations: list[Translation]) -> list[Translation]:
        """Notes on what a model gets wrong without saying so: the language, and numbers."""
        found = self._languages([each.translation for each in translations])
        expected = (None, listed_language(self.target_lang))
        checked = []
        for each, lang in zip(translations, found, strict=True):
            notes = [f"check the number {number}" for number in each.lost_numbers()]
            if lang not in expected:
                notes.append(f"reads as {lang}, not {self.target_lang}")
            checked.append(replace(each, notes=(*each.notes, *notes)))
        return checked

    def _languages(self, texts: Sequence[str]) -> list[str | None]:
        """Nothing, where the detector could not tell the two languages apart."""
        if listed_language(self.target_lang) in (None, listed_language(self.source_lang)):
            return [None] * len(texts)
        return detect_languages(tokenize(texts)).to_list()


def translate(
    posts: Any,
    source_lang: str,
    target_lang: str,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    translation_column: str | None = None,
    **options: Any,
) -> Any:
    """A `Translation` of one text, or a frame for files, texts or a frame. `options` are `Translator`'s."""
    translator = Translator(source_lang, target_lang, **options)
    if isinstance(posts, str) and translation_column is None and not names_a_file(posts):
        return translator.translate(posts)
    return translator.translate_posts(
        posts, translation_column=translation_column, text_column=text_column, id_column=id_column
    )
