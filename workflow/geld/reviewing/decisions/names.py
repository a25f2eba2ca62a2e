"""Ids, classes and cells, recognised after a spreadsheet has changed them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from functools import cached_property

from geld.base.text import normalise
from geld.reviewing.decisions.spreadsheet import unguard

_MONTH = (
    "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    "(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
)
_PART = rf"(?:\d{{1,4}}|{_MONTH})"
_DATE = re.compile(
    rf"{_PART}[-/: ]{_PART}(?:[-/: t]\d{{1,4}})*(?: [ap]m)?"
    rf"|{_MONTH}\d\d?|\d\d?\.\d\d?\.\d+"
)


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal(text.replace(",", "."))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def loose(text: str) -> str | Decimal:
    """A form that texts share if a spreadsheet turns them into each other, as 007, 7 and 7.0."""
    normal = normalise(text)
    return number if (number := _number(normal)) is not None else normal


def could_become(original: str, seen: str) -> bool:
    """Whether a spreadsheet may have made `seen` of `original`, by rounding or as a date."""
    before, after = loose(original), loose(seen)
    if isinstance(before, Decimal) and isinstance(after, Decimal):
        digits = len(after.as_tuple().digits) if "e" in seen.lower() else 15
        return before == after or abs(float(before) - float(after)) < 10.0 ** min(
            after.adjusted() - digits + 1, 300
        )
    if before == after or not all(_DATE.fullmatch(normalise(text)) for text in (original, seen)):
        return before == after
    # A date keeps its numbers, but for a month that is now named, and a year's century.
    old, new = ({int(n) % 100 for n in re.findall(r"\d+", text)} for text in (original, seen))
    return len(old - new) <= bool(re.search(_MONTH, normalise(seen)))


class Names:
    """Finds ids or classes by what a reviewer's file calls them."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.exact = {name: at for at, name in enumerate(names) if name}

    @cached_property
    def alike(self) -> dict[str | Decimal, list[int]]:
        found = defaultdict(list)
        for name, at in self.exact.items():
            found[loose(name)].append(at)
        return found

    def find(self, cell: str) -> list[int]:
        """The positions of the names that a cell may mean. An exact match is the only one."""
        # A spreadsheet may or may not have kept the apostrophe that guards against formulas.
        for text in (unguard(cell), cell):
            if text in self.exact:
                return [self.exact[text]]
        return self.alike.get(loose(unguard(cell)), [])


def may_be_same(original: str, seen: str) -> bool:
    """Whether a cell of a saved sheet may still be the input's. Saving can round what it shows."""
    before, after = loose(original), loose(unguard(seen))
    if isinstance(before, Decimal) and isinstance(after, Decimal):
        last_digit = 10.0 ** min(int(after.as_tuple().exponent), 300)
        return abs(float(before) - float(after)) <= max(last_digit / 2, 1e-6 * abs(float(before)))
    return original == seen or could_become(original, unguard(seen))
