"""What the page's script can call on the server, by name. Each signature is its call's schema."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import Base64Bytes, Field, NonNegativeInt

from geld.base.errors import GeldError
from geld.base.files import file_checksum
from geld.reviewing.session.answers import GroupAnswer, RowAnswer
from geld.reviewing.session.selection import Query
from geld.reviewing.session.session import ReviewSession

MOST_ROWS = 500
Rows = Annotated[list[NonNegativeInt], Field(max_length=MOST_ROWS)]
Reviewer = Annotated[str, Field(min_length=1, max_length=200)]


def status(session: ReviewSession, reviewer: str) -> object:
    return session.status(reviewer)


def groups(session: ReviewSession) -> object:
    return session.groups()


def page(
    session: ReviewSession,
    query: Query,
    stamp: str,
    start: NonNegativeInt,
    count: Annotated[int, Field(ge=0, le=MOST_ROWS)],
) -> object:
    return session.page(query, stamp, start, count)


def row(session: ReviewSession, row: NonNegativeInt) -> object:
    return session.row(row)


def typical(session: ReviewSession, label: str, blind: bool = False) -> object:
    return session.typical(label, blind=blind)


def neighbours(session: ReviewSession, rows: Rows) -> object:
    return session.neighbours(rows)


def histories(session: ReviewSession, rows: Rows) -> object:
    return session.histories(rows)


def entries(session: ReviewSession) -> object:
    return session.entries()


def decide(session: ReviewSession, reviewer: Reviewer, answer: RowAnswer) -> object:
    session.decide(reviewer, answer)
    return session.histories([answer.row])[answer.row]


def plan_group(session: ReviewSession, query: Query, stamp: str, answer: GroupAnswer) -> object:
    plan = session.plan_group(query, stamp, answer)
    dropped = sum(each.action == "drop" for each in plan.decisions)
    return {"count": len(plan.decisions), "dropped": dropped, "outliers": plan.outliers}


def keep_only(session: ReviewSession, reviewer: Reviewer, row: NonNegativeInt) -> object:
    return session.keep_only(reviewer, row)


def decide_group(
    session: ReviewSession,
    reviewer: Reviewer,
    query: Query,
    stamp: str,
    expected: int,
    answer: GroupAnswer,
) -> object:
    return session.decide_group(reviewer, query, stamp, expected, answer)


def undo(session: ReviewSession, reviewer: Reviewer) -> object:
    rows = session.journal.undo(reviewer)
    if not rows:
        return {"count": 0}
    return {"count": len(rows), "row": rows[0], "id": session.catalogue.texts("id", rows[:1])[0]}


def rename(session: ReviewSession, reviewer: Reviewer, before: Reviewer) -> object:
    return session.journal.rename(before, reviewer)


def learn(session: ReviewSession) -> object:
    session.learn()
    return None


def load(session: ReviewSession, reviewer: Reviewer, name: str, content: Base64Bytes) -> object:
    """The browser sends the file's bytes, so the server opens no path that a request names."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "decisions")
        path.write_bytes(content)
        try:
            loaded = session.journal.load(reviewer, path, f"{name} {file_checksum(path)[:4]}")
        except GeldError as error:
            raise GeldError(str(error).replace(str(path), name)) from None
    warnings = [each.replace(str(path), name) for each in loaded.warnings]
    return {"count": loaded.news, "outdated": loaded.outdated, "warnings": warnings}


_READING = (status, groups, page, row, typical, neighbours, histories, entries, plan_group)
_WRITING = (decide, decide_group, keep_only, undo, rename, learn, load)
CALLS: dict[str, Callable[..., object]] = {each.__name__: each for each in (*_READING, *_WRITING)}
UNLOCKED = ("neighbours",)
"""These calls wait for an index, and must not hold up a decision meanwhile."""
