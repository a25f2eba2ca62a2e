"""Puts the library's messages into Python's terms, and raises its warnings as `GeldWarning`.

Messages are written for the command, and name its flags. Only this module translates them.
"""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from geld.base.errors import GeldError, GeldWarning

ARGUMENTS = {
    "--best-labels": "best_labels=True",
    "--device": "device=",
    "--drop-flagged": "drop_flagged=True",
    "--folds": "folds=",
    "--group": "groups=",
    "--ignore": "ignore=",
    "--label": "y",
    "--learner": "learner=",
    "--links": "links=True",
    "--new-class": "new_classes=",
    "--out": "out=",
    "--per-sample": "per_sample=True",
    "--port": "port=",
    "--predictions": "predictions=",
    "--probabilities": "probabilities=",
    "--reference": "reference=",
    "--repeats": "repeats=",
    "--seed": "seed=",
    "--size": "size",
    "--task": "task=",
    "--text-backbone": "backbone=",
    "--trusted": "trusted=",
    "--use": "use=",
}
"""Any other flag has no argument, and is called the command's."""

_QUOTED = r"(?<![\w\"])'(?:[^'\\]|\\.)*'(?![\w\"])"
_VALUE = rf"(?:{_QUOTED}|[^\s,]*[^\s,.)])"
_PARTS = re.compile(
    rf"(?P<missing>--missing-label[= ]{_VALUE}(?: --missing-label[= ]{_VALUE})*)"
    r"|(?P<choice>--task|--text-backbone) "
    r"(?P<value>classification|regression|multilabel|votes|none|[\w-]+/[\w.-]*\w)\b"
    r"|(?P<flag>(?<![\w-])--[a-z][a-z-]*[a-z])"
    r"|`geld (?P<command>score|review|apply|select)`"
    rf"|{_QUOTED}"  # The user's own text stays as it is.
)


def in_python(message: str) -> str:
    return _PARTS.sub(_translated, message)


def _translated(part: re.Match[str]) -> str:
    if part["missing"]:
        return "None in its place"
    if part["choice"]:
        return f'{ARGUMENTS[part["choice"]]}"{part["value"]}"'
    if flag := part["flag"]:
        return ARGUMENTS.get(flag, f"the command's {flag}")
    return f"geld.{part['command']}" if part["command"] else part[0]


@contextmanager
def python_errors() -> Iterator[None]:
    """Raises the block's `GeldError` with a message that names Python's arguments."""
    try:
        yield
    except GeldError as error:
        message = str(error)
        if message.startswith("has "):  # The command puts the file's name before it.
            message = f"X {message}"
        error.args = (in_python(message),)
        raise


def warn(messages: Iterable[str]) -> None:
    """Warns at the line that called the public function which calls this."""
    for message in messages:
        warnings.warn(in_python(message), GeldWarning, stacklevel=3)
