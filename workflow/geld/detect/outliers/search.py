"""Rows that belong to no class. Outliers come in three ways, and each leaves another trace.

- Alone: no other row is near.
- In a group that got one label: the rows around lie far from where that label usually is.
- In a group whose labels make no sense: held-out models fail on all the rows around.

Each trace gives rough log odds, and the score is that of any of the three. The weights come from
a logistic fit on the data sets that `benchmarks/outliers` names as those of development.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.hardware.threads import serial_blas
from geld.core.targets.base import Target
from geld.detect.evidence import Evidence
from geld.detect.outliers.landmarks import Landmarks, Nearest
from geld.detect.outliers.space import Points

_MOST_LOSS = 1.5
"""Losses are capped here, so that a wrong label does not make its neighbours look unusual."""
_SUSPECT_LOSS = 0.8
_UNKNOWN_LOSS = 0.5
_LEAST_LOSS_STEP = 0.15
_RESOLUTION = 0.1
"""Distances well below this are all treated as the same."""


@dataclass(frozen=True)
class Outliers:
    score: Floats
    """Each row's rough log odds of being an outlier. A row above zero is called one."""


@dataclass(frozen=True)
class _DistanceScale:
    """Measures distances on a log scale whose marks are quantiles, which few outliers move."""

    origin: float
    step: float

    @classmethod
    def fit(cls, distances: Floats) -> Self:
        start, end = np.quantile(distances, (0.8, 0.96)) + _RESOLUTION
        # Where nearly all rows have an exact twin, having none is no sign.
        return cls(start, np.log(end / start) + (_RESOLUTION / end) ** 2 + 0.01)

    def __call__(self, distances: Floats) -> Floats:
        return np.log((distances + _RESOLUTION) / self.origin) / self.step


@dataclass(frozen=True)
class _LabelPattern:
    """How the labels are distributed around each landmark."""

    gaps: Floats
    """How far the rows around each landmark lie from where their labels usually are."""
    ruler: _DistanceScale
    border: Floats
    """A gap of up to this many steps may just be a border between two classes."""
    effective_count: float
    """The effective number of different labels."""


@dataclass(frozen=True)
class OutlierModel:
    """What is usual in a data set. Its size does not grow with the number of rows."""

    landmarks: Landmarks
    ruler: _DistanceScale
    labels: _LabelPattern | None
    disorder: Floats | None
    """At each landmark, the log odds that the labels around it make no sense."""
    remote: float = 3
    """A row with an unlikely label is an outlier if it is this many steps from all others."""

    def judge(self, nearest: Nearest, loss: Floats | None = None) -> Outliers:
        """Scores each row independently of the other rows that are judged with it."""
        own = _UNKNOWN_LOSS if loss is None else _bounded(loss, 1)
        far = self.ruler(nearest.distance)
        # Four steps out, a row is an outlier even if its label is the one that models expect.
        odds = np.maximum(1.4 * (far - self.remote) + 3.4 * (own - 1), 2.5 * (far - 4))
        mixed = -np.inf if self.disorder is None else nearest.read(self.disorder) + 2.6 * own
        if self.labels is not None:
            gap = self.labels.ruler(nearest.read(self.labels.gaps))
            # This ranks early but calls late, because a class may well have a kind of its own.
            odds = np.logaddexp(odds, np.minimum(4 * (gap - 2), 0.5 * (gap - 6)))
            if loss is not None:  # Among many labels, a hard row's own is still a likely one.
                unlikely = np.maximum(_bounded(loss, _MOST_LOSS) - 0.7, 0)
                mixed += 1.7 * max(np.log(self.labels.effective_count) - 2, 0) * unlikely
            # Labels are mixed on a border too. There rows keep their order, short of a verdict.
            on_border = gap < nearest.read(self.labels.border)
            mixed = np.where(on_border, -np.logaddexp(0.5, -mixed), mixed)
        return Outliers(np.logaddexp(odds, mixed))


def outlier_inputs(
    target: Target, evidence: Evidence, features: Array
) -> tuple[Array, Floats, Floats, Integers | None]:
    """The arguments of `find_outliers` for the scored rows of a run."""
    labels = evidence.labels
    loss = target.losses(evidence.held_out, labels) / target.guessing_loss(labels)
    return features[: len(labels)], target.vectors(labels), loss, evidence.groups


