"""The summary's findings in words, which the terminal and the report share."""

from collections.abc import Mapping
from typing import Any

from geld.detect.checks.audit import USUAL_ROWS, consistency_line
from geld.detect.checks.outlook import outlook_lines
from geld.detect.warnings import LEAST_SKILL


def findings(summary: Mapping[str, Any]) -> list[str]:
    """What is known of the wrong labels, and no more. Only an audit measures their rate."""
    scored = summary["scored"]
    if not scored:
        return ["No row has a label of the reference's, so the rows have only a suggested_label."]
    lines = [f"{_disputes(summary)}. {_flags(summary)}."]
    if outliers := summary.get("outliers"):
        lines.append(f"Outliers, which are unlike the other rows and may be dropped: {outliers:,}.")
    if interval := summary.get("noise_rate_interval"):
        low, high = interval
        lines.append(
            f"By your audit of {summary['audited']:,} rows, {summary['noise_rate']:.1%} of the "
            f"given labels are wrong (95% interval: {low:.1%} to {high:.1%}). That takes your "
            "answers for the truth."
        )
        if line := consistency_line(summary):
            lines.append(line)
        return [*lines, *outlook_lines(summary)]
    return [
        *lines,
        *outlook_lines(summary),
        "The share of wrong labels is not measured yet. Errors that follow a pattern look like "
        "hard rows or like right ones, so there may be many more.",
        f"To measure the rate, check the first {min(USUAL_ROWS, scored)} rows by audit_order.",
    ]


def _disputes(summary: Mapping[str, Any]) -> str:
    """How well the models agree with the labels, by whichever figure the task has."""
    if "typical_error" in summary:
        return f"Held-out models miss half of the labels by {summary['typical_error']:.3g} or less"
    if "tag_accuracy" in summary:
        return f"Held-out models get a row's tag right in {summary['tag_accuracy']:.1%} of cases"
    disputed = round((1 - summary["accuracy"]) * summary["scored"])
    return f"Held-out models dispute {disputed:,} labels ({disputed / summary['scored']:.1%})"


def _flags(summary: Mapping[str, Any]) -> str:
    flagged, certain = summary["flagged"], summary.get("nearly_certain")
    if not flagged:
        return "None stands out enough to flag"
    if corrected := summary.get("corrected"):
        return f"{_are(flagged)} flagged, counting {corrected:,} that you have corrected"
    text = f"{_are(flagged)} flagged as worth a check"
    if certain:
        return f"{text}, and {_are(certain, ' of them')} nearly certain to be wrong"
    if certain == 0 and not summary["noise_rate_interval"]:
        return f"{text}, though none of them is nearly certain to be wrong"
    return text


def _are(count: int, of_what: str = "") -> str:
    return f"{count:,}{of_what} {'is' if count == 1 else 'are'}"


def excess(summary: Mapping[str, Any], limit: float) -> str | None:
    """Why a run fails: more than that share of the rows is flagged, or nothing could tell."""
    flagged, scored = summary["flagged"], summary["scored"]
    if not scored:
        return "no row could be scored, so the limit of --fail-above cannot be checked."
    if flagged / scored > limit:
        return (
            f"{flagged:,} of {scored:,} rows ({flagged / scored:.2%}) are flagged, which is above "
            f"the limit of {limit:.2%}."
        )
    # Models that have learnt nothing flag nothing. They clear only the labels that they agree with.
    unconfirmed = 1 - summary.get("accuracy", 0)
    if interval := summary["noise_rate_interval"]:
        unconfirmed = interval[1]
    if summary.get("model_skill", 1) < LEAST_SKILL and unconfirmed > limit:
        return (
            "the features hardly predict the labels, so nothing shows that less than "
            f"{limit:.2%} of them are wrong. The labels may be shuffled or matched to the wrong "
            "rows, or the features may be too weak."
        )
    return None
