"""`decisions.sqlite`, the log of a review. Steps are appended, and none is changed or removed."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from geld.base.errors import GeldError
from geld.reviewing.decisions.records import Decision, overrules_from, overrules_text

STORE = "decisions.sqlite"
VERSION = 2
_STEPS = """CREATE TABLE steps (
    step INTEGER PRIMARY KEY, run TEXT NOT NULL, author TEXT NOT NULL, time INTEGER NOT NULL,
    size INTEGER NOT NULL, undoes INTEGER REFERENCES steps, file TEXT)"""
_EVENTS = """CREATE TABLE events (
    step INTEGER NOT NULL REFERENCES steps, row INTEGER NOT NULL, decision TEXT NOT NULL,
    new_label TEXT NOT NULL, reviewer TEXT NOT NULL, time INTEGER NOT NULL,
    in_group INTEGER NOT NULL, overrules TEXT NOT NULL, second_look TEXT NOT NULL,
    id TEXT NOT NULL, label TEXT NOT NULL, row_check TEXT NOT NULL)"""
_UNDONE_LOADS = """SELECT load.step FROM steps AS undo JOIN steps AS load ON undo.undoes = load.step
    WHERE load.file IS NOT NULL"""


class Step(NamedTuple):
    """What one action wrote, and one undo takes back."""

    run: str
    author: str
    """Who acted. It is empty for a file that a command was given."""
    time: int
    size: int
    """The number of rows that undoing it would touch. A step of size 0 cannot be undone."""
    undoes: int | None = None
    file: str | None = None
    """The checksum of the file that it loaded. Only such a step holds others' decisions."""


class Stored(NamedTuple):
    """A decision, with what identifies its row in another version of the input."""

    decision: Decision
    id: str
    label: str
    check: str


def now() -> int:
    """The time in milliseconds since 1970."""
    return time.time_ns() // 10**6


class Store:
    """Any number of processes may use a store. Reading neither creates nor changes it."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / STORE

    def steps(self, after: int = 0) -> dict[int, Step]:
        with self._reading() as database:
            return _steps(database, after) if database else {}

    def decisions(self, first: int, last: int) -> list[tuple[int, Stored]]:
        """The decisions of these steps and those between, each after its step's number.

        The decisions of a file whose loading has been undone are left out.
        """
        with self._reading() as database:
            if database is None:
                return []
            undone = {step for (step,) in database.execute(_UNDONE_LOADS)}
            if self._version(database) == 1:
                found = [pair for pair in _from_version_1(database) if first <= pair[0] <= last]
            else:
                query = "SELECT * FROM events WHERE step BETWEEN ? AND ? ORDER BY step, rowid"
                found = [_event(*cells) for cells in database.execute(query, (first, last))]
        return [pair for pair in found if pair[0] not in undone]

    def files(self) -> set[str]:
        """The checksums of the files whose decisions are in the log."""
        steps = self.steps()
        undone = {step.undoes for step in steps.values()}
        return {s.file for number, s in steps.items() if s.file and s.size and number not in undone}

    def append(self, step: Step, decisions: Iterable[Stored]) -> None:
        """Writes all of a step or none of it. It is on the disk when this returns."""
        decisions = list(decisions)
        if not step.file and any(each.decision.reviewer != step.author for each in decisions):
            raise ValueError(f"{step.author!r} cannot decide in another's name.")
        self._create()
        with self._connected() as database:
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE")
            self._upgrade(database)
            added = database.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?)", step)
            _insert(database, ((added.lastrowid, each) for each in decisions))
            database.execute("COMMIT")

    def append_file(self, run: str, author: str, checksum: str, lines: Sequence[Stored]) -> None:
        """Stores all of a file's decisions as one step, also those that the log has already.

        They count once, and stay if the step that first brought them is undone.
        """
        size = len({each.decision.row for each in lines})
        self.append(Step(run, author, now(), size, file=checksum), lines)

    def _create(self) -> None:
        """A new log holds ids and labels, so only those who can read the scores may read it."""
        with suppress(OSError):
            mode = self.path.with_name("scores.parquet").stat().st_mode & 0o666
            self.path.touch(mode | 0o600, exist_ok=False)

    def _upgrade(self, database: sqlite3.Connection) -> None:
        """Creates the tables. Version 1's table `decisions` stays as it was, beside `events`."""
        if (version := self._version(database)) == VERSION:
            return
        if version == 0:
            database.execute(_STEPS)
        database.execute(_EVENTS)
        database.execute("CREATE INDEX events_by_step ON events (step)")
        database.execute("CREATE INDEX steps_by_undoes ON steps (undoes) WHERE undoes IS NOT NULL")
        if version == 1:
            _insert(database, _from_version_1(database))
        database.execute(f"PRAGMA user_version = {VERSION}")

    def _version(self, database: sqlite3.Connection) -> int:
        version: int = database.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            raise GeldError(f"{self.path} has format version {version}. Upgrade geld to read it.")
        return version

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection | None]:
        """One consistent view of the log, or None if nothing has been written yet."""
        if not self.path.exists():
            yield None
            return
        with self._connected() as database:
            database.execute("BEGIN")
            yield database if self._version(database) else None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """No write-ahead log, so that the one file is whole when copied, and works over NFS."""
        try:
            with closing(sqlite3.connect(self.path, 30, isolation_level=None)) as database:
                yield database
        except sqlite3.Error as error:
            raise GeldError(f"{self.path} cannot be used: {error}.") from error


