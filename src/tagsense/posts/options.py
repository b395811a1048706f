"""What users can say about their files when it cannot be found out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """`date_format` is "dmy", "mdy", a strftime pattern, or "none" to leave dates unread."""

    text_column: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    author_column: str | None = None
    date_format: str | None = None
    encoding: str | None = None

    @property
    def columns(self) -> dict[str, str]:
        """The fields whose column the user named."""
        named = {
            "text": self.text_column,
            "id": self.id_column,
            "created_at": self.date_column,
            "author": self.author_column,
        }
        return {field: column for field, column in named.items() if column is not None}
