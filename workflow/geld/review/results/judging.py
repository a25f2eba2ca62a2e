"""The scores, with what reviewers have settled. A run and a review both come here."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array
from geld.base.files import StrPath, map_array
from geld.base.text import as_text
from geld.core.ensemble import Means
from geld.core.prepared import Rows
from geld.core.settings import Ensembling
from geld.data.manifest import Manifest
from geld.detect.assembly import assemble, background_of, evidence_of, record_outliers
from geld.detect.noise.densities import SLIPS
from geld.review.decisions.records import Decision

NEEDED = ("rows", "labels", "manifest", "means")
OF_REFERENCE = ("reference_manifest", "reference_labels", "reference_means")


class Judge:
    """Holds a run's predictions, and judges them under any decisions without training."""

    def __init__(
        self, files: Mapping[str, StrPath], settings: Ensembling, strangeness: Any = None
    ) -> None:
        """`strangeness` is the `outlier_score` of earlier scores, which no decision changes."""
        rows = Rows.load(Path(files["rows"]))
        self.manifest, self.target, self._settings = (
            Manifest.load(files["manifest"]),
            rows.target,
            settings,
        )
        means = Means.load(files["means"])
        self._evidence = evidence_of(self.manifest, map_array(files["labels"]), means)
        self._background = None
        if self.manifest.reference:
            manifest, labels, saved = (files[name] for name in OF_REFERENCE)
            known = (map_array(labels), Means.load(saved))
            self._background = background_of(Manifest.load(manifest), self.target, *known)
        if strangeness is not None:
            self.manifest.rows["outlier_score"] = strangeness
        elif "features" in files:
            record_outliers(
                self.manifest, self.target, self._evidence, map_array(files["features"])
            )

    def scores(
        self, method: dict[str, Any], settled: Sequence[Decision]
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        """A decision for a whole group settles its rows, and teaches nothing.

        It mostly repeats the models' own suggestion, and would make an audit confirm them.
        """
        firm = [each for each in settled if each.action != "unsure"]
        labels = as_text(self.manifest.rows["label"].iloc[[each.row for each in firm]])
        decided = {
            each.row: None if each.in_group or each.action == "drop" else each.label or label
            for each, label in zip(firm, labels.tolist(), strict=True)
        }
        scores, summary = assemble(
            self.manifest,
            self.target,
            self._evidence,
            self._settings,
            method,
            decided,
            self._background,
        )
        scored = self.manifest.scored
        if grouped := [e for e in firm if e.in_group and e.label and scored[e.row]]:
            self._flag(scores, grouped)
            summary["flagged"] += len(grouped)
            summary["corrected"] += len(grouped)
        return scores, summary

    def _written(self, wanted: Array) -> "pd.Series[Any]":
        if self._background:
            return self._background.written(wanted)
        cells = self.manifest.rows.loc[self.manifest.scored, "label"]
        return self.target.decode(wanted, cells, self._evidence.labels)

    def _flag(self, scores: pd.DataFrame, relabelled: list[Decision]) -> None:
        scores.loc[[each.row for each in relabelled], "flagged"] = True
        target, scored, labels = self.target, self.manifest.scored, self._evidence.labels
        names = set(target.classes)
        known = {e.row: e.label for e in relabelled if names.issuperset(target.names_in(e.label))}
        if not known:
            return
        given = labels[(np.cumsum(scored) - 1)[list(known)]]
        wanted = target.encode(pd.Series(list(known.values()), dtype=str), "true")
        written = {"suggested_label": wanted}
        if "missing_tags" in scores:
            written |= {"missing_tags": wanted & ~given, "extra_tags": given & ~wanted}
        for name, values in written.items():
            decoded = self._written(values)
            scores.loc[list(known), name] = decoded.set_axis(list(known))
        if "slip" in scores:
            fits = [np.isclose(given, factor * wanted, rtol=1e-3, atol=0) for factor in SLIPS]
            scores.loc[list(known), "slip"] = np.select(fits, list(SLIPS.values()), "")
