"""What a reader could not use, so that nothing is dropped in silence."""

from collections.abc import Callable
from dataclasses import dataclass, field

UNREADABLE = "lines that could not be read"
CUT_SHORT = "files that end in the middle of a row, as if cut short"


@dataclass
class Skipped:
    """For each reason, how many there were and where the first is."""

    counts: dict[str, int] = field(default_factory=dict)
    firsts: dict[str, str] = field(default_factory=dict)

    def add(self, reason: str, count: int, first: Callable[[], str]) -> None:
        if count:
            self.counts[reason] = self.counts.get(reason, 0) + count
            if reason not in self.firsts:
                self.firsts[reason] = first()

    def notes(self) -> list[str]:
        return [
            f"{reason}: {count:,} (the first: {self.firsts[reason]})" for reason, count in self.counts.items()
        ]
