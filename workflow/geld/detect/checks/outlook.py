"""What taking the best labels would leave wrong, and whether more checks still pay."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from geld.base.arrays import Floats, Mask
from geld.detect.checks.audit import Audit

_IMAGINED_ROWS = 15
"""An audit has few rows of the kind that are changed or left wrong. So it is taken together with
this many imagined ones, which bear out the fitted probabilities."""
_LEAST_GAIN = 10
"""More checks pay while a hundred of them are expected to remove at least this many errors."""

NO_OUTLOOK: dict[str, Any] = {
    "changed": 0,
    "filled": 0,
    "share_right": None,
    "errors_left": None,
    "errors_left_without": None,
    "gain_per_100_checks": None,
    "more_checks_pay": False,
}


def outlook(
    audit: Audit | None,
    unchecked: Mask,
    changes: Mask,
    expected_right: Floats,
    was_right: Mask,
    error_probability: Floats,
    uncertainty: Floats,
) -> dict[str, Any]:
    """The summary's `best_labels`.

    `changes` marks the rows whose label the fit would change, and `expected_right` is the chance
    that a row then has its true label. For the audit's rows both are from fits that did not see
    them, and `was_right` says how that turned out.
    """
    changed = changes & unchecked
    found = NO_OUTLOOK | {"changed": int(changed.sum()), "more_checks_pay": bool(unchecked.any())}
    if audit is None:
        return found
    surprises, doubts = was_right - expected_right, 1 - expected_right
    judged = audit.rows[changes[audit.rows]]
    shift = surprises[judged].sum() / (len(judged) + _IMAGINED_ROWS)
    if changed.any():
        found["share_right"] = round(
            float(np.clip(expected_right[changed].mean() + shift, 0, 1)), 3
        )
    seen, expected = (~was_right[audit.rows]).sum(), doubts[audit.rows].sum()
    left = np.minimum(doubts * (seen + _IMAGINED_ROWS) / (expected + _IMAGINED_ROWS), 1)[unchecked]
    mended = (error_probability - doubts + shift)[changed].sum()
    gain = round(float(left[np.argsort(-uncertainty[unchecked])[:100]].sum()))
    return found | {
        "errors_left": round(float(left.sum())),
        "errors_left_without": round(float(left.sum() + max(mended, 0))),
        "gain_per_100_checks": gain,
        "more_checks_pay": gain >= _LEAST_GAIN,
    }


def outlook_lines(summary: Mapping[str, Any]) -> list[str]:
    """The summary's `best_labels` in words."""
    if not (facts := summary.get("best_labels")):
        return []
    lines = []
    if facts["changed"]:
        share = facts["share_right"]
        how_good = (
            "Only an audit can tell how many of those changes are right."
            if share is None
            else f"By your audit, about {share:.0%} of those changes are right."
        )
        lines.append(f"best_label changes {facts['changed']:,} unchecked labels. {how_good}")
    if facts["filled"]:
        lines.append(f"best_label fills in {facts['filled']:,} missing labels.")
    if facts["errors_left"] is not None:
        left = f"If you stop now, about {facts['errors_left_without']:,} wrong labels are left"
        if facts["changed"]:
            left += f", or {facts['errors_left']:,} with those changes"
        gain = f"the next 100 by check_order should correct about {facts['gain_per_100_checks']}"
        verdict = "still pay" if facts["more_checks_pay"] else "hardly pay"
        lines.append(f"{left}. More checks {verdict}: {gain}.")
    return lines
