"""Fine-tune a translation model on a team's own pairs, as the paper trains its system on the feeds."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import polars as pl

from tagsense.base.errors import TagsenseError, require
from tagsense.base.folders import write_folder
from tagsense.base.progress import inform, track, warn
from tagsense.base.workers import cores
from tagsense.bilingual.glossary.learning import learn_glossary
from tagsense.bilingual.glossary.lookup import Glossary
from tagsense.bilingual.pairs import PairsLike, read_pairs
from tagsense.bilingual.sheets import language_pair
from tagsense.bilingual.translation import models
from tagsense.bilingual.translation.ctranslate import CTranslate2Engine, Device
from tagsense.bilingual.translation.placeholders import GUARDED, mask
from tagsense.bilingual.translation.scores import Scores, score
from tagsense.bilingual.translation.sentences import Sentence, sentences_of
from tagsense.bilingual.translation.subwords import Subwords, is_marian
from tagsense.bilingual.translation.translator import Translator, is_remote
from tagsense.bilingual.wording import Language, plain, without_year
from tagsense.tables.arguments import FilePath
from tagsense.text.length import weight

Example = tuple[list[int], list[int]]

FEWEST_PAIRS = 50
MOST_HELD_OUT = 200  # pairs, or a tenth of them
# Usual values for fine-tuning these families with Adam. T5's was tried on English and French pairs.
T5_LEARNING_RATE, MARIAN_LEARNING_RATE = 5e-4, 5e-5
WARM_UP = 0.05  # of the steps
BATCH_TOKENS = 640  # of the longer side, padding included
LONGEST_EXAMPLE = 128  # tokens
LENGTH_RATIOS = (0.5, 2.0)  # beyond these, two sentences are no translation of each other
_IGNORED = -100  # the label that the loss skips


@dataclass(frozen=True)
class Adaptation:
    """What `adapt` wrote, and how the model scores on the held-out pairs `before` and `after`."""

    path: Path
    trained: int
    """Pairs of posts."""
    held_out: int
    before: Scores
    after: Scores

    @property
    def improved(self) -> bool:
        """Whether BLEU rose."""
        return self.after.bleu > self.before.bleu

    @property
    def scores(self) -> pl.DataFrame:
        """A row for before and one for after."""
        rows = (
            {"model": name, **asdict(it)} for name, it in (("before", self.before), ("after", self.after))
        )
        return pl.DataFrame(rows).with_columns(pl.col(pl.Float64).round(1))


def adapt(
    pairs: PairsLike,
    source_lang: str,
    target_lang: str,
    output: FilePath,
    *,
    model: str | Path | None = None,
    epochs: int = 1,
    device: Device = "auto",
    workers: int | None = None,
    seed: int = 0,
    encoding: str | None = None,
) -> Adaptation:
    """Fine-tune a model on a team's posts and their translations. Needs the extra `translate`.

    Args:
        pairs: What `align` gave, side-by-side sheets or TMX files; or a list of (post, translation).
        source_lang: The posts' language.
        target_lang: The translations' language.
        output: The folder to write, which is then a `model` for `Translator`.
        model: The Marian or T5 model to start from, by hub name or folder. By default Opus-MT's.
        epochs: Passes over the pairs.
        device: `auto` takes a GPU where there is one.
        workers: CPU threads. By default one for each core.
        seed: Decides which pairs are held out, and the order of the others.
        encoding: The files' encoding, if it is not UTF-8.

    Returns:
        The scores before and after, on pairs that were not trained on.

    Example:
        >>> adapt("pairs.csv", "en", "fr", "our-model", model="google-t5/t5-small").improved
        True
    """
    languages, variants = language_pair(source_lang, target_lang), (source_lang, target_lang)
    model = model or models.default_model(*variants)
    if is_remote(model) or models.is_adapted(model) or (Path(model) / "model.bin").is_file():
        raise TagsenseError(
            f"{model} cannot be trained: name the original Marian or T5 model, with all the pairs"
        )
    if epochs < 1:
        raise TagsenseError("`epochs=` must be 1 or more")
    rows = read_pairs(pairs, languages, encoding).select("source", "target")
    train, test = _split(rows, seed)

    def scores(engine: CTranslate2Engine) -> Scores:
        translator = Translator(*variants, model=engine, glossary=glossary)
        return score(map(str, translator.translate_many(test["source"])), test["target"])

    with write_folder(Path(output), models.ADAPTED) as draft:
        glossary = _glossary(train, languages)
        inform(f"Scoring {model} on {test.height:,} held-out pairs.")
        engine = CTranslate2Engine(*variants, model, device=device, workers=workers)
        before, subwords, is_t5 = scores(engine), engine.subwords, not is_marian(engine.folder)
        del engine
        source, target = map(Language, languages)
        sentences = [*sentence_pairs(train, source, target, subwords), *_tag_pairs(glossary, source, target)]
        inform(f"Training on {len(sentences):,} sentences from {train.height:,} pairs.")
        trainer = _Trainer(models.original_folder(model), device, workers or cores())
        rate = T5_LEARNING_RATE if is_t5 else MARIAN_LEARNING_RATE
        trainer.fit(_batches(trainer.encode(sentences, subwords), epochs, random.Random(seed)), rate)
        trainer.save(draft.scratch)
        del trainer
        models.convert(draft.scratch, draft.files.root / "model", str(model))
        after = scores(
            CTranslate2Engine(*variants, draft.files.root / "model", device=device, workers=workers)
        )
        _glossary(rows, languages).to_frame().write_parquet(draft.files.root / "glossary.parquet")
        settings = {"model": str(model), "languages": list(languages), "epochs": epochs, "seed": seed}
        draft.about.update(settings, pairs=train.height, before=asdict(before), after=asdict(after))
    result = Adaptation(Path(output), train.height, test.height, before, after)
    if not result.improved:
        warn(f"The result is no better (BLEU {before.bleu:.1f}, then {after.bleu:.1f}): keep using {model}.")
    return result


def _split(pairs: pl.DataFrame, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Pairs to train on, and pairs whose post is not among them."""
    distinct = pairs.unique("source", keep="last", maintain_order=True)
    if distinct.height < FEWEST_PAIRS:
        raise TagsenseError(f"adapting needs {FEWEST_PAIRS} different pairs, and there are {distinct.height}")
    shuffled = distinct[random.Random(seed).sample(range(distinct.height), distinct.height)]
    held_out = min(distinct.height // 10, MOST_HELD_OUT)
    return shuffled[held_out:], shuffled[:held_out]


def _glossary(pairs: pl.DataFrame, languages: tuple[str, str]) -> Glossary:
    has_tags = pairs["source"].str.contains(r"(^|\s)[#＃]\p{L}").any()
    return learn_glossary(pairs.rows(), *languages) if has_tags else Glossary({}, languages)


def sentence_pairs(
    pairs: pl.DataFrame, source: Language, target: Language, subwords: Subwords
) -> Iterator[tuple[str, str]]:
    """Sentences as translation gives them to the model, from the pairs that have as many on each side."""
    sides = (
        _sentences(pairs[side].to_list(), lang, subwords)
        for side, lang in (("source", source), ("target", target))
    )
    for ours, theirs in zip(*sides, strict=True):
        for first, second in zip(ours, theirs, strict=True) if len(ours) == len(theirs) else ():
            texts = first.prompt(), second.prompt()
            ratio = (weight(texts[1]) + 15) / (weight(texts[0]) + 15)  # short sentences vary more
            if (
                len(first.placeholders) == len(second.placeholders)
                and LENGTH_RATIOS[0] < ratio < LENGTH_RATIOS[1]
            ):
                yield texts


def _sentences(texts: list[str], language: Language, subwords: Subwords) -> list[list[Sentence]]:
    posts = mask(texts, GUARDED, regions=True, lang=language.code, reads=subwords.reads)
    inline = [held for post in posts for held in post.hashtags if held.inline]
    phrases = language.phrases(list({held.text: None for held in inline}))
    for held in inline:
        held.words = language.as_words(held.text, phrases.get(held.text))
    return [[sentence for sentence in sentences_of(post) if sentence.has_words] for post in posts]


def _tag_pairs(glossary: Glossary, source: Language, target: Language) -> Iterator[tuple[str, str]]:
    """Translated hashtags as the headings that the model is asked for when a hashtag is new."""
    tags = {f"#{it.source}": f"#{it.target}" for it in glossary if it.kind == "hashtag" and it.target}
    ours, theirs = source.phrases([*tags]), target.phrases([*tags.values()])
    for tag, words in ours.items():
        if tags[tag] in theirs and plain(tag) != plain(tags[tag]):
            yield source.title(words), target.join(without_year(theirs[tags[tag]]))


def _batches(examples: list[Example], epochs: int, generator: random.Random) -> list[list[Example]]:
    """Examples of like length go together, so that little is padding."""
    steps = []
    for _ in range(epochs):
        batches = []
        shuffled = generator.sample(examples, len(examples))
        ranked = sorted(shuffled, key=lambda it: (_padded(max(map(len, it))), len(it[0])))
        for length, group in groupby(ranked, key=lambda it: _padded(max(map(len, it)))):
            alike, size = list(group), BATCH_TOKENS // length
            batches += [alike[start : start + size] for start in range(0, len(alike), size)]
        steps += generator.sample(batches, len(batches))
    return steps


def _padded(length: int) -> int:
    """Few distinct lengths: torch keeps a kernel for each shape, and gigabytes if there are thousands."""
    step = 4 if length <= 48 else 16
    return -(-length // step) * step


def _filled(rows: Sequence[list[int]], padding: int) -> list[list[int]]:
    length = _padded(max(map(len, rows)))
    return [row + [padding] * (length - len(row)) for row in rows]


class _Trainer:
    """All that needs torch. To save time, the embeddings stay frozen and dropout is off."""

    def __init__(self, folder: Path, device: Device, threads: int) -> None:
        self.torch, self.threads = require("torch", "translate"), threads
        transformers = require("transformers", "translate")
        transformers.logging.disable_progress_bar()
        self.device = "cuda" if device != "cpu" and self.torch.cuda.is_available() else "cpu"
        with models.quiet():
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            self.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype="float32")
        self.model.to(self.device).eval()
        self.model.get_input_embeddings().requires_grad_(False)
        self.model.get_output_embeddings().requires_grad_(False)

    def encode(self, sentences: Sequence[tuple[str, str]], subwords: Subwords) -> list[Example]:
        examples = []
        for source, target in sentences:
            pieces = [piece for piece in subwords.encode(source) if piece != "</s>"]
            labels = self.tokenizer(text_target=subwords.readable(target))["input_ids"]
            if max(len(pieces), len(labels)) < LONGEST_EXAMPLE:
                examples.append((self.tokenizer.convert_tokens_to_ids([*pieces, "</s>"]), labels))
        if not examples:
            raise TagsenseError(
                "no sentence of the pairs has its translation beside it: check that they are aligned"
            )
        return examples

    def fit(self, batches: list[list[Example]], rate: float) -> None:
        torch, steps = self.torch, len(batches)
        weights = [weight for weight in self.model.parameters() if weight.requires_grad]
        optimizer = torch.optim.AdamW(weights, rate, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer,
            lambda step: min((step + 1) / (WARM_UP * steps + 1), (steps - step) / steps / (1 - WARM_UP)),
        )
        threads = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            for batch in track(batches, "Training", steps):
                self._loss(batch).backward()
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
        finally:
            torch.set_num_threads(threads)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _loss(self, batch: list[Example]) -> Any:
        torch, pad = self.torch, self.tokenizer.pad_token_id
        sources, labels = (
            torch.tensor(_filled(side, value), device=self.device)
            for side, value in zip(zip(*batch, strict=True), (pad, _IGNORED), strict=True)
        )
        with torch.autocast(self.device, torch.bfloat16, enabled=self._has_bfloat16()):
            return self.model(
                input_ids=sources, attention_mask=sources != pad, labels=labels, use_cache=False
            ).loss

    def _has_bfloat16(self) -> bool:
        """In hardware it is three times as fast as float32. Emulated, it is far slower."""
        if self.device == "cuda":
            return self.torch.cuda.is_bf16_supported(including_emulation=False)
        return any(self.torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
