"""The summary's findings in words, which the terminal and the report share."""

from collections.abc import Mapping
from typing import Any

from geld.detect.checks.audit import USUAL_ROWS


def findings(summary: Mapping[str, Any]) -> list[str]:
    """What is known of the wrong labels, and no more. Nothing but an audit bounds them above."""
    scored, rate = summary["scored"], summary["noise_rate"]
    if not scored:
        return ["No row has a label of the reference's, so the rows have only a suggested_label."]
    flags = (
        f"{summary['flagged']:,} are flagged"
        if summary["flagged"]
        else "none stands out enough to flag"
    )
    if corrected := summary.get("corrected"):
        flags += f", counting {corrected:,} that you have corrected"
    lines = [f"{_dispute(summary)}; {flags}."]
    if outliers := summary.get("outliers"):
        lines.append(f"Outliers, which are unlike the other rows and may be dropped: {outliers:,}.")
    if interval := summary.get("noise_rate_interval"):
        low, high = interval
        return [
            *lines,
            f"By your audit of {summary['audited']:,} rows, {rate:.1%} of the given labels are "
            f"wrong (95% interval: {low:.1%} to {high:.1%}).",
        ]
    least = (
        f"By the estimate, at least {rate:.1%} of the labels are wrong"
        if rate >= 0.0005
        else "That does not clear the labels"
    )
    return [
        *lines,
        f"{least}: errors that follow a pattern look like hard rows, so there may be many more.",
        f"To measure the rate, check the first {min(USUAL_ROWS, scored)} rows by audit_order.",
    ]


def _dispute(summary: Mapping[str, Any]) -> str:
    """By whichever figure the target has given."""
    if "typical_error" in summary:
        return f"Held-out models miss half of the labels by {summary['typical_error']:.3g} or less"
    if "tag_accuracy" in summary:
        return f"Held-out models get a row's tag right in {summary['tag_accuracy']:.1%} of cases"
    disputed = summary.get("disputed", round((1 - summary["accuracy"]) * summary["scored"]))
    return f"Held-out models dispute {disputed:,} labels ({disputed / summary['scored']:.1%})"


def excess(summary: Mapping[str, Any], limit: float) -> str | None:
    """Why a run fails, if more than that share of the rows is flagged."""
    flagged, scored = summary["flagged"], summary["scored"]
    if not scored:
        return "no row could be scored, so the limit of --fail-above cannot be checked."
    line = f"{flagged:,} of {scored:,} rows ({flagged / scored:.2%}) are flagged, which is above"
    return f"{line} the limit of {limit:.2%}." if flagged / scored > limit else None
