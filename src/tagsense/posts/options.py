"""What users can say about their files when it cannot be found out."""

from dataclasses import dataclass

from tagsense.text.sites import Site, hashtag_rules


@dataclass(frozen=True)
class ReadOptions:
    """How to read posts. Whatever is None is found from the file.

    Args:
        text_column: The column of texts, or a path in JSON such as `posts[].body`.
        id_column: The column of post ids.
        date_column: The column of dates.
        author_column: The column of authors.
        date_format: "dmy", "mdy", a strftime pattern, or "none" to leave dates unread.
        encoding: For text that is neither UTF-8 nor marked, such as "cp1252".
        site: The site whose rule decides what a hashtag is.

    Example:
        >>> ReadOptions(text_column="Message", date_format="dmy").columns
        {'text': 'Message'}
    """

    text_column: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    author_column: str | None = None
    date_format: str | None = None
    encoding: str | None = None
    site: Site | None = None

    def __post_init__(self) -> None:
        if self.site is not None:
            hashtag_rules(self.site)

    @property
    def columns(self) -> dict[str, str]:
        """The fields whose column the user named."""
        named = {
            "text": self.text_column,
            "id": self.id_column,
            "date": self.date_column,
            "author": self.author_column,
        }
        return {field: column for field, column in named.items() if column is not None}
