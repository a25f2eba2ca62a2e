"""Writes a review's steps to the log, and keeps the rows' states in step with it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from geld.base.errors import GeldError
from geld.base.files import file_checksum
from geld.reviewing.decisions.gathering import reader, saved, scored_with, stored
from geld.reviewing.decisions.records import Decision, renamed, revised, stamped, taken_back
from geld.reviewing.decisions.store import Step, Store, now
from geld.reviewing.decisions.vocabulary import Vocabulary
from geld.reviewing.results.opening import Results
from geld.reviewing.session.states import States


class Loaded(NamedTuple):
    """What came of loading a file of decisions."""

    news: int
    """The number of rows on which it said something new."""
    outdated: int
    """The number of its decisions whose reviewers have decided otherwise since."""
    warnings: list[str]


class Journal:
    """A state changes only by being read back from the log, whoever wrote it there."""

    def __init__(self, results: Results, clock: Callable[[], int] = now) -> None:
        self._results, self._catalogue, self._clock = results, results.catalogue, clock
        self._store = Store(results.folder)
        self._start_over()
        self.catch_up()

    @property
    def last_step(self) -> int:
        return next(reversed(self._steps), 0)

    def catch_up(self) -> None:
        """Takes in the steps that anyone has written since the last call."""
        if not (steps := self._store.steps(self.last_step)):
            return
        if any(self._steps[s.undoes].file for s in steps.values() if s.undoes in self._steps):
            steps = self._steps | steps
            self._start_over()
        decisions, warnings = saved(self._store, steps, self._catalogue, self.vocabulary.target)
        self.states.add(decisions)
        self.vocabulary.follow(self.states.record, decisions)
        self.warnings += warnings
        self._steps |= steps

    def decide(self, author: str, decisions: Sequence[Decision]) -> None:
        """Saves the author's own decisions, as one step."""
        self._write(author, self._stamped([revised(self._history(e), e) for e in decisions]))

    def load(self, author: str, path: Path, reviewer: str, encoding: str | None = None) -> Loaded:
        """Takes in a file's decisions. `reviewer` stands for the lines that name nobody."""
        results, record = self._results, self.states.record
        suggested = results.scores["suggested_label"]
        sheets = reader(
            self._catalogue, results.summary, record, self.vocabulary.added, suggested, encoding
        )
        decisions = sheets.read(path, reviewer)
        if not decisions:
            raise GeldError(" ".join(sheets.warnings) or f"{path}: no row has a decision.")
        outdated = set(filter(record.is_outdated, decisions))
        news = {each.row for each in decisions if each not in record and each not in outdated}
        lines = stored(decisions, self._catalogue)
        self._store.append_file(self._catalogue.run, author, file_checksum(path), lines)
        self.catch_up()
        return Loaded(len(news), len(outdated), sheets.warnings)

    def load_scored_with(self) -> None:
        """Adds the files that an earlier version scored with, and did not add to the log."""
        summary = self._results.summary
        files, warnings = scored_with(self._results.folder, summary)
        self.warnings += warnings
        for path, reviewer, _ in files:
            try:
                self.load("", path, reviewer, summary["config"]["encoding"])
            except GeldError as error:
                self.warnings.append(str(error))

    def undoable(self, author: str) -> tuple[int, Step] | None:
        """That person's last step on this input that has not been undone, and its number."""
        undone = set()
        for number, step in reversed(self._steps.items()):
            is_theirs = (step.run, step.author) == (self._catalogue.run, author)
            if step.undoes:
                undone.add(step.undoes)
            elif is_theirs and step.size and number not in undone:
                return number, step
        return None

    def undo(self, author: str) -> list[int]:
        """Takes back the author's last step, and returns the rows that this touched.

        The author says again what they had said before, so that their next export outranks the
        last. A loaded file is taken out of the log's state, since its decisions are not theirs.
        """
        if (found := self.undoable(author)) is None:
            return []
        number, step = found
        made = [each.decision for _, each in self._store.decisions(number, number)]
        if step.file:
            self._write(author, [], undoes=number)
            return sorted({each.row for each in made})
        restored = list(filter(None, (taken_back(self._history(each), each) for each in made)))
        self._write(author, self._stamped(restored), undoes=number)
        return sorted(each.row for each in restored)

    def rename(self, old: str, new: str) -> int:
        """Moves the answers of someone who corrects their name, and returns how many there were.

        The new name is written first, so that an interruption cannot lose an answer.
        """
        histories = self.states.record.history.values() if old != new else ()
        said = [each for history in histories for each in renamed(history, old, new)]
        for name in (new, old):
            if own := [each for each in said if each.reviewer == name]:
                step = Step(self._catalogue.run, name, self._clock(), size=0)
                self._store.append(step, stored(own, self._catalogue))
        self.catch_up()
        return len({each.row for each in said})

    def _start_over(self) -> None:
        self._steps: dict[int, Step] = {}
        self.states = States(len(self._catalogue))
        self.vocabulary = Vocabulary(self._results.summary, self._catalogue.tag_separator)
        self.warnings: list[str] = []

    def _history(self, decision: Decision) -> Sequence[Decision]:
        return self.states.record.history.get(decision.row, ())

    def _stamped(self, decisions: Sequence[Decision]) -> list[Decision]:
        time = self._clock()
        return [stamped(self._history(each), each, time) for each in decisions]

    def _write(self, author: str, decisions: Sequence[Decision], undoes: int | None = None) -> None:
        step = Step(self._catalogue.run, author, self._clock(), len(decisions), undoes)
        self._store.append(step, stored(decisions, self._catalogue))
        self.catch_up()
