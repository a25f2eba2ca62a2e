"""The outputs of models that a user has trained, as the means that our own fold models give."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from geld.base.arrays import Array, Floats, Mask
from geld.base.errors import GeldError
from geld.core.ensemble import Ensemble, Means
from geld.core.targets.base import Target
from geld.data.manifest import Manifest
from geld.data.probabilities import Probabilities, scored_among
from geld.data.samples import Samples


@dataclass(frozen=True)
class GivenModel:
    name: str
    """What messages call it."""
    outputs: Any
    """`Probabilities`, or what makes them. For regression, a number for each row."""
    held_out: Any = None
    """A mask or the positions of the rows that it did not learn from. By default all."""


def means_of(
    models: Iterable[GivenModel],
    samples: Samples,
    manifest: Manifest,
    target: Target,
    labels: Array,
) -> tuple[Target, Array, Means]:
    """Reads one model at a time. A class that has a column but no row is added to the target."""
    ensemble = None
    waiting: list[tuple[Floats, Mask]] = []
    for model in models:
        try:
            if target.classes or isinstance(model.outputs, Probabilities):
                given = model.outputs
                given = given if isinstance(given, Probabilities) else Probabilities.of(given)
                target, labels, values = given.as_predictions(samples, manifest, target, labels)
            else:
                values = _numbers(model.outputs, manifest, target)
            waiting.append((values, _held_out(model.held_out, manifest)))
            # One out-of-sample matrix of classes is its own mean, so it waits for a second.
            if ensemble or len(waiting) > 1 or not (target.exclusive and waiting[0][1].all()):
                ensemble = ensemble or Ensemble(len(labels), target)
                while waiting:
                    ensemble.add(*waiting.pop(0))
        except GeldError as error:
            raise GeldError(f"{model.name}: {error}") from None
    manifest.one_model = ensemble is None or ensemble.n_models == 1
    if ensemble is not None:
        return target, labels, ensemble.means()
    if not waiting:
        raise GeldError("predictions is empty. Give each model's outputs.")
    return target, labels, Means(waiting[0][0], waiting[0][0])


def _numbers(outputs: Any, manifest: Manifest, target: Target) -> Floats:
    try:
        values = np.asarray(outputs, dtype=np.float64)
    except (ValueError, TypeError):
        raise GeldError("must hold a number for each row.") from None
    if values.ndim == 0 or values.size != len(values):
        raise GeldError(f"has shape {values.shape}, not a number for each row.")
    values = values.ravel()[scored_among(len(values), manifest)]
    predictions = np.column_stack([values, np.full(len(values), target.defaults["spread"])])
    target.check_predictions(predictions)
    return predictions


def _held_out(rows: Any, manifest: Manifest) -> Mask:
    if rows is None:
        return np.ones(int(manifest.scored.sum()), dtype=bool)
    rows, count = np.asarray(rows), len(manifest.rows)
    if rows.dtype == bool and rows.ndim == 1:
        return np.asarray(rows[scored_among(len(rows), manifest)])
    is_positions = rows.ndim == 1 and rows.dtype.kind in "iu" and len(np.unique(rows)) == len(rows)
    if not (is_positions and ((rows >= 0) & (rows < count)).all()):
        raise GeldError(
            "its held-out rows must be true or false for each row, or distinct positions "
            f"below {count:,}."
        )
    return np.isin(np.arange(count), rows)[manifest.scored]
