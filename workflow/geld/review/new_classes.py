"""Whether a class that a reviewer adds can stand beside the others."""

from collections.abc import Iterable

from geld.base.errors import GeldError
from geld.base.text import normalise

_LONGEST_NAME = 200


def check_new_class(name: str, classes: Iterable[str], *, names_folder: bool = False) -> None:
    if not name.strip() or name != name.strip() or len(name) > _LONGEST_NAME:
        raise GeldError(
            f"the new class {name[:60]!r} needs 1 to {_LONGEST_NAME} characters, with no space at "
            "either end."
        )
    if alike := next((each for each in classes if normalise(each) == normalise(name)), None):
        raise GeldError(f"the new class {name!r} is too like the class {alike!r}. Use that one.")
    if names_folder and (name.startswith(".") or set(name) & set("/\\\0")):
        raise GeldError(
            f"the new class {name!r} names a folder, so it cannot start with a dot or hold a slash."
        )
