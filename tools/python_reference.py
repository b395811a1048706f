"""Write docs/python.md from the docstrings: python tools/python_reference.py"""

import inspect
import re
import textwrap
from dataclasses import fields, is_dataclass
from functools import cached_property
from pathlib import Path

import tagsense

PAGE = Path(__file__).parents[1] / "docs" / "python.md"
HEADER = """# Python reference

Generated from the docstrings by `tools/python_reference.py`. Every name is imported from `tagsense`.
Tables are Polars frames. Errors are `TagsenseError`, and messages go to the `tagsense` logger.
"""
WIDTH = 110


def public_members(cls):
    for name, member in vars(cls).items():
        member = getattr(member, "__func__", member)
        is_documented_kind = inspect.isfunction(member) or isinstance(member, property | cached_property)
        if is_documented_kind and not name.startswith("_"):
            yield name, member


def public_functions():
    """Each exported function, constructor and method, by its dotted name."""
    for name in tagsense.__all__:
        value = getattr(tagsense, name)
        if not inspect.isclass(value):
            yield name, value
            continue
        yield from (
            (f"{name}.{part}", each) for part, each in public_members(value) if inspect.isfunction(each)
        )


def annotation(value):
    text = value if isinstance(value, str) else inspect.formatannotation(value)
    text = re.sub(r"^(?:typing\.)?Optional\[(.*)\]$", r"\1 | None", text)  # as Python 3.14 writes it
    return re.sub(r"\b(?:[a-z_]+\.)+(?=[A-Za-z])", "", text).replace("NoneType", "None")


def signature(name, function):
    found, parts = inspect.signature(function), []
    for each in found.parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        if each.name not in ("self", "cls"):
            default = "" if each.default is each.empty else f" = {each.default!r}"
            parts.append(f"{each.name}: {annotation(each.annotation)}{default}")
    is_silent = inspect.isclass(function) or found.return_annotation is found.empty
    result = "" if is_silent else f" -> {annotation(found.return_annotation)}"
    line = f"{name}({', '.join(parts)}){result}"
    return (
        line if len(line) <= WIDTH else "\n".join([f"{name}(", *(f"    {it}," for it in parts), f"){result}"])
    )


def markdown(docstring):
    """Google-style sections as Markdown."""
    lead, *sections = re.split(
        r"^(Args|Attributes|Returns|Yields|Raises|Example):\n", docstring or "", flags=re.M
    )
    blocks = [lead.strip()]
    for title, body in zip(sections[::2], map(textwrap.dedent, sections[1::2]), strict=True):
        if title == "Example":
            blocks.append(f"```pycon\n{body.strip()}\n```")
        elif title in ("Args", "Attributes"):
            blocks.append(re.sub(r"^(\w+):", r"- `\1`:", body.strip(), flags=re.M))
        else:
            blocks.append(f"**{title}:** {body.strip()}")
    return "\n\n".join(filter(None, blocks))


def has_own_constructor(cls):
    return getattr(cls.__init__, "__module__", None) == cls.__module__


def entry(level, name, value):
    blocks = [f"{'#' * level} {name}"]
    if inspect.isclass(value) and is_dataclass(value):
        blocks.append(
            "Fields: " + ", ".join(f"`{it.name}: {annotation(it.type)}`" for it in fields(value)) + "."
        )
    elif inspect.isfunction(value) or (inspect.isclass(value) and has_own_constructor(value)):
        blocks.append(f"```text\n{signature(name, value)}\n```")
    return "\n\n".join(filter(None, [*blocks, markdown(inspect.getdoc(value))]))


def page():
    entries = [HEADER.strip()]
    for name in sorted(tagsense.__all__, key=str.lower):
        value = getattr(tagsense, name)
        entries.append(entry(2, name, value))
        if inspect.isclass(value):
            entries += [entry(3, f"{name}.{part}", member) for part, member in public_members(value)]
    return "\n\n".join(entries) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
