"""The folder in which the workbench keeps everything, and outside which it reads and writes nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.folders import kind_in, rename
from tagsense.base.outputs import sha256, whole_file
from tagsense.graph.graph import KIND
from tagsense.tables.reading import read_table
from tagsense.tables.writing import write_table
from tagsense.text.languages import language_code

# What Windows refuses in a name, and what would make it a path, a wildcard or a hidden file.
_UNSAFE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*\[\]%#]|^[.\s~]|[.\s]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I
)
_LONGEST_NAME = 200  # bytes; file systems allow 255


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def path(self, part: str, name: str) -> Path:
        if not name or _UNSAFE.search(name) or len(name.encode()) > _LONGEST_NAME:
            raise TagsenseError(
                f"{name[:80]!r} cannot be a name: keep it short, with letters, digits and spaces"
            )
        return self.folder / part / name

    def uploads(self, names: Sequence[str]) -> list[Path]:
        return [self.path("uploads", name) for name in names]

    def keep_upload(self, received: Path, name: str) -> str:
        """Move a received file into place. Another file of its name is never replaced. Returns its name."""
        stem, dot, endings = _UNSAFE.sub("_", name).partition(".")
        for number in count(1):
            path = self.path("uploads", f"{stem}{f' ({number})' if number > 1 else ''}{dot}{endings}")
            if not path.exists():
                rename(received, path)
                break
            if sha256(path) == sha256(received):
                break
        return path.name

    def analysis(self, name: str) -> Path:
        return self.path("analyses", name)

    def analyses(self) -> list[str]:
        """The latest first."""
        found = [path for path in self.folder.glob("analyses/[!.]*") if kind_in(path) == KIND]
        return [path.name for path in sorted(found, key=lambda path: -path.stat().st_mtime)]

    def topics(self, analysis: str) -> tuple[list[str], dict[str, str]]:
        """The names that the user typed, and the topic of each hashtag that they corrected."""
        names, labels = self._topic_files(analysis)
        return (
            names.read_text(encoding="utf-8").splitlines() if names.exists() else [],
            dict(read_table(labels, ("hashtag", "topic")).iter_rows()) if labels.exists() else {},
        )

    def save_topics(self, analysis: str, topics: Sequence[str], labels: dict[str, str]) -> None:
        names, table = self._topic_files(analysis)
        with whole_file(names) as draft:
            draft.write_text("".join(f"{topic}\n" for topic in topics), encoding="utf-8")
        if labels:
            with whole_file(table, update=True) as draft:
                write_table(pl.DataFrame({"hashtag": labels.keys(), "topic": labels.values()}), draft)
        else:
            table.unlink(missing_ok=True)

    def glossary(self, source_lang: str, target_lang: str) -> Path:
        return self.path("glossaries", f"{language_code(source_lang)}-{language_code(target_lang)}.csv")

    def _topic_files(self, analysis: str) -> tuple[Path, Path]:
        return self.path("topics", f"{analysis}.txt"), self.path("topics", f"{analysis}.csv")
