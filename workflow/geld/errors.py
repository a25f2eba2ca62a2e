"""The error that users can put right, and the wording of its remedies."""

import difflib
from collections.abc import Iterable


class GeldError(ValueError):
    """Bad input or settings. The message names the cause and is shown without a traceback."""


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to `name`, or lists them all."""
    by_folded = {option.casefold(): option for option in known}
    near = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    if near:
        return f"Did you mean '{by_folded[near[0]]}'?"
    return f"Choose from: {', '.join(by_folded.values())}."
