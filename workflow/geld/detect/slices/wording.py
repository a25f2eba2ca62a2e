"""The slices in words, which the terminal and the review page share."""

from collections.abc import Mapping
from typing import Any

_MOST_SHOWN = 5


def slice_text(found: Mapping[str, Any]) -> str:
    """One slice of the summary, and what the checked rows say of it."""
    text = (
        f"{found['name']}: {found['disputed']:.0%} of {found['rows']:,} rows disputed against "
        f"{found['disputed_elsewhere']:.0%} elsewhere, {found['pattern']}."
    )
    # A cell may hold line breaks or a terminal's control codes.
    text = "".join(each if each.isprintable() else " " for each in text)
    if found["verdict"] == "wrong":
        return f"{text} Your checks agree that these labels are wrong."
    if found["verdict"] == "right":
        text += " Your checks confirm these labels, so the rows are now judged by their own rule."
        if found["column_left_out"]:
            text += f" To let the models learn it, score again with --use {found['column']!r}."
    return text


def slice_lines(summary: Mapping[str, Any]) -> list[str]:
    """The terminal's lines on the slices, and on classes that could be merged."""
    slices, lines = summary["slices"], []
    if slices:
        lines.append("The other rows contradict these slices (see the column slice):")
        lines += [f"  {each['text']}" for each in slices[:_MOST_SHOWN]]
    if len(slices) > _MOST_SHOWN:
        lines.append(f"  ... and {len(slices) - _MOST_SHOWN} more in summary.json.")
    if any(each["verdict"] == "open" for each in slices):
        lines.append(
            "  Check a few rows of each, to learn whether it is wrong or has its own rule."
        )
    return lines + [each["text"] for each in summary["merges"]]
