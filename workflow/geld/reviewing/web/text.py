"""Users' text, made fit for a page."""

import json

_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False)


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def script_json(value: object) -> str:
    """JSON that cannot end its script element. It is ASCII, so its length is its size in bytes."""
    return _ENCODER.encode(value).replace("<", "\\u003c")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """A percentage with one decimal, and never a zero for a share that is not zero."""
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
