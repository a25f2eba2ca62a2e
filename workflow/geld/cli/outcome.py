"""What `geld score` prints at its end."""

import shlex
from pathlib import Path
from typing import Any

from geld.detect.findings import findings
from geld.detect.slices.wording import slice_lines


def outcome(summary: dict[str, Any], out: Path) -> list[str]:
    size = f"{summary['scored']:,} of {summary['rows']:,} rows {summary['labels']}"
    layout = summary["input"].get("layout")
    lines = [*[f"Read as: {layout}"] * bool(layout), f"Scored {size}.", *findings(summary)]
    if summary["scored"] and not summary["noise_rate_interval"]:
        lines[-1] += " `geld review` asks for them, 100 at a time."
    lines += slice_lines(summary)
    if summary["unscored"]:
        notes = ", ".join(f"{note} ({count:,})" for note, count in summary["unscored"].items())
        lines.append(f"Not scored: {notes}.")
    uses: dict[str, list[str]] = {}
    for column in summary["columns"]:
        uses.setdefault(column["use"].split(",")[0], []).append(column["name"])
    for use, names in uses.items():
        more = f" and {len(names) - 8:,} more" if len(names) > 8 else ""
        lines.append(f"  {use}: {', '.join(map(repr, names[:8]))}{more}")
    if encoder := summary["method"].get("text_backbone"):
        lines.append(f"Text was embedded by {encoder}. --text-backbone names another, or none.")
    lines += [f"Warning: {warning}" for warning in summary["warnings"]]
    return [
        *lines,
        f"Review: geld review {shlex.quote(str(out))}",
        f"Report: {out / 'report.html'}",
        f"Scores: {out / 'scores.csv'}",
    ]
