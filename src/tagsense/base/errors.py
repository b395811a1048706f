"""The errors that users are meant to see, and the wording of their messages."""

import re
from importlib import import_module
from types import ModuleType


class TagsenseError(Exception):
    """A problem with the input or the set-up. The message is one line that names the cause."""


EXPECTED_ERRORS = (TagsenseError, OSError, MemoryError)
"""Those that users see as one line, with no traceback."""


def one_line(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(str(error).splitlines())


def root_cause(error: BaseException) -> BaseException:
    return root_cause(error.__cause__) if error.__cause__ else error


def as_options(message: str) -> str:
    """The library's messages name parameters in backticks. This turns `date_format=` into --date-format."""

    def option(found: re.Match[str]) -> str:
        value = "" if found[2] == "True" else found[2].strip('"')
        return f"--{found[1].replace('_', '-')} {value}".rstrip()

    return re.sub(r"`([a-z_]+)=([^`]*)`", option, message)


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise TagsenseError(
            f'this needs {module}: run pip install ".[{extra}]" in the tagsense checkout'
        ) from error
