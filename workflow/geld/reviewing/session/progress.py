"""How far a review has come, so that a person knows when to stop."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from geld.base.arrays import Integers
from geld.detect.checks.audit import Audit
from geld.detect.evidence import OTHER_CLASS, UNCHECKED, Checks
from geld.reviewing.session.ranking import AUDIT_ROUND, Ranking
from geld.reviewing.session.states import States

RECENT_ROWS = 40
MOST_AUDIT_ROUNDS = 50


def progress(ranking: Ranking, states: States, measured: Mapping[str, Any]) -> dict[str, Any]:
    """`measured` has the summary's `noise_rate`, `noise_rate_interval` and `audited`."""
    asked = asked_in_audit(ranking, states)
    unanswered = states.looked_at & ~states.of("keep", "relabel")
    looks = states.second_looks
    return {
        **figures_in(ranking.summary),
        **_errors_left(ranking, states, measured),
        "rate": measured["noise_rate"],
        "interval": measured.get("noise_rate_interval"),
        "audited": measured.get("audited", 0),
        "auditLeft": _left_in_rounds(ranking, states),
        "auditUnanswered": int(unanswered[asked].sum()),
        "recent": _recent(ranking, states),
        "consistency": {"asked": looks.total(), "changed": looks["changed"]},
        "flagged": int(np.count_nonzero(ranking.flagged)),
        "openFlagged": int(np.count_nonzero(ranking.flagged & states.of("open"))),
        "tally": states.tally(),
    }


def figures_in(summary: Mapping[str, Any]) -> dict[str, Any]:
    """What the page shows of a summary as it is. Earlier results lack some of it."""
    return {
        "disputed": summary.get("disputed"),
        "nearlyCertain": summary.get("nearly_certain"),
        "bestLabels": summary.get("best_labels"),
        "changes": summary.get("changes"),
    }


def asked_in_audit(ranking: Ranking, states: States) -> Integers:
    """The rows of the audit's rounds that have been begun, or of its first."""
    rounds = max(math.ceil(_audit_done(ranking, states) / AUDIT_ROUND), 1)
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


def _audit_done(ranking: Ranking, states: States) -> int:
    """How many of the audit's first rows have been looked at, without a gap."""
    unseen = np.flatnonzero(~states.looked_at[ranking.audit])
    return int(unseen[0]) if len(unseen) else len(ranking.audit)


def _left_in_rounds(ranking: Ranking, states: States) -> list[int]:
    """For one round of the audit, for two and so on: how many rows nobody has looked at.

    A later delivery puts its new rows among the answered ones, so those are not a prefix.
    """
    unseen = ~states.looked_at[ranking.audit[: MOST_AUDIT_ROUNDS * AUDIT_ROUND]]
    ends = range(AUDIT_ROUND, len(unseen) + AUDIT_ROUND, AUDIT_ROUND)
    return [int(unseen[:end].sum()) for end in ends]


def _errors_left(ranking: Ranking, states: States, measured: Mapping[str, Any]) -> dict[str, Any]:
    """The wrong labels that remain if only the decisions are applied. It takes an audit."""
    if not (interval := measured.get("noise_rate_interval")):
        return {"remaining": None, "remainingSpan": None}
    scored, relabelled = ranking.scored, states.of("relabel")
    answered = states.looked_at & states.of("relabel", "keep")
    chance = np.where(answered, relabelled, ranking.chance) * scored
    mended, size = float(chance[states.of("relabel", "drop")].sum()), np.count_nonzero(scored)
    left = (measured.get("best_labels") or {}).get("errors_left_without")
    if left is None:
        # An audit's rate can be below the share that has been found. That clears nothing.
        left = max(measured["noise_rate"] * size, float(chance.sum()), mended) - mended
    low, high = (bound * size - mended for bound in interval)
    span = [round(min(max(low, 0), left)), round(max(high, left))]
    return {"remaining": round(left), "remainingSpan": span}


def _recent(ranking: Ranking, states: States) -> dict[str, int]:
    """How many of the last rows checked after the audit were wrong.

    Answers on an earlier input do not count: their corrections may since have been applied.
    """
    answered = states.looked_at & states.of("relabel", "keep") & ranking.scored & ~states.carried
    answered[asked_in_audit(ranking, states)[: _audit_done(ranking, states)]] = False
    rows = np.flatnonzero(answered)
    recent = rows[np.argsort(states.times[rows], kind="stable")[-RECENT_ROWS:]]
    return {"checked": len(recent), "wrong": int(states.of("relabel")[recent].sum())}
