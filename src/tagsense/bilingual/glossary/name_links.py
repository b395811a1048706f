"""Find in pairs of posts which handles, links and names stand for which."""

import re
from collections import Counter

import polars as pl

from tagsense.bilingual.glossary.entries import ADDRESS_KINDS, entry_key
from tagsense.bilingual.wording import Language, letters, token_table

ONE_OFF_LINK = (
    r"(?i)^(https?://)?(\w+\.)?(t\.co|bit\.ly|ow\.ly|buff\.ly|lnkd\.in|tinyurl\.com|twimg\.com|pscp\.tv|fb\.me"
    r"|youtu\.be|(twitter|x|facebook|instagram|youtube|tiktok|linkedin)\.com|bsky\.app)/"
)
"""A short link, or one to a post or its media: it is made anew for each language, and has no lasting twin."""

# Guesses, checked by reading the terms that they give on English and French feeds.
_FEWEST_PAIRS = 4
_LEAST_DICE = 0.8
_MOST_NAMES = 500
_MOST_EXAMPLES = 50

_CAPITALISED = r"\p{Lu}\p{Ll}+(?:-\p{L}+)*"
# In mid-sentence, where a capital marks a name.
_NAME = rf"\b\p{{Ll}}+ {_CAPITALISED}(?: (?:\p{{Ll}}{{2,3}} )?{_CAPITALISED}){{1,5}}\b"
_NOT_WORDS = r"\S*(?:[#@]|://)\S*"
_CLAUSE = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


def twin_uses(pairs: pl.DataFrame) -> pl.DataFrame:
    """Each handle and link of a source post, as `pair`, `kind`, `source` and `target` (null if lost).

    Those that the translation does not repeat are paired in order, if it has as many others.
    """
    source, target = (_addresses(pairs[side]) for side in ("source", "target"))
    on, nth = ["pair", "kind", "key"], pl.int_range(pl.len()).over("pair", "kind")
    left, right = (
        one.join(other, on=on, how="anti", maintain_order="left").with_columns(
            nth=nth, of=pl.len().over("pair", "kind")
        )
        for one, other in ((source, target), (target, source))
    )
    swapped = left.join(right, on=["pair", "kind", "nth", "of"], how="left")
    parts = (source.join(target, on=on), swapped)
    return pl.concat(part.select("pair", "kind", source="text", target="text_right") for part in parts)


def _addresses(texts: pl.Series) -> pl.DataFrame:
    kinds = {kind.value: name for kind, name in ADDRESS_KINDS.items()}
    tokens = token_table(texts).filter(
        pl.col("kind").is_in([*kinds]), ~pl.col("text").str.contains(ONE_OFF_LINK)
    )
    keys = [entry_key(kinds[kind], text) for kind, text in tokens.select("kind", "text").iter_rows()]
    return tokens.select(
        "pair",
        "text",
        pl.col("kind").replace_strict(kinds, return_dtype=pl.String),
        key=pl.Series(keys, dtype=pl.String),
    ).unique(["pair", "kind", "key"], keep="first", maintain_order=True)


def term_uses(pairs: pl.DataFrame, source: Language, target: Language) -> pl.DataFrame:
    """The same for names of several capitalised words that are nearly always translated one way."""
    sources, targets = (pairs[side].str.replace_all(_NOT_WORDS, ".") for side in ("source", "target"))
    found = pl.DataFrame({"name": sources.str.extract_all(_NAME)}).with_row_index("pair").explode("name")
    found = found.with_columns(pl.col("name").str.replace(r"^\S+ ", ""))
    names = found.drop_nulls().unique(maintain_order=True).group_by("name", maintain_order=True).agg("pair")
    names = names.sort(pl.col("pair").list.len(), descending=True, maintain_order=True).head(_MOST_NAMES)
    lowered = targets.str.to_lowercase().str.replace_all("’", "'")
    rows = []
    for name, holders in names.iter_rows():
        examples = targets.gather(holders).unique(maintain_order=True).head(_MOST_EXAMPLES)
        if len(examples) < _FEWEST_PAIRS or source.is_function_word(name.split()[0]):
            continue
        phrase = _commonest_phrase(examples, len(source.content_words(name.split())), target)
        if not phrase or set(map(letters, phrase.split())) <= set(map(letters, name.split())):
            continue
        has_name = sources.str.to_lowercase().str.contains(name.lower(), literal=True)
        has_phrase = lowered.str.contains(phrase.lower().replace("’", "'"), literal=True)
        both, either = int((has_name & has_phrase).sum()), int(has_name.sum()) + int(has_phrase.sum())
        if 2 * both >= _LEAST_DICE * either:
            rows += [(pair, "term", name, phrase if has_phrase[pair] else None) for pair in holders]
    schema = {"pair": pl.Int32, "kind": pl.String, "source": pl.String, "target": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def _commonest_phrase(texts: pl.Series, size: int, language: Language) -> str | None:
    """The phrase of `size` content words that most of the texts hold, unless another is as common."""
    counts = Counter[str]()
    for text in texts:
        phrases = []
        for clause in _CLAUSE.findall(text.replace("'", "’")):
            words = [word for word in _WORD.finditer(clause) if not language.is_function_word(word[0])]
            phrases += [clause[a.start() : b.end()] for a, b in zip(words, words[size - 1 :], strict=False)]
        counts.update(dict.fromkeys(phrases, 1))
    (phrase, count), (_, runner_up), *_ = [*counts.most_common(2), ("", 0), ("", 0)]
    return phrase if count >= _LEAST_DICE * len(texts) and count > runner_up else None
