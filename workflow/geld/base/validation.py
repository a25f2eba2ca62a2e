"""Turns raw values into settings, or into a line for each fault with its key and remedy."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from geld.base.errors import GeldError, suggest
from geld.base.settings import SettingError, Settings

_Section = TypeVar("_Section", bound=Settings)


def load_settings(
    section: type[_Section],
    values: Mapping[str, Any],
    kinds: Mapping[str, Collection[str]] | None = None,
) -> _Section:
    """Validates `values`, and raises a `GeldError` with a line for each fault.

    `kinds` lists the kinds that the entries under each key may have, for the messages.
    """
    try:
        return section.model_validate(values)
    except ValidationError as error:
        faults = (_describe(each, kinds or {}) for each in error.errors())
        raise GeldError("\n".join(dict.fromkeys(faults))) from None


def _describe(error: ErrorDetails, sections: Mapping[str, Collection[str]]) -> str:
    path = [str(part) for part in error["loc"] if part != "[key]"]
    kinds = sections.get(path[0], ()) if path else ()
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
