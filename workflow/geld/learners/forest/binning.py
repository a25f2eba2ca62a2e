"""LightGBM's view of the rows: each cell as the number of its bin.

Binning takes as long as growing a dozen trees and sees no label, so the fold models share it.
"""

from typing import Any

import numpy as np

from geld.base.arrays import Array, Integers
from geld.base.errors import GeldError
from geld.core.prepared import Examples
from geld.learners.forest.trees import take_cells

_BIN_COUNTS = (28, 29, 30, 31)
"""Each model draws one. Their edges differ, so the mean of the models has finer steps than any."""
_MOST_SHARED_ROWS = 150_000
"""Of more rows a model learns from so small a sample that it is quicker to bin that alone."""
_SETTINGS = {
    "bin_construct_sample_cnt": 2000,
    "data_random_seed": 0,
    "min_data_in_bin": 1,
    "enable_bundle": False,
    "feature_pre_filter": False,
    # Fold models run side by side, and each must come out the same on any machine.
    "num_threads": 1,
    "verbosity": -1,
}


class Bins:
    """Some columns of the data, with the edges that one fold model has drawn."""

    def __init__(self, data: Examples, columns: Integers, rng: np.random.Generator) -> None:
        self._data, self.columns = data, columns
        self.settings: dict[str, Any] = _SETTINGS | {"max_bin": int(rng.choice(_BIN_COUNTS))}

    def of(self, rows: Integers) -> Any:
        """A LightGBM data set of these ascending rows, which has yet to be given its labels."""
        if len(self._data) > _MOST_SHARED_ROWS:
            return self._binned(rows)
        key, made = (Bins, self.settings["max_bin"], self.columns.tobytes()), self._data.derived
        if key not in made:
            made[key] = self._binned(np.arange(len(self._data)))
        return made[key].subset(rows.tolist()).construct()

    def _binned(self, rows: Integers) -> Any:
        cells: Array = take_cells(self._data.features, rows, self.columns)
        return lightgbm().Dataset(cells, np.zeros(len(rows)), params=self.settings).construct()


def lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise GeldError(
            f"LightGBM cannot start: {error}. It needs the system's OpenMP library. Install "
            "libgomp1 on Debian and Ubuntu, or run `brew install libomp` on macOS."
        ) from error
    return lightgbm
