"""`check`: all the checks of a translation against its post. They need no model."""

from collections.abc import Iterator, Sequence, Sized
from pathlib import Path
from typing import Literal

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import protecting
from tagsense.bilingual.checking.findings import Finding, corrected, findings_column
from tagsense.bilingual.checking.glossary_parts import GlossaryChecker
from tagsense.bilingual.checking.quantities import quantity_findings, quantity_reader
from tagsense.bilingual.glossary.entries import EntryKind
from tagsense.bilingual.glossary.lookup import Glossary, GlossaryLike
from tagsense.bilingual.pairs import read_sheets
from tagsense.bilingual.sheet_output import SheetOutput
from tagsense.bilingual.sheets import Languages, SheetLike, language_pair
from tagsense.bilingual.wording import token_table
from tagsense.tables.arguments import FilePath
from tagsense.text.frequencies import zipf
from tagsense.text.languages import same_language, word_list_code
from tagsense.text.length import LIMITS, lengths, may_be_over
from tagsense.text.tokens import Kind

LimitSite = Literal["x", "mastodon", "bluesky"]
Row = tuple[int, Finding]

MOST_PARTS = 200  # hashtags, handles, links or numbers in one post: each is compared with each

_KINDS: dict[EntryKind, list[int]] = {
    "hashtag": [Kind.HASHTAG.value],
    "handle": [Kind.MENTION.value],
    "link": [Kind.URL.value, Kind.EMAIL.value],
}
_NOT_PROSE = [kind for kinds in _KINDS.values() for kind in kinds]

# X's exports end a post with links to its pictures and the post that it quotes, which X does not count.
_ATTACHMENTS = r"(\s*(pic\.(twitter|x)\.com/\w+|https://(twitter|x)\.com/\w+/status/\S+))+\s*…?$"
_NO_QUANTITIES = (
    r"\b(k?m|CO)[23]\b|(^|\s)\(?\d{0,2}/(\d{1,2}|\.\.\.)\)?[\s|]*$"  # units, and a thread's `1/3`
)

# Evidence that copied words were left untranslated, in Zipf units. Chosen on English and French pairs.
_MOST_FROM_A_WORD = 1.5
_CAPITALISED = 0.25  # such words are often names
_ENOUGH = 2.4
_WITHOUT_LISTS = 0.7  # for each word, where a language has no word list


