"""Keeps a review meaningful after its corrections have been written into the data.

Every checked row is then right, so taken at face value the checks would say that no label is wrong
and teach that the models' doubts mean nothing. The estimate therefore judges those rows by the
labels that they had when the review began, and afterwards takes off what has been put right.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from geld.base.text import as_text
from geld.core.targets.base import Target
from geld.data.manifest import Manifest
from geld.detect.evidence import Evidence


@dataclass(frozen=True)
class CorrectedSince:
    evidence: Evidence
    """The evidence with the first labels of the rows that have been put right."""
    decided: Mapping[int, str | None]
    """The answers, without those on rows whose first label names a class that is gone."""
    put_right: list[int]
    """The checked rows that now have the label that their reviewer gave them."""
    changed_unchecked: int
    """The number of other rows whose labels have changed since the review began."""

    @classmethod
    def of(
        cls,
        manifest: Manifest,
        target: Target,
        evidence: Evidence,
        decided: Mapping[int, str | None],
    ) -> Self:
        """It goes by the manifest's column `first_label`. Votes are never overwritten."""
        if "first_label" not in manifest.rows or target.several_lines:
            return cls(evidence, decided, [], 0)
        changed = manifest.rows[manifest.scored & (manifest.rows["first_label"] != "")]
        now = zip(changed.index, as_text(changed["label"]), strict=True)
        first = changed["first_label"][[decided.get(row) == label for row, label in now]]
        names = set(target.classes)
        is_known = np.array([names.issuperset(target.names_in(each)) for each in first], bool)
        known, labels = first[is_known], np.array(evidence.labels)
        if len(known):
            labels[(np.cumsum(manifest.scored) - 1)[known.index]] = target.encode(known, "checked")
            evidence = replace(evidence, labels=labels)
        answers = {**decided, **dict.fromkeys(first.index[~is_known])}
        return cls(evidence, answers, known.index.tolist(), len(changed) - len(known))

    def bring_up_to_date(
        self, scores: pd.DataFrame, summary: dict[str, Any], flagged_gone: int
    ) -> None:
        """Makes scores that rest on the first labels speak of the present ones.

        `flagged_gone` is the number of flagged rows that have left the input unchecked. The audit
        cannot see what those and the unchecked changes did, so they widen its interval.
        """
        if not (self.put_right or flagged_gone):
            return
        rows, n_rows = self.put_right, max(summary["scored"], 1)
        were_flagged = int(scores.loc[rows, "flagged"].sum())
        scores.loc[rows, "flagged"], scores.loc[rows, "error_probability"] = False, 0.0
        for name in {"missing_tags", "extra_tags"}.intersection(scores.columns):
            scores.loc[rows, name] = pd.Series([[] for _ in rows], rows, object)
        if "slip" in scores:
            scores.loc[rows, "slip"] = ""
        summary["flagged"] -= were_flagged
        summary["corrected"] -= were_flagged
        fixed, unknown = len(rows) / n_rows, self.changed_unchecked / n_rows if rows else 0
        summary["noise_rate"] = max(summary["noise_rate"] - fixed, 0.0)
        if not (interval := summary["noise_rate_interval"]):
            return
        low = max(interval[0] - fixed - unknown - flagged_gone / n_rows, 0.0)
        high = min(max(interval[1] - fixed, 0.0) + unknown, 1.0)
        summary["noise_rate_interval"] = [low, high]
        if unknown or flagged_gone:
            expected = scores["error_probability"].sum() / n_rows
            summary["noise_rate"] = float(np.clip(expected, low, high))
        if unknown + flagged_gone / n_rows >= 0.01:
            count = round(unknown * n_rows) + flagged_gone
            summary["warnings"].append(
                f"Since the audit began, {count:,} rows were relabelled or dropped without a "
                "check of their own, which widens its interval. For a narrow one, score the "
                "present data into a new --out, and audit it there."
            )
