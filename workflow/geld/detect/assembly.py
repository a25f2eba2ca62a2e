"""The scores and the summary of a user's own data, from the evidence of its fold models."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Integers
from geld.base.text import as_text
from geld.base.version import SUMMARY_VERSION, __version__
from geld.core.ensemble import Means
from geld.core.measure import BANDS, band_limits, band_numbers
from geld.core.prepared import Examples
from geld.core.scores import ranks
from geld.core.settings import Ensembling
from geld.core.targets.base import Target
from geld.data.manifest import Manifest
from geld.detect.background import Background
from geld.detect.checks.answers import Answers
from geld.detect.checks.best_labels import best_label_columns
from geld.detect.checks.corrected_since import CorrectedSince
from geld.detect.checks.verdict import no_verdict
from geld.detect.evidence import UNCHECKED, Evidence, Judgement
from geld.detect.given import NO_VARIANCE
from geld.detect.outliers.search import find_outliers, outlier_inputs
from geld.detect.similarity import Similarity, UnlabelledRows
from geld.detect.slices.merges import find_merges
from geld.detect.slices.search import record_slices
from geld.detect.slices.settling import settle_slices
from geld.detect.tasks import Case, judge


def evidence_of(
    manifest: Manifest, labels: Array, means: Means, data: Examples | None = None
) -> Evidence:
    """`labels` are those of the scored rows, followed by those of the trusted ones.

    `data` has their features. Without it, checks teach through the predictions alone.
    """
    groups, regions = (
        manifest.rows.loc[manifest.scored, name].to_numpy(np.int64)
        if name in manifest.rows
        else None
        for name in ("group", "region")
    )
    given, trusted = np.split(labels, [int(manifest.scored.sum())])
    if data is None or not data.features.size or len(given) < 2:
        return Evidence(given, trusted, means, groups, regions)
    similarity, unlabelled = Similarity(data, len(given)), None
    if data.unlabelled is not None:
        unlabelled = UnlabelledRows(data, len(given))
    return Evidence(given, trusted, means, groups, regions, similarity, unlabelled)


def background_of(manifest: Manifest, target: Target, labels: Array, means: Means) -> Background:
    """What a reference's own rows have shown, for judging batches."""
    cells = manifest.rows.loc[manifest.scored, "label"]
    return Background(target, evidence_of(manifest, labels, means), cells)


def record_outliers(
    manifest: Manifest, target: Target, evidence: Evidence, features: Array
) -> None:
    """No decision changes them, so they are found once. Rows without features have none."""
    if features.size and "outlier_score" not in manifest.rows:
        found = find_outliers(*outlier_inputs(target, evidence, features))
        manifest.rows["outlier_score"] = manifest.spread(found.score)


def vocabulary(manifest: Manifest, target: Target) -> dict[str, Any]:
    """What of the summary it takes to read decisions."""
    names = {"classes": target.classes, "class_codes": manifest.class_codes}
    return {"task": target.task, **names, "columns": manifest.uses}


