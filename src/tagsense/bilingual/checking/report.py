"""`check`: a sheet of posts and translations, with the findings beside each row."""

from pathlib import Path

import polars as pl

from tagsense.base.outputs import protecting
from tagsense.bilingual.checking.checks import Checker, LimitSite
from tagsense.bilingual.checking.findings import corrected, findings_column
from tagsense.bilingual.glossary.lookup import Glossary, GlossaryLike
from tagsense.bilingual.pairs import read_sheets
from tagsense.bilingual.sheet_output import SheetOutput
from tagsense.bilingual.sheets import Languages, SheetLike, language_pair
from tagsense.tables.arguments import FilePath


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
    return SheetOutput(read.table, new, tuple(earlier), sheet, read.asked_sides, pairs, languages)
