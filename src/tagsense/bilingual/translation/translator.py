"""`Translator`, the object that users hold, and `translate` for one call."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import get_args, overload

import polars as pl

from tagsense.base.arrays import as_series
from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import check_output, protect, protecting
from tagsense.base.progress import inform, track, warn
from tagsense.bilingual.checking.checks import Checker, LimitSite
from tagsense.bilingual.glossary.lookup import Glossary, GlossaryLike
from tagsense.bilingual.glossary.updating import check_not_a_glossary
from tagsense.bilingual.sheet_output import SheetOutput
from tagsense.bilingual.sheets import language_pair
from tagsense.bilingual.tmx import is_tmx
from tagsense.bilingual.translation.ctranslate import CTranslate2Engine, Device
from tagsense.bilingual.translation.drafts import Drafts, as_posts
from tagsense.bilingual.translation.engine import CONFIDENCE, Engine
from tagsense.bilingual.translation.models import is_adapted, ready_folder
from tagsense.bilingual.translation.proposals import Policy, TagTranslator
from tagsense.bilingual.translation.restoring import restore_batch
from tagsense.bilingual.translation.results import Translation, as_columns
from tagsense.bilingual.translation.strategies import STRATEGIES, Strategy, translate_batch
from tagsense.bilingual.wording import Language
from tagsense.posts.reader import PostsLike, ReadOptions
from tagsense.tables.arguments import FilePath, FrameLike
from tagsense.tables.writing import format_of
from tagsense.text.detection import detect_languages
from tagsense.text.languages import word_list_code
from tagsense.text.tokens import tokenize

BATCH_POSTS = 500
REMOTE_BATCH_POSTS = 20  # few, since a failure leaves its whole batch unfinished
_NOTED = ("number", "amount", "time", "date", "phone", "handle_lost", "link_lost")


class UnfinishedError(TagsenseError):
    """The engine failed midway. `rows` has every row, with no translation in those not yet done."""

    def __init__(self, message: str, sheet: SheetOutput) -> None:
        super().__init__(message)
        self.sheet, self.rows = sheet, sheet.frame()


class Translator:
    """Translates posts with their hashtags, handles and links. The model is loaded when first needed.

    Args:
        source_lang: The posts' language, such as `en`.
        target_lang: The language to translate into, such as `fr` or `pt-BR`.
        model: A Marian or T5 model by hub name or folder, a folder from `adapt`, `"deepl"`,
            `"openai:NAME"`, or an `Engine` of your own. By default Opus-MT's model for the pair.
        glossary: One glossary or term list, or several. By default that of an adapted model.
        strategy: `promote`, or one of the paper's systems, which leave hashtags to the model.
        tags: `glossary` makes no new hashtags, `keep` changes none, and `both` adds the originals.
        confidence: The probability per token that a new hashtag needs. By default the engine's own.
        site: Whose length limit the translations are checked against, as for `check`.
        beam: The beam width of a local model.
        device: Where a local model runs.
        workers: Its CPU threads. By default one for each core.
        encoding: The files' encoding, if it is not UTF-8.

    Example:
        >>> translator = Translator("en", "fr", model="google-t5/t5-small", glossary={"#water": "#eau"})
        >>> print(translator.translate("Drink more #water today"))
        Boire plus d'#eau aujourd'hui
    """

    def __init__(
        self,
        source_lang: str,
        target_lang: str,
        *,
        model: str | Path | Engine | None = None,
        glossary: "GlossaryLike | None" = None,
        strategy: Strategy = "promote",
        tags: Policy = "translate",
        confidence: float | None = None,
        site: LimitSite | None = None,
        beam: int = 1,
        device: Device = "auto",
        workers: int | None = None,
        encoding: str | None = None,
    ) -> None:
        for name, value, choices in (("strategy", strategy, STRATEGIES), ("tags", tags, get_args(Policy))):
            if value not in choices:
                raise TagsenseError(f"{name} must be one of {', '.join(choices)}, and not {value!r}")
        if strategy != "promote" and tags != "translate":
            raise TagsenseError(
                f'`tags="{tags}"` needs the strategy promote: {strategy} leaves tags to the model'
            )
        if strategy != "promote" and glossary is not None:
            warn(f"The strategy {strategy} leaves hashtags to the model, and does not use the glossary.")
        self.source_lang, self.target_lang = languages = language_pair(source_lang, target_lang)
        self.strategy = strategy
        if glossary is None and strategy == "promote" and isinstance(model, str | Path) and is_adapted(model):
            glossary = ready_folder(model).parent / "glossary.parquet"
            inform(f"Using the glossary of the pairs that {model} was adapted on.")
        terms = {} if glossary is None or strategy != "promote" else glossary
        self.glossary = Glossary.read(terms, *languages, encoding=encoding)
        given = terms if isinstance(terms, list | tuple) else [terms]
        self._inputs = [Path(file) for file in given if isinstance(file, str | PathLike)]
        self._tags = TagTranslator(
            Language(self.source_lang), Language(self.target_lang), self.glossary, tags
        )
        self._checker = Checker(languages, self.glossary, site)
        self._model, self._confidence, self._encoding = model, confidence, encoding
        self._variants = source_lang.strip(), target_lang.strip()
        self._beam, self._device, self._workers = beam, device, workers

    @cached_property
    def engine(self) -> Engine:
        """The engine that `model` names."""
        model = self._model
        if is_remote(model):
            from tagsense.bilingual.translation.remote import ChatEngine, DeepLEngine

            service, _, name = str(model).partition(":")
            return (
                ChatEngine(*self._variants, name)
                if service.lower() == "openai"
                else DeepLEngine(*self._variants)
            )
        if model is None or isinstance(model, str | Path):
            return CTranslate2Engine(
                *self._variants, model, beam=self._beam, device=self._device, workers=self._workers
            )
        return model

    def translate(self, text: str) -> Translation:
        """Translate one post.

        Args:
            text: The post.

        Returns:
            Its translation, with its hashtags and what a check of it found.

        Example:
            >>> translator.translate("Drink more #water today").tags[0].target
            '#eau'
        """
        return self.translate_many([text])[0]

    def translate_many(self, texts: Iterable[str]) -> list[Translation]:
        """Translate posts in batches.

        Args:
            texts: The posts.

        Returns:
            A translation for each, in order.

        Example:
            >>> [str(each) for each in translator.translate_many(["Good night", "Thank you"])]
            ['Bonne nuit', 'Merci']
        """
        posts = as_series([texts] if isinstance(texts, str) else texts).to_list()
        batches = (posts[start : start + BATCH_POSTS] for start in range(0, len(posts), BATCH_POSTS))
        return [translation for batch in batches for translation in self._checked(self._translate(batch))]

    def restore(self, text: str, translation: str) -> Translation:
        """Put a post's hashtags, handles and links into a translation made elsewhere. No model is loaded.

        Args:
            text: The post.
            translation: Its translation.

        Returns:
            The translation with the glossary applied.

        Example:
            >>> print(translator.restore("Some #water now", "De l'eau maintenant"))
            De l'#eau maintenant
        """
        return self._checked(restore_batch([text], [translation], self._tags))[0]

    def translate_posts(
        self,
        posts: PostsLike,
        *,
        text_column: str | None = None,
        id_column: str | None = None,
        translation_column: str | None = None,
        output: FilePath | None = None,
    ) -> pl.DataFrame:
        """Translate a file, a frame or a list of posts.

        In a sheet with a column for each language, the empty cells of the target's are filled.

        Args:
            posts: A path, a frame or a list of texts.
            text_column: The column of posts, if it is not found.
            id_column: The column of ids.
            translation_column: A column of translations made elsewhere, to `restore` and not to translate.
            output: A file to write the rows to: a table, a copy of the workbook, or TMX.

        Returns:
            The sheet's own columns, `id`, `text`, `translation`, `translation_tags`, `unplaced_tags`,
            `over_limit`, `translation_notes` and `findings`.

        Raises:
            UnfinishedError: The engine failed midway. The rows done so far are in it, and in `output`.

        Example:
            >>> translator.translate_posts("drafts.xlsx", output="translated.xlsx")["translation"]
        """
        with protecting():
            path = None if output is None else Path(output)
            options = ReadOptions(text_column=text_column, id_column=id_column)
            try:
                sheet = translate_sheet(self, posts, options, translation_column, path)
            except UnfinishedError as error:
                if path:
                    error.sheet.write(path)
                raise
            if path:
                sheet.write(path)
        return sheet.frame()

    def _translate(self, texts: Sequence[str]) -> list[Translation]:
        target = word_list_code(self.target_lang)
        skipped = [target is not None and lang == target for lang in self._languages(texts)]
        foreign = [text for text, skip in zip(texts, skipped, strict=True) if not skip]
        confidence = (
            getattr(self.engine, "confidence", CONFIDENCE) if self._confidence is None else self._confidence
        )
        results = translate_batch(foreign, self.strategy, self.engine, self._tags, confidence)
        for at, lang in enumerate(self._languages([each.translation for each in results])):
            if lang not in (None, target):
                results[at] = _noted(results[at], f"reads as {lang}, not {self.target_lang}")
        translated = iter(results)
        return [
            self._as_it_is(text) if skip else next(translated)
            for text, skip in zip(texts, skipped, strict=True)
        ]

    def _as_it_is(self, text: str) -> Translation:
        """Only the glossary is applied to a post that needs no translation."""
        return _noted(restore_batch([text], [text], self._tags)[0], f"already in {self.target_lang}")

    def _checked(self, translations: list[Translation]) -> list[Translation]:
        found = self._checker.findings(
            [it.text for it in translations], [it.translation for it in translations]
        )
        checked = []
        for each, findings in zip(translations, found, strict=True):
            kept = tuple(it for it in findings if self._tags.policy != "keep" or it.kind != "tag_differs")
            notes = (finding.message for finding in kept if finding.kind.startswith(_NOTED))
            checked.append(replace(_noted(each, *notes), findings=kept))
        return checked

    def _languages(self, texts: Sequence[str]) -> list[str | None]:
        """None for all, where the detector could not tell the two languages apart."""
        if word_list_code(self.target_lang) in (None, word_list_code(self.source_lang)):
            return [None] * len(texts)
        return detect_languages(tokenize(texts)).to_list()


def is_remote(model: object) -> bool:
    return isinstance(model, str) and (
        model.lower() == "deepl" or model.lower().partition(":")[0] == "openai"
    )


def _noted(translation: Translation, *notes: str) -> Translation:
    return replace(translation, notes=(*translation.notes, *notes))


def translate_sheet(
    translator: Translator,
    posts: PostsLike,
    options: ReadOptions,
    translation_column: str | None,
    output: Path | None,
    format: str | None = None,
) -> SheetOutput:
    """`Translator.translate_posts`, before it is written. A bad `output` is refused before the work."""
    languages = translator.source_lang, translator.target_lang
    drafts = Drafts.read(
        as_posts(posts), replace(options, date_format="none", encoding=translator._encoding), languages
    )
    for file in translator._inputs:
        protect(file)
    if output:
        check_output(output)
        check_not_a_glossary(output)
        format_of(output, "csv" if is_tmx(output) else format)
    texts, column = drafts.posts["text"].to_list(), translation_column or drafts.target_column
    given = drafts.column(column) if column else [""] * len(texts)
    results = [Translation(*pair) for pair in zip(texts, given, strict=True)]
    wanted = [row for row, text in enumerate(given) if translation_column or not text.strip()]
    size, failure, done = REMOTE_BATCH_POSTS if is_remote(translator._model) else BATCH_POSTS, None, 0
    starts = range(0, len(wanted), size)
    try:
        for start in track(starts, "Restoring" if translation_column else "Translating", len(starts)):
            rows = wanted[start : start + size]
            batch = [texts[row] for row in rows]
            if translation_column:
                translated = restore_batch(batch, [given[row] for row in rows], translator._tags)
            else:
                translated = translator._translate(batch)
            for row, result in zip(rows, translated, strict=True):
                results[row], done = result, done + 1
    except TagsenseError as error:
        if not done:
            raise
        failure = error
    new = as_columns(translator._checked(results))
    filled = (drafts.target_column,) if drafts.target_column and not translation_column else ()
    new = new.with_columns(pl.col("translation").alias(name) for name in filled)
    keys = tuple(name for name in drafts.own.columns if name == drafts.text_column)
    keys += tuple(
        name for name in drafts.own.columns if column and name.strip().lower() == column.strip().lower()
    )
    pairs = drafts.posts.with_columns(new["translation"])
    sheet = SheetOutput(drafts.own, new, filled, posts, keys, pairs, translator._variants, with_text=True)
    if failure:
        raise UnfinishedError(
            f"{failure}; {done:,} of {len(wanted):,} posts are translated", sheet
        ) from failure
    return sheet


@overload
def translate(
    posts: str,
    source_lang: str,
    target_lang: str,
    *,
    model: str | Path | Engine | None = None,
    glossary: "GlossaryLike | None" = None,
    strategy: Strategy = "promote",
    tags: Policy = "translate",
    confidence: float | None = None,
    site: LimitSite | None = None,
    beam: int = 1,
    device: Device = "auto",
    workers: int | None = None,
    encoding: str | None = None,
) -> Translation: ...


@overload
def translate(
    posts: PathLike[str] | FrameLike | list[str],
    source_lang: str,
    target_lang: str,
    *,
    model: str | Path | Engine | None = None,
    glossary: "GlossaryLike | None" = None,
    strategy: Strategy = "promote",
    tags: Policy = "translate",
    confidence: float | None = None,
    site: LimitSite | None = None,
    beam: int = 1,
    device: Device = "auto",
    workers: int | None = None,
    encoding: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    translation_column: str | None = None,
    output: FilePath | None = None,
) -> pl.DataFrame: ...


def translate(
    posts: PostsLike,
    source_lang: str,
    target_lang: str,
    *,
    model: str | Path | Engine | None = None,
    glossary: "GlossaryLike | None" = None,
    strategy: Strategy = "promote",
    tags: Policy = "translate",
    confidence: float | None = None,
    site: LimitSite | None = None,
    beam: int = 1,
    device: Device = "auto",
    workers: int | None = None,
    encoding: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    translation_column: str | None = None,
    output: FilePath | None = None,
) -> Translation | pl.DataFrame:
    """Translate one post, or many, in one call.

    Args:
        posts: A string is always a post. A file is a `pathlib.Path`. Or a frame, or a list of texts.
        source_lang: The posts' language.
        target_lang: The language to translate into.
        model: As for `Translator`.
        glossary: As for `Translator`.
        strategy: As for `Translator`.
        tags: As for `Translator`.
        confidence: As for `Translator`.
        site: As for `Translator`.
        beam: As for `Translator`.
        device: As for `Translator`.
        workers: As for `Translator`.
        encoding: As for `Translator`.
        text_column: As for `Translator.translate_posts`.
        id_column: As for `Translator.translate_posts`.
        translation_column: As for `Translator.translate_posts`.
        output: As for `Translator.translate_posts`.

    Returns:
        A `Translation` for a string, and otherwise a frame.

    Example:
        >>> print(translate("Good night #G7", "en", "fr", model="google-t5/t5-small"))
        Bonne nuit #G7
    """
    if isinstance(posts, str) and (text_column or id_column or translation_column or output):
        raise TagsenseError("a string is translated as one post: give a file as a pathlib.Path")
    translator = Translator(
        source_lang,
        target_lang,
        model=model,
        glossary=glossary,
        strategy=strategy,
        tags=tags,
        confidence=confidence,
        site=site,
        beam=beam,
        device=device,
        workers=workers,
        encoding=encoding,
    )
    if isinstance(posts, str):
        return translator.translate(posts)
    return translator.translate_posts(
        posts,
        text_column=text_column,
        id_column=id_column,
        translation_column=translation_column,
        output=output,
    )
