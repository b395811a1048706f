"""The workbench's actions for a bilingual team."""

from pathlib import Path
from typing import Any, Literal

import polars as pl

import tagsense
from tagsense.bilingual.checking.checks import check_sheet
from tagsense.bilingual.checking.findings import Finding
from tagsense.bilingual.glossary.lookup import Glossary
from tagsense.bilingual.sheet_output import SheetOutput
from tagsense.bilingual.sheets import language_pair
from tagsense.bilingual.translation.translator import Translator, UnfinishedError, translate_sheet
from tagsense.posts.reader import ReadOptions
from tagsense.server.workbench.workspace import Workspace
from tagsense.tables.writing import write_table

Json = dict[str, Any]

SHOWN_ROWS = 500  # the downloaded sheet has all


class DeskActions:
    """`model` is the engine that the server was started with. The page cannot name another."""

    def __init__(self, workspace: Workspace, model: str | None) -> None:
        self._workspace, self._model = workspace, model

    def glossary(self, source_lang: str, target_lang: str) -> Json:
        return {"entries": self._glossary(source_lang, target_lang).to_frame().to_dicts()}

    def learn(self, source_lang: str, target_lang: str, files: list[str], feeds: bool) -> Json:
        """From sheets of posts beside their translations or, with `feeds`, from a feed and its twin."""
        paths = self._workspace.uploads(files)
        languages: Json = {"source_lang": source_lang, "target_lang": target_lang}
        pairs = tagsense.align(*paths[:2], **languages) if feeds else paths
        return self._learnt(pairs, source_lang, target_lang)

    def correct(self, source_lang: str, target_lang: str, source: str, target: str) -> Json:
        typed = Glossary({source: target}, (source_lang, target_lang))
        return self._learnt(typed.to_frame(), source_lang, target_lang)

    def export(self, source_lang: str, target_lang: str, kind: Literal["sheet", "deepl"]) -> Json:
        glossary = self._glossary(source_lang, target_lang)
        name = self._workspace.glossary(source_lang, target_lang).stem
        path = self._workspace.path("downloads", f"glossary {name}.{'xlsx' if kind == 'sheet' else 'tsv'}")
        write_table(glossary.to_frame(), path) if kind == "sheet" else glossary.write_deepl(path)
        return {"file": path.name}

    def check(self, source_lang: str, target_lang: str, file: str) -> Json:
        (sheet,) = self._workspace.uploads([file])
        glossary = self._glossary(source_lang, target_lang)
        checked = check_sheet(sheet, language_pair(source_lang, target_lang), glossary, None, None)
        return _written(checked, self._result(sheet, "checked"))

    def translate(self, source_lang: str, target_lang: str, file: str) -> Json:
        (sheet,) = self._workspace.uploads([file])
        glossary, result = self._glossary(source_lang, target_lang), self._result(sheet, "translated")
        translator = Translator(source_lang, target_lang, model=self._model, glossary=glossary)
        try:
            return _written(translate_sheet(translator, sheet, ReadOptions(), None, result), result)
        except UnfinishedError as error:  # the rows that are done may have been paid for
            return _written(error.sheet, result) | {"problem": str(error)}

    def _glossary(self, source_lang: str, target_lang: str) -> Glossary:
        path = self._workspace.glossary(source_lang, target_lang)
        return Glossary.read(path if path.exists() else {}, source_lang, target_lang)

    def _learnt(self, pairs: pl.DataFrame | list[Path], source_lang: str, target_lang: str) -> Json:
        path = self._workspace.glossary(source_lang, target_lang)
        return {
            "entries": tagsense.learn_glossary(pairs, source_lang, target_lang, path).to_frame().to_dicts()
        }

    def _result(self, sheet: Path, what: str) -> Path:
        return self._workspace.path("downloads", f"{sheet.stem} {what}.xlsx")


def _written(sheet: SheetOutput, path: Path) -> Json:
    sheet.write(path)
    rows = [
        pair | {"findings": _to_look_at(new)}
        for pair, new in zip(sheet.pairs["text", "translation"].to_dicts(), sheet.new.to_dicts(), strict=True)
    ]
    rows.sort(key=lambda row: not row["findings"])
    flagged = sum(bool(row["findings"]) for row in rows)
    return {"file": path.name, "rows": rows[:SHOWN_ROWS], "count": len(rows), "flagged": flagged}


def _to_look_at(results: Json) -> list[str]:
    """A row's findings, and what else `translate` warns of."""
    found = {each["message"]: str(Finding(**each)) for each in results["findings"] or ()}
    notes = [note for note in results.get("translation_notes") or () if note not in found]
    unplaced = [f"there is no place for #{tag.lstrip('#')}" for tag in results.get("unplaced_tags") or ()]
    return [*found.values(), *notes, *unplaced]
