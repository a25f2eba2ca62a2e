"""What the page's script can call on the server, by name. Each signature is its call's schema."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import Base64Bytes, Field, NonNegativeInt

from geld.base.errors import GeldError
from geld.base.files import file_checksum
from geld.review.loop.desk import Answer, Desk, RowAnswer
from geld.review.loop.selection import Query

MOST_ROWS = 500
Rows = Annotated[list[NonNegativeInt], Field(max_length=MOST_ROWS)]
Reviewer = Annotated[str, Field(min_length=1, max_length=200)]


def status(desk: Desk, reviewer: Reviewer) -> object:
    return desk.status(reviewer)


def groups(desk: Desk) -> object:
    return desk.groups()


def page(
    desk: Desk,
    query: Query,
    stamp: str,
    start: NonNegativeInt,
    count: Annotated[int, Field(ge=0, le=MOST_ROWS)],
) -> object:
    return desk.page(query, stamp, start, count)


def typical(desk: Desk, label: str) -> object:
    return desk.typical(label)


def neighbours(desk: Desk, rows: Rows) -> object:
    return desk.neighbours(rows)


def histories(desk: Desk, rows: Rows) -> object:
    return desk.histories(rows)


def entries(desk: Desk) -> object:
    return desk.entries()


def decide(desk: Desk, reviewer: Reviewer, answer: RowAnswer) -> object:
    desk.decide(reviewer, answer)
    return desk.histories([answer.row])[answer.row]


def decide_group(
    desk: Desk, reviewer: Reviewer, query: Query, stamp: str, expected: int, answer: Answer
) -> object:
    return desk.decide_group(reviewer, query, stamp, expected, answer)


def undo(desk: Desk, reviewer: Reviewer) -> object:
    rows = desk.journal.undo(reviewer)
    return {"count": len(rows), "row": rows[0] if rows else None}


def learn(desk: Desk) -> object:
    desk.learn()
    return None


def load(desk: Desk, reviewer: Reviewer, name: str, content: Base64Bytes) -> object:
    """The browser sends the file's bytes, so the server opens no path that a request names."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "decisions")
        path.write_bytes(content)
        try:
            count, warnings = desk.journal.load(reviewer, path, f"{name} {file_checksum(path)[:4]}")
        except GeldError as error:
            raise GeldError(str(error).replace(str(path), name)) from None
    return {"count": count, "warnings": [each.replace(str(path), name) for each in warnings]}


_READING = (status, groups, page, typical, neighbours, histories, entries)
_WRITING = (decide, decide_group, undo, learn, load)
CALLS: dict[str, Callable[..., object]] = {each.__name__: each for each in (*_READING, *_WRITING)}
UNLOCKED = ("neighbours",)
"""These wait for an index, and must not hold up a decision meanwhile."""
