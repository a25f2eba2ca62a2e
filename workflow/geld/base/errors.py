"""The error that users can put right, and the wording of its remedies."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

PREFIX = "geld: "
"""Starts the one line that gives the cause of a failure."""
NOTE = "Note: "
"""Starts a line of the workflow's output that the command passes on to the user."""
USUAL_ENCODINGS = "cp1252 (Western Windows), utf-16, cp1251, gb18030 and shift_jis"


class GeldError(ValueError):
    """Bad input or settings. The message names the cause and is shown without a traceback."""


class GeldWarning(UserWarning):
    """Something in the data that may make the scores mislead. The message says what to do."""


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to `name`, or lists them all."""
    by_folded = {option.casefold(): option for option in known}
    near = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    if near:
        return f"Did you mean '{by_folded[near[0]]}'?"
    return f"Choose from: {', '.join(by_folded.values())}."


def cause(error: BaseException) -> str:
    plain = isinstance(error, GeldError | OSError)
    return PREFIX + " ".join(
        (str(error) if plain else f"{type(error).__name__}: {error}").splitlines()
    )


@contextmanager
def without_traceback() -> Iterator[None]:
    """Ends the program with the cause, if the block meets a fault that the user can put right."""
    try:
        yield
    except (GeldError, OSError) as error:
        sys.exit(cause(error))