def _steps(database: sqlite3.Connection, after: int = 0) -> dict[int, Step]:
    found = database.execute("SELECT * FROM steps WHERE step > ? ORDER BY step", (after,))
    return {number: Step(*rest) for number, *rest in found}


def _event(step: int, *cells: Any) -> tuple[int, Stored]:
    row, action, label, reviewer, when, in_group, overrules, second_look, *identity = cells
    settled = overrules_from(overrules)
    made = Decision(row, action, label, reviewer, when, bool(in_group), settled, second_look)
    return step, Stored(made, *identity)


def _insert(database: sqlite3.Connection, events: Iterable[tuple[int | None, Stored]]) -> None:
    database.executemany(
        "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (step, *made[:6], overrules_text(made.overrules), made.second_look, *identity)
            for step, (made, *identity) in events
        ),
    )


def _from_version_1(database: sqlite3.Connection) -> list[tuple[int, Stored]]:
    """The decisions of a version 1 store, each under its true author.

    That version settled a conflict by clearing the other answers in their reviewers' names, and
    undid this, or the loading of a file, by writing in their names again. Here the one who acted
    overrules those answers for as long as they stayed cleared.
    """
    steps = _steps(database)
    query = """SELECT step, row, decision, new_label, reviewer, time, in_group, '', '',
        id, label, row_check FROM decisions ORDER BY step, rowid"""
    events = (_event(*cells) for cells in database.execute(query))
    cleared: dict[tuple[str, str], dict[str, int]] = {}
    found = []
    for number, pairs in groupby(events, key=lambda pair: pair[0]):
        step, written = steps[number], [each for _, each in pairs]
        if step.file:
            found += [(number, each) for each in written]
        elif not (step.undoes and steps[step.undoes].file):
            found += [(number, each) for each in _authors_own(step.author, written, cleared)]
    return found


def _authors_own(
    author: str, written: Sequence[Stored], cleared: dict[tuple[str, str], dict[str, int]]
) -> list[Stored]:
    """`cleared` has, for an author and a row's id, whose answers they cleared and when."""
    for each in written:
        if (other := each.decision).reviewer != author:
            times = cleared.setdefault((author, each.id), {})
            if other.action:
                times.pop(other.reviewer, None)
            else:
                times[other.reviewer] = other.time

    def overruling(each: Stored, times: Mapping[str, int]) -> Stored:
        return each._replace(decision=each.decision._replace(overrules=tuple(times.items())))

    return [
        overruling(each, cleared.get((author, each.id), {}))
        for each in written
        if each.decision.reviewer == author
    ]