def assemble(
    manifest: Manifest,
    target: Target,
    evidence: Evidence,
    settings: Ensembling,
    method: dict[str, Any],
    decided: Mapping[int, str | None] | None = None,
    background: Background | None = None,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A row for every row of the input, and the summary.

    `method` says what was trained. `decided` has the true label of each row that a person has
    settled, by its position in the input, or None for one that they dropped. With a `background`
    the rows are a batch, and may all lack a label.
    """
    labels, decided = evidence.labels, decided or {}
    cells = manifest.rows.loc[manifest.scored, "label"]

    def ids_of(rows: Integers) -> list[str]:
        return as_text(manifest.rows["id"].iloc[np.flatnonzero(manifest.scored)[rows]]).tolist()

    def written(wanted: Array) -> "pd.Series[Any]":
        found = background.written(wanted) if background else target.decode(wanted, cells, labels)
        # Whole numbers would turn into floats beside the gaps.
        gappy = found.dtype.kind in "biu" and not manifest.scored.all()
        return found.convert_dtypes() if gappy else found

    since = CorrectedSince.of(manifest, target, evidence, decided)
    answers = Answers.of(manifest, target, since.evidence, since.decided, method["seed"])
    record_slices(manifest, target, evidence)
    judged, slices = settle_slices(manifest, target, since.evidence, answers)
    case = Case(judged, answers, written, ids_of, settings.folds, manifest.one_model, background)
    found = judge(target, case) if len(labels) else Judgement(no_verdict(labels), [])
    measures, limits = _measures(manifest, target, evidence, settings)
    scores = manifest.rows[["id", "label"]].assign(**measures, **_verdicts(manifest, case, found))
    if decided:
        scores.loc[scores.index[list(decided)], "verified"] = True
    verdict = found.verdict
    best = best_label_columns(manifest, target, judged, answers, verdict, decided, written)
    scores = scores.assign(**best)
    filled = best["best_label"].notna() & ~manifest.scored & ~scores["verified"]
    described = background.evidence if background and not len(labels) else evidence
    summary = {
        "format": "summary",
        "version": SUMMARY_VERSION,
        "geld": __version__,
        "input": {"kind": manifest.kind, **manifest.source},
        "rows": len(scores),
        "scored": len(labels),
        "unscored": manifest.rows.loc[~manifest.scored, "note"].value_counts().to_dict(),
        "trusted": len(evidence.trusted_labels),
        "flagged": int(verdict.flagged.sum()),
        "outliers": int(scores["outlier"].sum()),
        "noise_rate": float(verdict.noise_rate),
        "noise_rate_interval": verdict.interval and list(verdict.interval),
        "audited": verdict.audited,
        "verified": int(scores["verified"].sum()),
        "corrected": int(verdict.flagged[answers.states != UNCHECKED].sum()),
        "best_labels": verdict.outlook | {"filled": int(filled.sum())},
        "consistency": None,
        "warnings": [*found.warnings, *manifest.warnings],
        "method": method | {"mu": settings.mu, "variance": settings.variance},
        "bands": dict(zip(("easy_up_to", "hard_above"), limits, strict=True)),
        "duplicates": manifest.duplicates,
        "slices": slices,
        "merges": find_merges(target, evidence),
        **vocabulary(manifest, target),
        **target.describe(described.held_out, described.labels),
        **found.facts,
        **({"reference": manifest.reference} if manifest.reference else {}),
    }
    if manifest.one_model:
        summary["warnings"].append(NO_VARIANCE)
    since.bring_up_to_date(scores, summary, manifest.flagged_gone)
    return scores, summary


def _measures(
    manifest: Manifest, target: Target, evidence: Evidence, settings: Ensembling
) -> tuple[dict[str, Any], tuple[float, float]]:
    """The columns of the paper's measure, and the limits of the bands."""
    means = evidence.means.all_models[: len(evidence.labels)]
    parts = target.decompose(means, evidence.labels, settings.variance)
    geld = parts.geld(settings.mu)
    limits = band_limits(target.tamed(geld)) if len(geld) else (0, 0)
    return {
        "bias": manifest.spread(parts.bias),
        "variance": np.nan if manifest.one_model else manifest.spread(parts.variance),
        "geld": manifest.spread(geld),
        "rank": manifest.spread(ranks(geld), "Int64"),
        "band": manifest.spread(
            pd.Series(BANDS, dtype=str).array.take(band_numbers(geld, *limits))
        ),
    }, limits


def _verdicts(manifest: Manifest, case: Case, found: Judgement) -> dict[str, Any]:
    """The columns on wrong labels, copies and outliers, and those of the target."""
    rows, verdict = manifest.rows, found.verdict
    suggested = manifest.spread(case.written(verdict.suggested))
    if "suggested" in rows:
        suggested = rows["suggested"].mask(manifest.scored, suggested)
    outlier_score = rows.get("outlier_score", np.nan)
    return {
        "error_probability": manifest.spread(verdict.error_probability, float),
        "flagged": manifest.marks(verdict.flagged),
        "suggested_label": suggested,
        "duplicate_group": rows["duplicate_group"],
        "note": rows["note"],
        "audit_order": manifest.spread(case.answers.order, "Int64"),
        "verified": manifest.marks(case.answers.states != UNCHECKED),
        "outlier_score": outlier_score,
        "outlier": outlier_score > 0,
        "slice": rows["slice"],
        **{name: manifest.spread(values) for name, values in found.columns.items()},
        **{name: rows[name] for name in {"in_reference"}.intersection(rows.columns)},
    }
