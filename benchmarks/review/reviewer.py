"""A reviewer who knows the true labels, and does what the page asks."""

from pathlib import Path

import numpy as np

from geld.base.arrays import Array, Integers
from geld.review.decisions.records import Decision
from geld.review.decisions.store import STORE
from geld.review.session.ranking import AUDIT_ROUND
from geld.review.session.selection import Query
from geld.review.session.session import ReviewSession

BATCH = 20
_MOST_FITS = 25
"""The page fits again after every batch. Doing so less often only costs the order."""


def rows_checked(folder: Path, true: Array, count: int) -> Integers:
    """The first `count` rows that the page asks for, the audit's included."""
    (folder / STORE).unlink(missing_ok=True)
    session, checked, learnt = ReviewSession(folder), [], 0
    while len(checked) < count:
        query = Query(view="audit" if len(checked) < AUDIT_ROUND else "queue")
        batch = session.page(query, str(len(checked)), 0, BATCH)["items"]
        answers = [(item["row"], item["label"], str(true[item["row"]])) for item in batch]
        session.journal.decide(
            "simulated",
            [
                Decision(
                    row, *(("keep", "") if label == right else ("relabel", right)), "simulated"
                )
                for row, label, right in answers
            ],
        )
        checked += [row for row, *_ in answers]
        if len(checked) == AUDIT_ROUND or len(checked) - learnt >= count / _MOST_FITS:
            learnt = len(checked)
            session.learn()
            session.learning.wait()
    return np.array(checked[:count])
