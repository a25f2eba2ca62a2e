"""Writes a review's steps to the store, and keeps the rows' states in step with it."""

import time
from collections.abc import Sequence
from pathlib import Path

from geld.base.errors import GeldError
from geld.base.files import file_checksum
from geld.review.decisions.gathering import author_of, reader, saved, scored_with, stored_encoding
from geld.review.decisions.records import Decision, latest
from geld.review.decisions.store import Step, Store, Stored
from geld.review.decisions.vocabulary import Vocabulary
from geld.review.results.opening import Results
from geld.review.session.states import States


class Journal:
    """A state changes only by being read back from the store, whoever wrote it there."""

    def __init__(self, results: Results) -> None:
        self._results, self._catalogue = results, results.catalogue
        self._store = Store(results.folder)
        self._steps: dict[int, Step] = {}
        self.states = States(len(results.catalogue))
        self.vocabulary = Vocabulary(results.summary)
        """With the labels of all decisions, undone ones too."""
        self.warnings: list[str] = []
        self.last_step = 0
        self.catch_up()

    def catch_up(self) -> None:
        if steps := self._store.steps(self.last_step):
            decisions, warnings = saved(self._store, steps, self._catalogue, self.vocabulary.target)
            self.states.add(decisions)
            self.vocabulary.add(each.label for each in decisions)
            self.warnings += warnings
            self._steps |= steps
            self.last_step = max(steps)

    def decide(self, author: str, decisions: Sequence[Decision], undoes: int | None = None) -> None:
        """Each is made later than what it replaces, even if the clock has been set back."""
        now, history = _now(), self.states.record.history
        stamped = [
            each._replace(time=max([now, *(old.time + 1 for old in history.get(each.row, ()))]))
            for each in decisions
        ]
        self._write(Step(self._catalogue.run, author, now, _size(stamped), undoes), stamped)

    def load(
        self, author: str, path: Path, reviewer: str, encoding: str | None = None
    ) -> tuple[int, list[str]]:
        """Takes in a file's decisions. Returns on how many rows it had news, and warnings."""
        results, history = self._results, self.states.record.history
        suggested = results.scores["suggested_label"]
        sheets = reader(
            self._catalogue, results.summary, self.vocabulary.added, suggested, encoding
        )
        decisions = sheets.read(path, reviewer)
        if not decisions:
            raise GeldError(f"{path}: no row has a decision.")
        news = [each for each in decisions if each not in history.get(each.row, ())]
        step = Step(self._catalogue.run, author, _now(), _size(news), file=file_checksum(path))
        self._write(step, news)
        return step.size, sheets.warnings

    def load_scored_with(self) -> None:
        """What `geld score --decisions` read belongs to the review too."""
        folder = self._results.folder
        files, warnings = scored_with(folder, self._results.summary)
        self.warnings += warnings
        for path in files:
            try:
                self.load("", path, author_of(path, folder), stored_encoding(self._results.summary))
            except GeldError as error:
                self.warnings.append(str(error))

    def undoable(self, author: str) -> tuple[int, int] | None:
        """The number and size of that person's last step that stands."""
        undone = set()
        for number, step in reversed(self._steps.items()):
            if step.undoes:
                undone.add(step.undoes)
            elif step[:2] == (self._catalogue.run, author) and step.size and number not in undone:
                return number, step.size
        return None

    def undo(self, author: str) -> list[int]:
        """Brings back what that step replaced, where nobody has changed it since."""
        if (found := self.undoable(author)) is None:
            return []
        restored = []
        for _, (made, *_) in self._store.decisions(found[0], found[0]):
            own = [e for e in self.states.record.history[made.row] if e.reviewer == made.reviewer]
            if any(each[:4] == made[:4] for each in latest(own)):
                before = latest(own[: own.index(made)])
                restored.append(before[-1] if before else Decision(made.row, "", "", made.reviewer))
        self.decide(author, restored, found[0])
        return sorted({each.row for each in restored})

    def _write(self, step: Step, decisions: Sequence[Decision]) -> None:
        rows, catalogue = [each.row for each in decisions], self._catalogue
        checks = catalogue.checks(rows)
        if catalogue.numbered:
            # Or the drop of one copy would pass to the other, in an input that has only that one.
            copied = self._results.scores["duplicate_group"].iloc[rows].notna().tolist()
            checks = ["" if is_copy else each for each, is_copy in zip(checks, copied, strict=True)]
        known = catalogue.texts("id", rows), catalogue.texts("label", rows), checks
        self._store.append(step, map(Stored, decisions, *known))
        self.catch_up()


def _now() -> int:
    return time.time_ns() // 10**6


def _size(decisions: Sequence[Decision]) -> int:
    return len({each.row for each in decisions})