class Checker:
    def __init__(self, languages: Languages, glossary: Glossary, site: LimitSite | None = None) -> None:
        if site is not None and site not in LIMITS:
            raise TagsenseError(f"`site=` must be one of {', '.join(LIMITS)}, and not {site!r}")
        self.languages, self.site = languages, site
        self._by_glossary = GlossaryChecker(glossary, languages)

    def findings(self, sources: Sequence[str], translations: Sequence[str]) -> list[list[Finding]]:
        """The findings for each pair."""
        texts = [pl.Series(side, dtype=pl.String).str.normalize("NFC") for side in (sources, translations)]
        tokens = [token_table(side) for side in texts]
        rows: list[list[Finding]] = [[] for _ in sources]
        for row, finding in (
            *self._glossary_parts(texts, tokens),
            *self._quantities(texts, tokens),
            *self._untranslated(texts[1], *tokens),
            *self._too_long(*texts),
        ):
            rows[row].append(finding)
        for row, (source, translation) in enumerate(zip(sources, translations, strict=True)):
            if source.strip() and not translation.strip():
                rows[row] = [Finding("untranslated", "there is no translation")]
            elif translation.strip() and not source.strip():
                rows[row] = [Finding("no_source", "there is no post to check the translation against")]
        return rows

    def _glossary_parts(self, texts: list[pl.Series], tokens: list[pl.DataFrame]) -> Iterator[Row]:
        for kind, members in _KINDS.items():
            before, after = (_by_post(side, members) for side in tokens)
            for row in before.keys() | after.keys():
                both = before.get(row, []), after.get(row, [])
                yield from _within_limit(row, both, f"{kind}s", self._by_glossary.findings(kind, *both))
        for row, pair in enumerate(zip(*texts, strict=True)):
            yield from ((row, finding) for finding in self._by_glossary.term_findings(*pair))

    def _quantities(self, texts: list[pl.Series], tokens: list[pl.DataFrame]) -> Iterator[Row]:
        readers = [quantity_reader(lang) for lang in self.languages]
        quantities = [readers[side].read(_prose(texts[side], tokens[side])) for side in (0, 1)]
        tags = [_by_post(side, [Kind.HASHTAG.value, Kind.MENTION.value]) for side in tokens]
        for row, both in enumerate(zip(*quantities, strict=True)):
            if any(both):
                named = " ".join(tags[0].get(row, ())), " ".join(tags[1].get(row, ()))
                yield from _within_limit(
                    row, both, "numbers", quantity_findings(both[0], both[1], readers[1], named)
                )

    def _untranslated(self, texts: pl.Series, source: pl.DataFrame, target: pl.DataFrame) -> Iterator[Row]:
        """Runs of words that are copied from the post, and are commoner in its language than in the other."""
        if same_language(*self.languages):
            return
        source, target = _with_neighbours(source), _with_neighbours(target)
        words = _copied_words(source, target)
        if all(map(word_list_code, self.languages)):
            here, there = (pl.Series(zipf(words["key"], lang)) for lang in self.languages)
            lead = (here - there).clip(-_MOST_FROM_A_WORD, _MOST_FROM_A_WORD)
        else:
            lead = pl.repeat(_WITHOUT_LISTS, words.height, eager=True)
        capital, evidence = pl.col("text").str.contains(r"^\p{Lu}"), pl.col("evidence")
        weight = pl.when(capital & (pl.col("before") != "")).then(_CAPITALISED).otherwise(1.0)
        runs = (
            words.with_columns(capital=capital, evidence=weight * lead)
            .group_by("pair", "run", maintain_order=True)
            .agg(
                pl.col("start").min(), pl.col("end").max(), evidence.sum(), pl.col("capital").mean(), pl.len()
            )
        )
        is_whole_post = (pl.col("len") == pl.col("words")) & (evidence > 1)
        needed = pl.when(pl.col("capital") > 0.5).then(2 * _ENOUGH).otherwise(_ENOUGH)
        found = runs.join(target.group_by("pair").len("words"), on="pair", maintain_order="left").filter(
            is_whole_post | ((pl.col("len") > 1) & (evidence >= needed))
        )
        for row, start, end in found.select("pair", "start", "end").iter_rows():
            left = texts[row][start:end]
            yield row, Finding("untranslated", f"left untranslated: {left}", left)

    def _too_long(self, sources: pl.Series, translations: pl.Series) -> Iterator[Row]:
        """Without a site, for the strictest one that the post itself fits."""
        sources, translations = (side.str.replace(_ATTACHMENTS, "") for side in (sources, translations))
        for row in may_be_over(translations).arg_true():
            after = lengths(translations[row])
            if any(after[site] > limit for site, limit in LIMITS.items()):
                before, sites = lengths(sources[row]), sorted(LIMITS, key=LIMITS.__getitem__)
                fitting = [site for site in sites if before[site] <= LIMITS[site]] or sites[-1:]
                site = self.site or fitting[0]
                if (over := after[site] - LIMITS[site]) > 0:
                    message = f"too long for {site.capitalize()}: {after[site]:,} of {LIMITS[site]}"
                    yield row, Finding("too_long", f"{message}; cut {over:,}")


def _by_post(tokens: pl.DataFrame, kinds: list[int]) -> dict[int, list[str]]:
    return dict(tokens.filter(pl.col("kind").is_in(kinds)).group_by("pair").agg("text").iter_rows())


def _prose(texts: pl.Series, tokens: pl.DataFrame) -> pl.Series:
    """The texts with a bar in place of each hashtag, handle and link."""
    prose = texts.to_list()
    spans = tokens.filter(pl.col("kind").is_in(_NOT_PROSE)).select("pair", "start", "end").reverse()
    for row, start, end in spans.iter_rows():
        prose[row] = f"{prose[row][:start]}|{prose[row][end:]}"
    return pl.Series(prose, dtype=pl.String).str.replace_all(_NO_QUANTITIES, "|")


