"""Turns a raw config into a `Config`, or into a line for each fault with its key and remedy."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from geld.config import EXPERIMENTS, SECTIONS, Config
from geld.errors import GeldError, suggest
from geld.files import StrPath
from geld.settings import SettingError, Settings

_Section = TypeVar("_Section", bound=Settings)


def load_config(values: Mapping[str, Any], files: Sequence[StrPath] = ()) -> Config:
    """The validated config. Unless it has a name, the last of the `files` it came from names it."""
    if files:
        stem = re.sub(r"[^A-Za-z0-9_.-]+", "_", Path(files[-1]).stem).lstrip("_.-")[:80]
        values = {"name": stem or "default", **values}
    return load_settings(Config, values)


def load_settings(section: type[_Section], values: Mapping[str, Any]) -> _Section:
    try:
        return section.model_validate(values)
    except ValidationError as error:
        raise GeldError("\n".join(dict.fromkeys(map(_describe, error.errors())))) from None


def _describe(error: ErrorDetails) -> str:
    path = [str(part) for part in error["loc"] if part != "[key]"]
    kinds = (SECTIONS | {"experiments": EXPERIMENTS}).get(path[0], {}) if path else {}
    if len(path) > 2 and path[2] in kinds:
        del path[2]  # Pydantic's record of the kind that it chose, which is not a key.
    context = error.get("ctx", {})
    match error["type"]:
        case "value_error":
            cause = context["error"]
            path += [cause.key] if isinstance(cause, SettingError) else []
            message = str(cause)
        case "missing":
            message = "is missing. Add it; config/README.md describes it."
        case "union_tag_not_found":
            path.append("kind")
            message = f"is missing. Choose from: {', '.join(kinds)}."
        case "union_tag_invalid":
            path.append("kind")
            message = f"'{context['tag']}' is not a kind. {suggest(context['tag'], kinds)}"
        case "string_pattern_mismatch" if path[-1] in ("url", "sha256"):
            form = "an http or https address" if path[-1] == "url" else "64 hexadecimal digits"
            message = f"should be {form}, but is {error['input']!r}."
        case "string_pattern_mismatch":
            message = (
                f"{error['input']!r} cannot be a name. Use up to 80 letters, digits, '_', '.' "
                "and '-', and start with a letter or digit."
            )
        case "tuple_type":
            message = f"should be a list such as [1, 2], but is {error['input']!r}."
        case "model_type" | "model_attributes_type" | "dict_type":
            message = f"should hold indented 'key: value' lines, but is {error['input']!r}."
        case _:
            message = f"{error['msg'].removeprefix('Input ')}, but is {error['input']!r}."
            if path[-1] in ("rate", "destroyed"):
                message += " Write 20% as 0.2."
    return f"{'.'.join(path)}: {message}"
