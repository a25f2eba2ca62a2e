"""How the labels of some disputed rows differ from the predictions, in a few words."""

from typing import Any

import numpy as np

from geld.base.arrays import Floats, Mask
from geld.core.targets.base import Target
from geld.core.targets.multilabel.target import MultilabelTarget
from geld.core.targets.regression.target import RegressionTarget
from geld.detect.evidence import Evidence

_MOSTLY = 0.5
_USUAL_FACTOR = 1.25
"""A slice's numbers are off by a factor if half of their ratios lie within this of one another."""


def error_pattern(
    target: Target, evidence: Evidence, rows: Mask
) -> tuple[dict[str, Any] | None, str]:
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
