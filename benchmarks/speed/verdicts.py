"""A measured figure beside its target."""

from collections.abc import Iterator

Lines = Iterator[str]

F1_LOSS = 0.3
"""The points that speed may cost."""
NO_EARLIER = "no ratio, since --earlier names no checkout"


def at_most(what: str, value: float, limit: float) -> str:
    return f"{what}: {value:.2f}, target <= {limit:g}: {'met' if value <= limit else 'MISSED'}"


def at_least(what: str, value: float, limit: float) -> str:
    return f"{what}: {value:.2f}, target >= {limit:.4g}: {'met' if value >= limit else 'MISSED'}"
