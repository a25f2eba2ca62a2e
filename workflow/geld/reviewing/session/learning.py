"""Fits the estimate again in the background, while the review goes on."""

import logging
import threading
from collections.abc import Callable, Sequence
from functools import cached_property

from geld.base.errors import cause
from geld.reviewing.decisions.records import Decision
from geld.reviewing.results.judging import Judge, can_judge
from geld.reviewing.results.opening import Results
from geld.reviewing.session.ranking import Ranking


class Learning:
    """Holds the newest `ranking`, and replaces it whenever a fit has ended."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self.ranking = Ranking(results.scores.assign(**results.changes), results.summary)
        self.possible = can_judge(results)
        self.failure = ""
        self.step = 0
        """The last step of the store that has been handed over."""
        self._waiting: Callable[[], Sequence[Decision]] | None = None
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def request(self, step: int, settled: Callable[[], Sequence[Decision]]) -> None:
        """Asks for a fit under the log up to this step. Of those that wait, only the last runs."""
        with self._lock:
            if self.possible and step != self.step:
                self.step, self._waiting = step, settled
                if self._thread is None:
                    self._thread = threading.Thread(target=self._work, daemon=True)
                    self._thread.start()

    def wait(self) -> None:
        while thread := self._thread:
            thread.join()

    @cached_property
    def _judge(self) -> Judge:
        return Judge.of(self._results)

    def _work(self) -> None:
        summary = self._results.summary
        while True:
            with self._lock:
                settled, self._waiting = self._waiting, None
                if settled is None:
                    self._thread = None
                    return
            try:
                scores, found = self._judge.scores(summary["method"], settled())
                found = summary | found | {"input": summary["input"]}
                scores = scores.assign(**self._results.changes)
                self.ranking = Ranking(scores, found, self.ranking.edition + 1)
            except Exception as error:  # The review must go on, and its decisions are safe.
                logging.getLogger(__name__).exception("The estimate could not be fitted again.")
                self.possible, self.failure = False, cause(error)
