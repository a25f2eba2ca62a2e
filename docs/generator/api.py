"""The reference of the Python API, from its docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from docs.generator import ROOT, one_line, table, with_introduction

import geld

PAGE = ROOT / "docs/reference/python.md"
_FIRST = ("score", "review", "apply", "plot", "select", "fit", "Fitted", "load", "Cleaner")
_LISTS = {"Args": "Argument", "Attributes": "Attribute", "Raises": "Raises", "Warns": "Warns"}


def text() -> str:
    parts = []
    for name in dict.fromkeys([*_FIRST, *sorted(geld.__all__, key=str.lower)]):
        parts += _described(f"geld.{name}", getattr(geld, name))
        if name == "Fitted":
            parts += _described("Fitted.save", geld.Fitted.save)
    return with_introduction(PAGE, parts)


def _described(name: str, thing: Any) -> Iterator[str]:
    yield f"## {name}\n"
    if inspect.isfunction(thing) or thing is geld.Cleaner:
        yield f"```\n{_call(name, thing)}\n```\n"
    prose = inspect.getdoc(thing).replace("``", "`")
    prose = prose.replace("docs/reference/formats.md", "[Outputs](formats.md)")
    introduction, *sections = re.split(r"^(\w+):\n", prose + "\n", flags=re.MULTILINE)
    yield introduction.strip() + "\n"
    for title, indented in zip(sections[::2], sections[1::2], strict=True):
        body = textwrap.dedent(indented).strip()
        if title in _LISTS:
            entries = (each.split(": ", 1) for each in re.split(r"\n(?=\S)", body))
            yield table([_LISTS[title], "Meaning"], [[f"`{k}`", one_line(v)] for k, v in entries])
        elif title == "Examples":
            words, _, session = body.partition(">>>")
            yield f"**Example.** {words.strip()}".strip() + f"\n\n```pycon\n>>>{session}\n```\n"
        else:
            yield f"**{title}:** {body}\n"


def _call(name: str, function: Any) -> str:
    """The signature without its types, which the table of arguments gives in words."""
    signature = inspect.signature(function)
    plain = [
        each.replace(annotation=each.empty)
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    arguments = signature.replace(parameters=plain, return_annotation=signature.empty)
    return textwrap.fill(f"{name}{arguments}", 100, subsequent_indent="    ")
