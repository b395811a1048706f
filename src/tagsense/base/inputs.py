"""How a file of posts is known again: by `add`, and by the guard against writing over it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tagsense.base.outputs import sha256


@dataclass(frozen=True)
class InputFile:
    """A file that posts were read from, as it was then."""

    name: str
    """As the user typed it."""
    bytes: int
    fingerprint: str
    """Its SHA-256."""
    path: str | None = None
    """Where it was. Format 1 lacks this."""
    origin: str = ""
    """What sets its row numbers apart from other files'. A file that only grew keeps it."""

    @classmethod
    def of(cls, name: str, file: Path, earlier: Iterable[Self]) -> Self:
        size, fingerprint = file.stat().st_size, sha256(file)

        def continues(other: Self) -> bool:
            may_have_grown = 0 < other.bytes < size and Path(other.name).name == Path(name).name
            return other.fingerprint == (sha256(file, other.bytes) if may_have_grown else fingerprint)

        origin = next((other.origin for other in earlier if continues(other)), fingerprint[:16])
        return cls(name, size, fingerprint, str(Path(name).absolute()), origin)

    def is_at(self, file: Path, analysis: Path) -> bool:
        """Whether `file` is this input, even if it was since edited, renamed or moved with the analysis."""
        name = Path(self.name)
        places = [Path(self.path or name), *(above / name for above in analysis.parents)]
        if any(place.is_file() and file.samefile(place) for place in places):
            return True
        size = file.stat().st_size
        may_be_it = size == self.bytes or (size > self.bytes and file.name == name.name)
        return may_be_it and sha256(file, self.bytes) == self.fingerprint
