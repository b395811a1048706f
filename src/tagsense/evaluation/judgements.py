"""Labels from one or several judges, kept only where all agree (Ferragina et al., section 6)."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.progress import warn
from tagsense.meaning.topics.classify import topic_keys
from tagsense.tables.arguments import TableLike, is_sheet, table_of
from tagsense.text.normalize import keys

Sheets = TableLike | Sequence[TableLike]
"""One table of answers, or one from each judge."""

_NO_ANSWER = ["", "skip", "none", "n/a", "-"]
_YES_OR_NO = {
    **dict.fromkeys(("1", "1.0", "yes", "y", "true", "related"), "yes"),
    **dict.fromkeys(("0", "0.0", "no", "n", "false", "unrelated", "not related"), "no"),
}


def agreed_topics(sheets: Sheets, encoding: str | None = None) -> pl.DataFrame:
    """hashtag, topic."""
    return _agreed(_answers(sheets, ["hashtag"], "topic", encoding), ["hashtag"]).select(
        "hashtag", topic="answer"
    )


def agreed_pairs(sheets: Sheets, encoding: str | None = None) -> pl.DataFrame:
    """a, b, related, and subset if the sheet names one."""
    answers = _answers(sheets, ["a", "b"], "related", encoding)
    odd = answers.filter(~pl.col("answer").is_in([*_YES_OR_NO, *_NO_ANSWER]))
    if len(odd):
        a, b, answer = odd.select("a", "b", "answer").row(0)
        raise TagsenseError(f"the pair {a}, {b} is judged {answer!r}: write 1 or 0, yes or no, or skip")
    pairs = _agreed(answers.with_columns(pl.col("answer").replace(_YES_OR_NO)), ["a", "b"])
    return pairs.select("a", "b", "subset", related=pl.col("answer") == "yes")


def _answers(sheets: Sheets, subject: list[str], question: str, encoding: str | None) -> pl.DataFrame:
    """One row for each subject and judge: a filled column such as `topic`, `topic 2` or `judge_1`."""
    found = []
    several = isinstance(sheets, list | tuple) and sheets and all(map(is_sheet, sheets))
    for sheet in cast("Sequence[TableLike]", sheets if several else [sheets]):
        needed = subject if is_sheet(sheet) else [*subject, question]
        table = table_of(sheet, needed, optional=[question, "subset"], encoding=encoding)
        name = sheet if isinstance(sheet, str | Path) else "the table"
        judges = [column for column in table.columns if re.match(rf"judge|{question}($|[\W_\d])", column)]
        judges = [column for column in judges if table[column].is_not_null().any()]
        if not judges:
            raise TagsenseError(
                f"{name} has no answers: fill a column named {question}, or judge_1, judge_2, ..."
            )
        subset = pl.col("subset").str.to_uppercase() if "subset" in table.columns else pl.lit(None, pl.String)
        table = table.with_columns(*(keys(table[column].fill_null("")) for column in subject), subset=subset)
        found.append(table.unpivot(judges, index=[*subject, "subset"], value_name="answer").drop("variable"))
    answers = pl.concat(found)
    return answers.with_columns(topic_keys(answers["answer"].fill_null("")))


def _agreed(answers: pl.DataFrame, subject: list[str]) -> pl.DataFrame:
    answer = pl.col("answer")
    rows = answers.group_by(subject, maintain_order=True).agg(
        answer.first(),
        pl.col("subset").first(),
        agreed=(answer.n_unique() == 1) & ~answer.first().is_in(_NO_ANSWER),
    )
    kept = rows.filter("agreed")
    if kept.is_empty():
        raise TagsenseError("there is no row on which all judges gave the same answer")
    if len(kept) < len(rows):
        warn(f"Kept the {len(kept):,} of {len(rows):,} rows on which all judges gave the same answer.")
    return kept