def find_outliers(
    features: Array,
    vectors: Floats | None = None,
    loss: Floats | None = None,
    groups: Integers | None = None,
) -> Outliers:
    """Judges the rows of a data set by each other.

    Args:
        features: Vectors or images, as prepared. They may be mapped.
        vectors: (N, width): the labels, as a model is trained to predict them.
        loss: Each row's loss under the models that held it out, divided by the mean loss of a
            guess that knows only the labels' distribution. NaN is unknown.
        groups: Rows with the same number, such as copies, do not vouch for each other.
    """
    found, nearest = fit_outlier_model(features, vectors, loss, groups)
    return found.judge(nearest, loss)


def fit_outlier_model(
    features: Array, vectors: Floats | None, loss: Floats | None, groups: Integers | None
) -> tuple[OutlierModel, Nearest]:
    suspects = np.zeros(len(features), bool) if loss is None else loss > _SUSPECT_LOSS
    landmarks = Landmarks.choose(features, 1 if vectors is None else vectors.shape[1], suspects)
    nearest, places = landmarks.search_own(features, groups)
    mean_labels: Floats = np.zeros((len(landmarks.rows), 0))
    labels = disorder = None
    with serial_blas():
        if vectors is not None:
            mean_labels, kurtosis, effective_count = _mean_labels(vectors, nearest)
            gaps = _gaps(places, mean_labels, nearest.masses)
            # Models fail on a rare or extreme label far into the tail of the common ones.
            border = _purity(mean_labels) + 0.4 * np.log(kurtosis) - 0.2
            labels = _LabelPattern(
                gaps, _DistanceScale.fit(nearest.read(gaps)), border, effective_count
            )
        if loss is not None:
            disorder = _disorder(loss, mean_labels, nearest)
    return OutlierModel(landmarks, _DistanceScale.fit(nearest.distance), labels, disorder), nearest


def _gaps(places: Points, mean_labels: Floats, masses: Floats) -> Floats:
    """How far the rows at each landmark lie from where their labels usually are.

    An offset that they share counts twice as much as their scatter.
    """
    shared = np.square(_unexplained(places.along, mean_labels, masses)).sum(axis=1)
    scatter = np.maximum(places.squares - np.square(places.along).sum(axis=1), 0)
    gaps: Floats = np.sqrt(shared + scatter / 2)
    return gaps


def _disorder(loss: Floats, mean_labels: Floats, nearest: Nearest) -> Floats:
    """The log odds at each landmark that the labels around it make no sense.

    Models also fail inside a hard class, but there the rows mostly have the same label.
    """
    excess = _unexplained(nearest.pool(_bounded(loss, _MOST_LOSS)), mean_labels, nearest.masses)
    middle, high = np.quantile(nearest.read(excess), (0.5, 0.9))
    steps: Floats = (excess - middle) / (high - middle + _LEAST_LOSS_STEP)
    return 4.4 * steps - 1.8 * _purity(mean_labels) - 9


def _mean_labels(vectors: Floats, nearest: Nearest) -> tuple[Floats, float, float]:
    """The standardised mean label at each landmark; the labels' kurtosis and effective number."""
    mean = vectors.mean(axis=0, dtype=np.float64)
    by_row, by_label = np.empty(len(vectors)), np.zeros(len(mean))
    for block in blocks(len(vectors), 2**16 // len(mean) + 1):
        squares = np.square(vectors[block] - mean)
        by_row[block] = squares.sum(axis=1)
        by_label += squares.sum(axis=0)
    if not (variance := by_row.mean()):
        return np.zeros((len(nearest.masses), 0)), 1, 1
    kurtosis = np.square(by_row / variance).mean()
    effective_count = 1 / np.square(by_label / by_label.sum()).sum()
    return (nearest.pool(vectors) - mean) / np.sqrt(variance), kurtosis, effective_count


def _purity(mean_labels: Floats) -> Floats:
    """How pure the labels are at each landmark: 0 if mixed as overall, about 1 if all alike."""
    shares: Floats = np.minimum(np.square(mean_labels).sum(axis=1), 2)
    return shares


def _unexplained(values: Floats, mean_labels: Floats, masses: Floats) -> Floats:
    """What a ridge regression on the labels leaves of the landmarks' values."""
    weighted = mean_labels.T * (masses / masses.mean())
    values = values - np.average(values, axis=0, weights=masses)
    gram = weighted @ mean_labels + np.eye(len(weighted))
    left: Floats = values - mean_labels @ np.linalg.solve(gram, weighted @ values)
    return left


def _bounded(loss: Floats, most: float) -> Floats:
    return np.where(np.isnan(loss), _UNKNOWN_LOSS, np.clip(loss, 0, most))
