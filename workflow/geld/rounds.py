"""The further rounds of fold models, which the estimate of wrong labels asks for."""

from collections.abc import Iterable

import numpy as np

from geld.ensemble import Means
from geld.estimate import FURTHER_ROUNDS
from geld.estimate.evidence import Evidence
from geld.files import StrPath, load_arrays, map_array
from geld.learners.base import Learner
from geld.learners.own import Estimator, Python
from geld.prepared import Rows


def further_rounds(learner: Learner | None) -> int:
    """None stands for the default. Users' own models cannot be relied on to take soft targets."""
    return 0 if isinstance(learner, Python | Estimator) else FURTHER_ROUNDS


def load_evidence(labels: StrPath, means: Iterable[StrPath], rows: Rows) -> Evidence:
    given, trusted = np.split(map_array(labels), [rows.n_scored])
    return Evidence(given, trusted, [Means(**load_arrays(path)) for path in means])
