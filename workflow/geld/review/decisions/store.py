"""`decisions.sqlite`: every decision made in `geld review`. Nothing in it is changed or removed."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from geld.base.errors import GeldError
from geld.review.decisions.records import Decision

STORE = "decisions.sqlite"
VERSION = 1
_TABLES = (
    """CREATE TABLE steps (
        step INTEGER PRIMARY KEY, run TEXT NOT NULL, author TEXT NOT NULL, time INTEGER NOT NULL,
        size INTEGER NOT NULL, undoes INTEGER REFERENCES steps, file TEXT)""",
    """CREATE TABLE decisions (
        step INTEGER NOT NULL REFERENCES steps, row INTEGER NOT NULL, decision TEXT NOT NULL,
        new_label TEXT NOT NULL, reviewer TEXT NOT NULL, time INTEGER NOT NULL,
        in_group INTEGER NOT NULL, id TEXT NOT NULL, label TEXT NOT NULL,
        row_check TEXT NOT NULL)""",
    "CREATE INDEX decisions_by_step ON decisions (step)",
    f"PRAGMA user_version = {VERSION}",
)


class Step(NamedTuple):
    """What one action on the page wrote, and one undo takes back."""

    run: str
    author: str
    time: int
    size: int
    undoes: int | None = None
    file: str | None = None
    """The checksum of the file that it loaded."""


class Stored(NamedTuple):
    """A decision, with what tells its row in another version of the input."""

    decision: Decision
    id: str
    label: str
    check: str


class Store:
    """Any number of processes may use it. Reading does not create it."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / STORE

    def steps(self, after: int = 0) -> dict[int, Step]:
        found = self._select("SELECT * FROM steps WHERE step > ? ORDER BY step", after)
        return {number: Step(*rest) for number, *rest in found}

    def decisions(self, first: int, last: int) -> Iterator[tuple[int, Stored]]:
        """Of these steps and those between, each after its step's number."""
        query = "SELECT * FROM decisions WHERE step BETWEEN ? AND ? ORDER BY step, rowid"
        for step, row, action, new, who, time, group, *rest in self._select(query, first, last):
            yield step, Stored(Decision(row, action, new, who, time, bool(group)), *rest)

    def stamp(self) -> list[int]:
        """Changes with every step."""
        newest = self._select("SELECT step, time FROM steps ORDER BY step DESC LIMIT 1")
        return list(newest[0]) if newest else []

    def append(self, step: Step, decisions: Iterable[Stored]) -> None:
        """All or nothing, and on the disk when this returns."""
        with self._connected() as database:
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE")
            for statement in () if self._version(database) else _TABLES:
                database.execute(statement)
            added = database.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?)", step)
            database.executemany(
                "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                ((added.lastrowid, *each.decision, *each[1:]) for each in decisions),
            )
            database.execute("COMMIT")

    def _select(self, query: str, *values: int) -> list[sqlite3.Row]:
        if not self.path.exists():
            return []
        with self._connected() as database:
            return database.execute(query, values).fetchall() if self._version(database) else []

    def _version(self, database: sqlite3.Connection) -> int:
        version: int = database.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            raise GeldError(f"{self.path} has format version {version}. Upgrade geld to read it.")
        return version

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """No write-ahead log, so that the one file is whole when copied, and works over NFS."""
        try:
            with closing(sqlite3.connect(self.path, 30, isolation_level=None)) as database:
                yield database
        except sqlite3.Error as error:
            raise GeldError(f"{self.path} cannot be used: {error}.") from error
