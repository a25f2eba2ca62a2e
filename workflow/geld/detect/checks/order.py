"""Which rows to check next."""

import numpy as np

from geld.base.arrays import Floats, Integers, descending_order
from geld.detect.checks.audit import FIRST_ROUND, Audit
from geld.detect.evidence import Checks
from geld.detect.similarity import Similarity

_LEFT_BY_A_NEIGHBOUR = 0.8
"""The share of a row's uncertainty that is left once a neighbour of it has been checked."""
_SPREAD_ROWS = 2 * FIRST_ROUND


def spread_out(uncertainty: Floats, similarity: Similarity) -> Floats:
    """Lowers the uncertainty of rows whose neighbours come before them. NaN stays as it is.

    A person checks many rows between two fits, and similar rows would all teach the same.
    """
    found = uncertainty.copy()
    waiting = np.nan_to_num(uncertainty, nan=-1)
    for _ in range(min(_SPREAD_ROWS, int((waiting >= 0).sum()))):
        row = int(waiting.argmax())
        waiting[row] = -1
        neighbours = similarity.neighbours(row)
        neighbours = neighbours[waiting[neighbours] >= 0]
        waiting[neighbours] *= _LEFT_BY_A_NEIGHBOUR
        found[neighbours] = waiting[neighbours]
    return found


def pending_audit(checks: Checks) -> Integers:
    """The rows of the audit's first round that nobody has come to yet, in its order."""
    audit = Audit.among(checks)
    reached = 0 if audit is None else len(audit.rows) + audit.skipped
    rows = np.flatnonzero(
        (reached < checks.order) & (checks.order <= FIRST_ROUND) & checks.unchecked
    )
    return rows[np.argsort(checks.order[rows])]


def check_order(doubts: Floats, pending: Integers, labelled_share: float) -> Integers:
    """The positions of the rows to check, first to last. A row whose doubt is NaN is left out.

    A check gains most where the true label is least certain, both for that row and for what it
    teaches. The `pending` rows of the audit come before all labelled rows, since every later
    estimate rests on them. They take only the labelled rows' share of the first places, so that an
    audit does not hold up the labelling of data that is mostly unlabelled.
    """
    is_open = ~np.isnan(doubts)
    is_open[pending] = False
    rest = np.flatnonzero(is_open)
    rest = rest[descending_order(doubts[rest])]
    others_before = np.arange(len(pending)) * (1 / max(labelled_share, 1e-9) - 1)
    return np.insert(rest, np.minimum(others_before, len(rest)).astype(int), pending)
