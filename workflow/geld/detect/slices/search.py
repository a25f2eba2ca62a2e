"""Finds the slices that the fold models dispute, and describes them for the summary."""

from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, Integers, Mask
from geld.base.text import as_text, listing
from geld.core.targets.base import Target
from geld.core.targets.multilabel.target import MultilabelTarget
from geld.core.targets.regression.target import RegressionTarget
from geld.data.columns.agreement import Agreement, Pairs
from geld.data.columns.choice import SOURCE
from geld.data.manifest import Manifest
from geld.data.slices.disputes import Disputes
from geld.data.slices.facets import cluster_facet
from geld.data.slices.scan import Slice, find_slices
from geld.detect.evidence import Evidence

_FEWEST_ROWS = 40
_MOSTLY = 0.5
_USUAL_FACTOR = 1.25
"""A slice's numbers are off by a factor if half of their ratios lie within this of one another."""


def record_slices(manifest: Manifest, target: Target, evidence: Evidence) -> None:
    """No decision changes the slices, so they are searched for once and kept in the manifest."""
    if manifest.slices is not None:
        return
    manifest.slices = []
    numbers = np.zeros(len(evidence.labels), dtype=np.int64)
    if len(numbers) >= _FEWEST_ROWS:
        disputes = Disputes.of_means(target, evidence.labels, evidence.held_out)
        facets = manifest.facets()
        if evidence.regions is not None and (manifest.kind != "table" or _has_content(manifest)):
            facets.append(cluster_facet(evidence.regions))
        found = find_slices(facets, disputes, _weights(target, evidence))
        for number, each in enumerate(found, 1):
            numbers[each.rows] = number
        elsewhere = float(disputes.disputed[numbers == 0].mean())
        for each in found:
            confusion, pattern = _pattern(target, evidence, each.rows & disputes.disputed)
            facts = {
                "rows": int(each.rows.sum()),
                "disputed": float(disputes.disputed[each.rows].mean()),
                "disputed_elsewhere": elsewhere,
                "confusion": confusion,
                "pattern": pattern,
                "column_left_out": manifest.columns.get(each.facet.column or "") == SOURCE,
            }
            manifest.slices.append(_identity(each, manifest) | facts)
    manifest.rows["slice"] = manifest.spread(pd.Series(numbers).mask(numbers == 0), "Int64")


def slice_numbers(manifest: Manifest) -> Integers:
    """For each scored row, the number of its slice from 1, or 0 if it is in none."""
    return manifest.rows.loc[manifest.scored, "slice"].to_numpy(np.int64, na_value=0)


def _weights(target: Target, evidence: Evidence) -> Floats | None:
    """Rows of a group that share their label, as copies do, are worth one row together."""
    if evidence.groups is None:
        return None
    pairs = Pairs.with_equal_keys(evidence.groups.astype(np.float64))
    agreement = Agreement.of(pairs, target, evidence.labels)
    # Too few pairs to measure their agreement are taken to agree.
    likeness = float(np.clip(agreement.overall, 0, 1)) if agreement.overall else 1.0
    weights: Floats = 1 / (1 + likeness * (np.bincount(evidence.groups)[evidence.groups] - 1))
    return weights


def _has_content(manifest: Manifest) -> bool:
    """Whether a table has texts or vectors. Otherwise its columns name a slice better."""
    return any(use.startswith(("text", "vector")) for use in manifest.columns.values())


def _identity(found: Slice, manifest: Manifest) -> dict[str, Any]:
    """Which rows the slice holds, in terms of the user's data."""
    facet, first = found.facet, found.facet.firsts[found.first]
    last = facet.lasts[found.last] if found.last < len(facet.lasts) else first
    kind: str = facet.kind
    value: str | list[str] | None = first if first == last else [first, last]
    if facet.is_private:
        value, name = None, f"a part of the ignored column {facet.column}"
    elif kind == "cluster":
        ids = manifest.rows["id"].iloc[np.flatnonzero(manifest.scored)[found.rows][:3]]
        value, name = None, f"a cluster of similar rows, such as {listing(as_text(ids).tolist())}"
    elif kind == "folder":
        name = f"folder {first or '.'}"
    elif first == last:
        kind, name = "value", f"{facet.column} {first or '(blank)'}"
    else:
        name = f"{facet.column or 'rows'} from {first} to {last}"
    return {"kind": kind, "column": facet.column, "value": value, "name": name}


def _pattern(target: Target, evidence: Evidence, rows: Mask) -> tuple[dict[str, Any] | None, str]:
    """The commonest confusion among these disputed rows, and their errors in words."""
    labels, held_out = evidence.labels[rows], evidence.held_out[rows]
    if isinstance(target, RegressionTarget):
        return None, _numeric_pattern(labels, target.expected(held_out)[0])
    names = [str(name) for name in target.names.tolist()]
    if isinstance(target, MultilabelTarget):
        predicted = target.logits(held_out) > 0
        counts = np.array([(labels & ~predicted).sum(axis=0), (predicted & ~labels).sum(axis=0)])
        lacking, tag = np.unravel_index(counts.argmax(), counts.shape)
        given, wanted = ("", names[tag]) if lacking else (names[tag], "")
        what = f"lacking the tag {wanted}" if lacking else f"with the extra tag {given}"
    else:
        pairs, counts = np.unique([labels, held_out.argmax(axis=1)], axis=1, return_counts=True)
        given, wanted = (names[each] for each in pairs[:, counts.argmax()])
        what = f"{given} for {wanted}"
    count = int(counts.max())
    often = "mostly" if count >= _MOSTLY * len(labels) else "most often"
    return {"label": given, "predicted": wanted, "count": count}, f"{often} {what}"


def _numeric_pattern(labels: Floats, expected: Floats) -> str:
    """Numbers in another unit are off by a factor, and those from a shifted scale by an amount."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.nan_to_num(labels / expected, posinf=0, neginf=0)
    low, factor, high = np.quantile(ratios, (0.25, 0.5, 0.75))
    differences = labels - expected
    if max((differences > 0).mean(), (differences < 0).mean()) < 0.8:
        return "some too high and some too low"
    offset = float(np.median(differences))
    by_factor = np.median(np.abs(labels - factor * expected)) / max(abs(factor), 1)
    if 0 < high < _USUAL_FACTOR * low and by_factor < np.median(np.abs(differences - offset)):
        return f"mostly about {float(f'{factor:.2g}'):g} times the expected number"
    return f"mostly too {'high' if offset > 0 else 'low'}, by about {float(f'{abs(offset):.2g}'):g}"
