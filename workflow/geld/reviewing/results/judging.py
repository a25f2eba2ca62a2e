"""Works out the scores under reviewers' decisions, for a run, a review and `geld apply` alike."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Array
from geld.base.files import StrPath, map_array
from geld.base.text import as_text, cell_text
from geld.core.ensemble import Means
from geld.core.prepared import Examples, Rows, load_extras
from geld.core.settings import Ensembling
from geld.data.manifest import Manifest
from geld.detect.assembly import assemble, background_of, evidence_of, record_outliers
from geld.detect.checks.audit import consistency
from geld.detect.noise.densities import SLIPS
from geld.reviewing.decisions.records import Decision
from geld.reviewing.results.opening import Results
from geld.reviewing.rows.history import Delivery

NEEDED = ("rows", "labels", "manifest", "means")
OF_REFERENCE = ("reference_manifest", "reference_labels", "reference_means")


class Judge:
    """Holds a run's predictions, and judges them under any decisions without training."""

    def __init__(
        self, files: Mapping[str, StrPath], settings: Ensembling, outlier_scores: Any = None
    ) -> None:
        """No decision changes the `outlier_scores`, so those of earlier scores may be given."""
        rows = Rows.load(Path(files["rows"]))
        self.manifest, self.target, self._settings = (
            Manifest.load(files["manifest"]),
            rows.target,
            settings,
        )
        means = Means.load(files["means"])
        labels = map_array(files["labels"])
        self._evidence = evidence_of(self.manifest, labels, means, _examples(files, labels))
        self._background = None
        if self.manifest.reference:
            manifest, theirs, saved = (files[name] for name in OF_REFERENCE)
            known = (map_array(theirs), Means.load(saved))
            self._background = background_of(Manifest.load(manifest), self.target, *known)
        if outlier_scores is not None:
            self.manifest.rows["outlier_score"] = outlier_scores
        elif "features" in files:
            record_outliers(
                self.manifest, self.target, self._evidence, map_array(files["features"])
            )

    @classmethod
    def of(cls, results: Results) -> Self:
        """The judge of finished results, whose cache must be whole. It goes on with their audit."""
        config, scores = results.summary["config"], results.scores
        settings = Ensembling(**{key: config[key] for key in Ensembling.model_fields})
        judge = cls(results.cached, settings, scores["outlier_score"])
        judge.continue_audit(scores["audit_order"], results.delivery)
        return judge

    def continue_audit(self, order: "pd.Series[Any] | None", delivery: Delivery | None) -> None:
        """Keeps an audit's order in place of drawing one, and knows what has changed under it."""
        if order is not None:
            self.manifest.rows["audit_order"] = order
        if delivery is not None:
            self.manifest.rows["first_label"] = delivery.rows["first_label"]
            self.manifest.flagged_gone = delivery.flagged_gone

    def scores(
        self, method: dict[str, Any], settled: Sequence[Decision], agreed: Sequence[bool] = ()
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        """The scores and the summary under these decisions.

        A decision for a whole group settles its rows, and teaches nothing. It mostly repeats the
        models' own suggestion, and would make an audit confirm them. `agreed` says of each row that
        was asked twice whether the second answer was the same as the first.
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
        self._write_new_names(scores, firm)
        summary["consistency"] = consistency(agreed)
        return scores, summary

    def _write_new_names(self, scores: pd.DataFrame, firm: Sequence[Decision]) -> None:
        """Shows the labels that name a class or tag which the models have never seen."""
        target, known = self.target, set(self.target.classes)
        new = {e.row: e.label for e in firm if e.label and set(target.names_in(e.label)) - known}
        if not new:
            return
        cells = {
            row: text if target.exclusive else target.names_in(text) for row, text in new.items()
        }
        for name in {"suggested_label", "best_label", "consensus_label"} & set(scores.columns):
            scores[name] = _with_cells(scores[name], cells)
        if "best_label_probability" in scores:
            scores.loc[list(new), "best_label_probability"] = 1.0
        if "missing_tags" in scores:
            given = {row: list(map(cell_text, _tags(scores["label"][row]))) for row in new}
            missing = {row: [n for n in cells[row] if n not in given[row]] for row in new}
            extra = {row: [n for n in given[row] if n not in cells[row]] for row in new}
            scores["missing_tags"] = _with_cells(scores["missing_tags"], missing)
            scores["extra_tags"] = _with_cells(scores["extra_tags"], extra)

    def _written(self, wanted: Array) -> "pd.Series[Any]":
        if self._background:
            return self._background.written(wanted)
        cells = self.manifest.rows.loc[self.manifest.scored, "label"]
        return self.target.decode(wanted, cells, self._evidence.labels)

    def _flag(self, scores: pd.DataFrame, relabelled: list[Decision]) -> None:
        """Shows the rows that were relabelled with their group as flagged, with that label."""
        scores.loc[[each.row for each in relabelled], "flagged"] = True
        target, scored, labels = self.target, self.manifest.scored, self._evidence.labels
        names = set(target.classes)
        known = {e.row: e.label for e in relabelled if names.issuperset(target.names_in(e.label))}
        if not known:
            return
        given = labels[(np.cumsum(scored) - 1)[list(known)]]
        wanted = target.encode(pd.Series(list(known.values()), dtype=str), "true")
        scores.loc[list(known), "best_label_probability"] = 1.0
        written = {"suggested_label": wanted, "best_label": wanted}
        if "missing_tags" in scores:
            written |= {"missing_tags": wanted & ~given, "extra_tags": given & ~wanted}
        for name, values in written.items():
            decoded = self._written(values)
            scores.loc[list(known), name] = decoded.set_axis(list(known))
        if "slip" in scores:
            fits = [np.isclose(given, factor * wanted, rtol=1e-3, atol=0) for factor in SLIPS]
            scores.loc[list(known), "slip"] = np.select(fits, list(SLIPS.values()), "")


def _examples(files: Mapping[str, StrPath], labels: Array) -> Examples | None:
    """The rows' features, as far as the cache has them."""
    if "features" not in files:
        return None
    extras = load_extras(files["terms"]) if "terms" in files else ()
    return Examples(map_array(files["features"]), labels, *extras)


def can_judge(results: Results) -> bool:
    """Whether the folder's cache still has all that a `Judge` needs."""
    needed = NEEDED + OF_REFERENCE if "reference" in results.summary else NEEDED
    return all(name in results.cached for name in needed)


def latest_scores(
    results: Results, settled: Sequence[Decision]
) -> tuple[pd.DataFrame, dict[str, Any], list[str]]:
    """The scores and the summary under all decisions, also those since the run, and warnings."""
    if can_judge(results):
        return *Judge.of(results).scores(results.summary["method"], settled), []
    rows = [each.row for each in settled if each.action != "unsure"]
    stale = (
        "The folder's cache is gone, so rows that nobody has checked are judged without the "
        "latest decisions. Score the input again to use them."
    )
    is_current = results.scores["verified"].iloc[rows].all()
    return results.scores, results.summary, [] if is_current else [stale]


def _tags(cell: Any) -> list[Any]:
    return list(cell) if pd.api.types.is_list_like(cell) else []


def _with_cells(column: "pd.Series[Any]", cells: Mapping[int, Any]) -> "pd.Series[Any]":
    """The column with these texts, or lists of texts. Its other cells become text like them."""
    if isinstance(next(iter(cells.values())), str):
        texts = as_text(column).mask(column.isna())
        texts.update(pd.Series(cells, dtype=str))
        return texts
    old = (list(map(cell_text, c)) if pd.api.types.is_list_like(c) else None for c in column)
    return pd.Series([cells.get(row, cell) for row, cell in enumerate(old)], dtype=object)
