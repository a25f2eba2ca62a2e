"""Finds the slices that the fold models dispute, and describes them for the summary."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, Integers, Mask
from geld.base.text import as_text, listing
from geld.core.targets.base import Target
from geld.data.columns.agreement import Agreement, Pairs
from geld.data.columns.choice import SOURCE
from geld.data.manifest import Manifest
from geld.data.slices.disputes import Disputes
from geld.data.slices.facets import cluster_facet
from geld.data.slices.scan import Slice, find_slices
from geld.detect.evidence import Evidence
from geld.detect.noise.classes.estimation import estimate_noise
from geld.detect.noise.classes.split_clusters import SplitCluster, find_split_clusters
from geld.detect.slices.patterns import error_pattern

_FEWEST_ROWS = 40
_MOST_SPLIT_CLUSTERS = 3


def record_slices(manifest: Manifest, target: Target, evidence: Evidence) -> None:
    """No decision changes the slices, so they are searched for once and kept in the manifest."""
    if manifest.slices is not None:
        return
    numbers = np.zeros(len(evidence.labels), dtype=np.int64)
    slices: list[dict[str, Any]] = []
    if len(numbers) >= _FEWEST_ROWS:
        disputes = Disputes.of_means(target, evidence.labels, evidence.held_out)
        for rows, description in _found(manifest, target, evidence, disputes):
            numbers[rows] = len(slices) + 1
            slices.append(
                description
                | {"rows": int(rows.sum()), "disputed": float(disputes.disputed[rows].mean())}
            )
        for each in slices:
            each["disputed_elsewhere"] = float(disputes.disputed[numbers == 0].mean())
            each["column_left_out"] = manifest.columns.get(each["column"]) == SOURCE
    manifest.slices = slices
    manifest.rows["slice"] = manifest.spread(pd.Series(numbers).mask(numbers == 0), "Int64")


def _found(
    manifest: Manifest, target: Target, evidence: Evidence, disputes: Disputes
) -> Iterator[tuple[Mask, dict[str, Any]]]:
    """The rows of each slice, what they have in common, and how their labels differ."""
    facets, taken = manifest.facets(), np.zeros(len(evidence.labels), dtype=bool)
    has_clusters = evidence.regions is not None and _has_content(manifest)
    if evidence.regions is not None and has_clusters:
        facets.append(cluster_facet(evidence.regions))
    for each in find_slices(facets, disputes, _weights(target, evidence)):
        confusion, pattern = error_pattern(target, evidence, each.rows & disputes.disputed)
        yield each.rows, _identity(each, manifest) | {"confusion": confusion, "pattern": pattern}
        taken |= each.rows
    for cluster in _split_clusters(target, evidence) if has_clusters else ():
        rows = np.isin(np.arange(len(taken)), cluster.rows) & ~taken
        if 2 * rows.sum() > len(cluster.rows) and disputes.disputed[rows].any():
            confusion, _ = error_pattern(target, evidence, rows & disputes.disputed)
            pattern = "split between {} and {}".format(*target.names[list(cluster.classes)])
            identity = {"kind": "cluster", "column": None, "value": None}
            yield (
                rows,
                identity
                | {
                    "name": _cluster_name(manifest, rows),
                    "confusion": confusion,
                    "pattern": pattern,
                },
            )
            taken |= rows


def _split_clusters(target: Target, evidence: Evidence) -> list[SplitCluster]:
    """The scan misses these, because the models have learnt to be unsure of them."""
    if not target.exclusive or target.several_lines:
        return []
    # Taking all labels for right gives a superset, which spares most data a fit of the noise.
    if not find_split_clusters(evidence, target.vectors(evidence.labels)):
        return []
    return estimate_noise(evidence).split_clusters[:_MOST_SPLIT_CLUSTERS]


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
    """Whether the rows have images, texts or vectors. Other columns name a slice better."""
    return manifest.kind != "table" or any(
        use.startswith(("text", "vector")) for use in manifest.columns.values()
    )


def _identity(found: Slice, manifest: Manifest) -> dict[str, Any]:
    """Which rows the slice holds, in terms of the user's data."""
    facet, first = found.facet, found.facet.firsts[found.first]
    last = facet.lasts[found.last] if found.last < len(facet.lasts) else first
    kind: str = facet.kind
    value: str | list[str] | None = first if first == last else [first, last]
    if facet.is_private:
        value, name = None, f"a part of the ignored column {facet.column}"
    elif kind == "cluster":
        value, name = None, _cluster_name(manifest, found.rows)
    elif kind == "folder":
        name = f"folder {first or '.'}"
    elif first == last:
        kind, name = "value", f"{facet.column} {first or '(blank)'}"
    else:
        name = f"{facet.column or 'rows'} from {first} to {last}"
    return {"kind": kind, "column": facet.column, "value": value, "name": name}


def _cluster_name(manifest: Manifest, rows: Mask) -> str:
    ids = manifest.rows["id"].iloc[np.flatnonzero(manifest.scored)[rows][:3]]
    return f"a cluster of similar rows, such as {listing(as_text(ids).tolist())}"
