"""How far a review has come, so that a person knows when to stop."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from geld.base.arrays import Integers
from geld.detect.checks.audit import Audit
from geld.detect.evidence import OTHER_CLASS, UNCHECKED, Checks
from geld.review.session.ranking import AUDIT_ROUND, Ranking
from geld.review.session.states import States

RECENT_ROWS = 40


def progress(ranking: Ranking, states: States, measured: Mapping[str, Any]) -> dict[str, Any]:
    """`measured` has the summary's `noise_rate`, `noise_rate_interval` and `audited`."""
    scored, looked_at = ranking.scored, states.looked_at
    relabelled, kept = states.of("relabel"), states.of("keep")
    chance = np.where(looked_at & (relabelled | kept), relabelled, ranking.chance) * scored
    mended = float(chance[relabelled | states.of("drop")].sum())
    left, span = max(float(chance.sum()) - mended, 0), None
    if interval := measured.get("noise_rate_interval"):
        size = np.count_nonzero(scored)
        # An audit's rate can be below the share that has been found. That clears nothing.
        left = max(measured["noise_rate"] * size - mended, left)
        low, high = (bound * size - mended for bound in interval)
        span = [round(min(max(low, 0), left)), round(max(high, left))]
    done = audit_done(ranking, states)
    answered = looked_at & (relabelled | kept) & scored
    answered[ranking.audit[:done]] = False
    rows = np.flatnonzero(answered)
    recent = rows[np.argsort(states.times[rows], kind="stable")[-RECENT_ROWS:]]
    return {
        "rate": measured["noise_rate"],
        "interval": interval,
        "audited": measured.get("audited", 0),
        "auditDone": done,
        "remaining": round(left),
        "remainingSpan": span,
        "recent": {"checked": len(recent), "wrong": int(relabelled[recent].sum())},
        "flagged": int(np.count_nonzero(ranking.flagged)),
        "openFlagged": int(np.count_nonzero(ranking.flagged & states.of("open"))),
        "tally": states.tally(),
    }


def audit_done(ranking: Ranking, states: States) -> int:
    """How many of the audit's first rows have been looked at, without a gap."""
    unseen = np.flatnonzero(~states.looked_at[ranking.audit])
    return int(unseen[0]) if len(unseen) else len(ranking.audit)


def asked_in_audit(ranking: Ranking, states: States) -> Integers:
    """The rows of the audit's rounds that have been begun, or of its first."""
    rounds = max(math.ceil(audit_done(ranking, states) / AUDIT_ROUND), 1)
    return ranking.audit[: rounds * AUDIT_ROUND]


def plain_audit(ranking: Ranking, states: States) -> dict[str, Any] | None:
    """The rate from the audit's answers alone, for a folder that has lost its predictions."""
    scored = ranking.scored
    wrong, right = ((states.looked_at & states.of(name))[scored] for name in ("relabel", "keep"))
    truth = np.select([wrong, right], [OTHER_CLASS, 0], UNCHECKED)
    if (audit := Audit.among(Checks(truth, ranking.audit_places[scored]))) is None:
        return None
    rate, interval = audit.rate(np.zeros(len(truth)), wrong, wrong | right)
    return {"noise_rate": rate, "noise_rate_interval": list(interval), "audited": len(audit.rows)}