def _with_neighbours(tokens: pl.DataFrame) -> pl.DataFrame:
    """The words, each with the word `before` it, which is empty at the start of a sentence."""
    is_word = pl.col("kind") == Kind.WORD.value
    stops = pl.col("text").str.contains(r"^\p{Sentence_Terminal}")
    word = pl.when(is_word).then(pl.col("key").str.replace_all("’", "'")).otherwise(pl.lit(""))
    kept = tokens.filter(is_word | stops).with_columns(key=word)
    is_first = pl.col("pair") != pl.col("pair").shift(fill_value=-1)
    return kept.with_columns(
        before=pl.when(is_first).then(pl.lit("")).otherwise(pl.col("key").shift())
    ).filter(is_word)


def _copied_words(source: pl.DataFrame, target: pl.DataFrame) -> pl.DataFrame:
    """The translation's words that the post has too. Those that follow each other in both share a `run`."""
    on = ["pair", "before", "key"]
    bigrams = source.filter(pl.col("before") != "").select(*on, follows=True).unique()
    return (
        target.join(bigrams, on=on, how="left", maintain_order="left")
        .with_columns(run=pl.col("follows").is_null().cum_sum())
        .join(source, on=["pair", "key"], how="semi", maintain_order="left")
    )


def _within_limit(row: int, both: Sequence[Sized], what: str, findings: Iterator[Finding]) -> Iterator[Row]:
    if max(map(len, both)) > MOST_PARTS:
        findings = iter([Finding("unchecked", f"its {what} were not checked: it has over {MOST_PARTS}")])
    return ((row, finding) for finding in findings)


def check(
    sheet: SheetLike | list[tuple[str, str]],
    source_lang: str,
    target_lang: str,
    *,
    glossary: "GlossaryLike | None" = None,
    site: LimitSite | None = None,
    output: FilePath | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Check translations for slips in hashtags, handles, links, terms, numbers and length.

    Args:
        sheet: A file or frame with a column for each language, a TMX file, or a list of
            (post, translation).
        source_lang: The posts' language.
        target_lang: The translations' language.
        glossary: One glossary or term list, or several.
        site: Whose length limit applies. By default, the strictest that the post itself fits.
        output: A file to write the rows to. From a workbook to `.xlsx`, it is a copy with two more columns.
        encoding: The files' encoding, if it is not UTF-8.

    Returns:
        The sheet's rows and columns, then `findings`, a list of `kind`, `message`, `found` and `fix`,
        and `corrected`, the translation with those fixes made (null where there is none).

    Example:
        >>> rows = check([("Win $500 by 2 p.m.", "Gagnez 900 $ avant 14 h")], "en", "fr")
        >>> rows["corrected"].to_list()
        ['Gagnez 500 $ avant 14 h']
    """
    with protecting():
        checked = check_sheet(sheet, language_pair(source_lang, target_lang), glossary, site, encoding)
        if output is not None:
            checked.write(Path(output))
    return checked.frame()


def check_sheet(
    sheet: SheetLike | list[tuple[str, str]],
    languages: Languages,
    glossary: "GlossaryLike | None",
    site: LimitSite | None,
    encoding: str | None,
) -> SheetOutput:
    terms = Glossary.read({} if glossary is None else glossary, *languages, encoding=encoding)
    checker = Checker(languages, terms, site)
    (read,) = read_sheets(sheet, languages, encoding)
    sources, translations = (read.table[side].fill_null("") for side in read.asked_sides)
    findings = checker.findings(sources.to_list(), translations.to_list())
    fixed = [corrected(*row) for row in zip(translations, findings, strict=True)]
    new = pl.DataFrame([findings_column(findings), pl.Series("corrected", fixed, pl.String)])
    # The results of an earlier check are replaced.
    earlier = [name for name in new.columns if name in read.table and "findings" in read.table]
    pairs = pl.DataFrame({"text": sources, "translation": translations})
    return SheetOutput(
        read.table, new, tuple(earlier), sheet, read.asked_sides, pairs, languages, place=read.place
    )
