"""Fit the segmenter's two models and write their weights: `python -m training.segmenter DATA`.

DATA holds `segmentation/` (tags that people split), `posts/` and `bilingual/`.
"""

import json
import sys
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import polars as pl

from tagsense.evaluation.segmentation import read_splits
from tagsense.text.normalize import key
from tagsense.text.segmentation.crf import WEIGHTS, CrfWeights, build_lexicon
from tagsense.text.segmentation.letters import TagText
from tagsense.text.segmentation.segmenter import BEAM, MARGIN
from tagsense.text.segmentation.viterbi import search
from tagsense.text.segmentation.word_lists import read_word_lists
from training.segmenter_fit import candidates, fit, joined, prior

LABELLED = {
    "stan_large_train": "en",
    "stan_large_dev": "en",
    "stanford_dev": "en",
    "boun_dev": "en",
    "hashset_manual": "en",
    "nru_hse_ru": "ru",
}
LOWERED, CAMEL_CASE, FRENCH = "lowered", "camel_case", "french_phrases"
LEAST_USES = 3
FAMOUS = 3.2
SMALL_WORDS = ("a", "and", "at", "by", "for", "in", "is", "of", "on", "the", "to", "with")
MADE_ROWS = {LOWERED: 8000, CAMEL_CASE: 8000, FRENCH: 3000}
IMPORTANCE = {LOWERED: 0.15, CAMEL_CASE: 0.4, FRENCH: 0.15}  # beside 1 for a tag that people split
STARTS = {"english": prior(features=13, hidden=6), "general": prior(features=5, hidden=0)}
FOLDS = 5


def examples(data: Path) -> pl.DataFrame:
    """Columns hashtag, gold, set, lang and fold. All spellings of a tag share a fold."""
    sets = {name: read_splits(data / "segmentation" / f"{name}.jsonl") for name in LABELLED}
    capitalised = _capitalised(data)
    made = {LOWERED: capitalised.str.to_lowercase(), CAMEL_CASE: capitalised, FRENCH: _french_phrases(data)}
    sets |= {name: _run_together(phrases, MADE_ROWS[name]) for name, phrases in made.items()}
    languages = LABELLED | {LOWERED: "en", CAMEL_CASE: "en", FRENCH: "fr"}
    rows = pl.concat(
        part.with_columns(set=pl.lit(name), lang=pl.lit(languages[name])) for name, part in sets.items()
    )
    folds = pl.Series([zlib.crc32(key(tag).encode()) % FOLDS for tag in rows["hashtag"]])
    return rows.with_columns(fold=folds).sort("lang", maintain_order=True)


def _texts(files: Iterator[Path]) -> pl.Series:
    return pl.concat(pl.read_ndjson(file, schema={"text": pl.String}) for file in sorted(files))["text"]


def _run_together(phrases: pl.Series, count: int) -> pl.DataFrame:
    gold = phrases.unique().sort().sample(count, seed=0)
    return pl.DataFrame(
        {"hashtag": gold.str.replace_all(" ", ""), "gold": gold.reshape((-1, 1)).arr.to_list()}
    )


def _capitalised(data: Path) -> pl.Series:
    """Whoever writes #GoodMorning has labelled #goodmorning. Each tag's usual capitals decide."""
    tags = _texts((data / "posts").iterdir()).str.extract_all(r"#([A-Z][a-z]+)+\b").explode().drop_nulls()
    uses = tags.rename("tag").value_counts().filter(pl.col("count") >= LEAST_USES)
    usual = uses.sort("count", "tag").filter(pl.col("tag").str.to_lowercase().is_last_distinct())
    phrases = usual["tag"].str.replace_all("#?([A-Z])", " $1").str.strip_chars()
    lexicon = read_word_lists("en", web=True).words.filter(pl.col("zipf") >= 2.5)
    common = set(lexicon["word"])
    names = dict(lexicon.filter(dictionary=0).select("word", "zipf").iter_rows())

    def corrected(phrase: str) -> Iterator[str]:
        """The capitals mislead in #HealthforAll and #Androidgames, and in #YouTube, which is one word."""
        words = phrase.split()
        rare = [word for word in map(str.lower, words) if word not in common]
        if any(word.endswith(SMALL_WORDS) or len(word) >= 10 for word in rare):
            return
        for left, right in pairwise(words):
            fame = names.get((left + right).lower(), 0)
            if 0 < fame < FAMOUS:
                return
            phrase = phrase.replace(f"{left} {right}", left + right) if fame else phrase
        yield phrase

    return pl.Series([label for phrase in phrases for label in corrected(phrase)])


def _french_phrases(data: Path) -> pl.Series:
    """One to four words of running text, ending in a long one; every other phrase loses its accents."""
    texts = _texts((data / "bilingual").glob("*.fr.jsonl.gz")).str.replace_all(r"\S*[#@/]\S*", ".")
    texts = texts.str.replace_all(r"(?i)aujourd.hui", "aujourdhui").str.replace_all("['’]", " ")
    phrases = pl.concat(texts.str.extract_all(rf"\b(\p{{L}}+ ){{{n}}}\p{{L}}{{3,}}\b") for n in range(4))
    phrases = phrases.explode().drop_nulls()
    plain = phrases.str.normalize("NFD").str.replace_all(r"\p{M}", "")
    return pl.concat([phrases.gather_every(2), plain.gather_every(2, 1)]).str.to_lowercase()


class Trainer:
    """The general model learns from every language, with English stripped of its web counts."""

    def __init__(self, name: str, rows: pl.DataFrame) -> None:
        english = name == "english"
        self.rows = rows.filter(lang="en") if english else rows
        self._start = STARTS[name]
        parts = self.rows.partition_by("lang", as_dict=True)
        self._sources = {lang: read_word_lists(lang, web=english) for (lang,) in parts}
        self._candidates = joined(
            [candidates(part, self._sources[lang], self._start) for (lang,), part in parts.items()]
        )

    def fit(self, held_out: int | None = None) -> CrfWeights:
        importance = self.rows["set"].replace_strict(IMPORTANCE, default=1.0).to_numpy()
        return fit(
            self._candidates, importance * self.rows["fold"].ne_missing(held_out).to_numpy(), self._start
        )

    def cross_validate(self, languages: list[str]) -> pl.DataFrame:
        """The rows of these languages, each with the `words` that weights fitted on the other folds find."""
        found = []
        for fold in range(FOLDS):
            weights = self.fit(fold)
            for lang in languages:
                rows = self.rows.filter(fold=fold, lang=lang)
                written = TagText.many(rows["hashtag"])
                paths = search(written.letters, build_lexicon(self._sources[lang], weights), BEAM, MARGIN)
                found.append(rows.with_columns(words=written.word_lists(paths.starts[0])))
        return pl.concat(found)


def main(data: Path) -> None:
    rows = examples(data)
    models = []
    for name in STARTS:
        fitted = Trainer(name, rows).fit()._asdict()
        lines = (f'    "{part}": {json.dumps(values.round(3).tolist())}' for part, values in fitted.items())
        models.append(f'  "{name}": {{\n' + ",\n".join(lines) + "\n  }")
    WEIGHTS.write_text("{\n" + ",\n".join(models) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
