"""A method from outside the package: a function that scores rows from the fold models' work."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import field_validator

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.base.errors import GeldError
from geld.base.files import StrPath
from geld.base.user_code import load_callable
from geld.core.ensemble import Means
from geld.core.predictions import Predictions, read_predictions
from geld.core.prepared import Examples, Rows
from geld.paper.methods.base import FoldMethod, Record


class Run:
    """All that a method of your own is given. None of it is ground truth.

    There are N rows, C classes and K x M fold models. The models of the first repeat come first.
    """

    def __init__(
        self,
        data: Examples,
        rows: Rows,
        means: Means,
        prediction_files: Sequence[StrPath],
        rng: np.random.Generator,
    ) -> None:
        self.features: Array = data.features
        """What the learner saw: (N, D) vectors, or (N, height, width, channels) images."""
        self.labels: Integers = np.array(data.labels)
        """(N,) the given labels, as positions in `classes`."""
        self.classes: list[str] = list(map(str, rows.target.names.tolist()))
        self.held_out: Floats = means.out_of_fold
        """(N, C) the mean log-probabilities of the models that did not train on each row."""
        self.rng = rng
        """Random numbers that depend on the config's seed and on the trial."""
        self._rows, self._files = rows, prediction_files

    @cached_property
    def predictions(self) -> Floats:
        """(K x M, N, C) each model's log-probabilities. They are read when first asked for."""
        return np.stack([self._read(file).values for file in self._files])

    @cached_property
    def was_held_out(self) -> Mask:
        """(K x M, N) whether each model did without each row."""
        return np.stack([self._read(file).held_out for file in self._files])

    def _read(self, file: StrPath) -> Predictions:
        return read_predictions(file, self._rows)


class OwnMethod(FoldMethod):
    """A function of yours, as [the how-to](../docs/how-to/bench.md) shows.
    With the same `repeats` and
    `folds` as `geld`, it shares that method's models. If no experiment names it, it joins every
    experiment that compares methods."""

    kind: Literal["python"] = "python"
    function: str
    """`FILE.py:NAME`. `NAME(run)` returns a score for each row, and higher is harder."""

    published_name = "Own method"

    @field_validator("function")
    @classmethod
    def _names_file_and_function(cls, value: str) -> str:
        file, _, name = value.rpartition(":")
        if not (file.endswith(".py") and name.isidentifier()):
            raise ValueError(f"is {value!r}. Write FILE.py:NAME.")
        return value

    @property
    def file(self) -> Path:
        return Path(self.function.rpartition(":")[0]).expanduser()

    @property
    def function_name(self) -> str:
        return self.function.rpartition(":")[2]

    def local_files(self) -> dict[str, list[Path]]:
        return {"function": [self.file]}

    def load(self) -> Callable[[Run], Any]:
        return load_callable(self.file, self.function_name)

    def run(self, run: Run) -> dict[str, Array]:
        """Calls the function, and returns the record that `score` reads."""
        returned = self.load()(run)
        try:
            scores = np.asarray(returned, dtype=np.float64)
        except (TypeError, ValueError):
            raise GeldError(f"{self.function} returned {returned!r:.60}, not numbers.") from None
        if scores.shape != run.labels.shape:
            raise GeldError(
                f"{self.function} returned the shape {scores.shape}. It must return one score for "
                f"each of the {len(run.labels):,} rows."
            )
        if len(broken := np.flatnonzero(~np.isfinite(scores))):
            raise GeldError(
                f"{self.function} returned {scores[broken[0]]} for row {broken[0]}. Every score "
                "must be finite."
            )
        return {"scores": scores}

    def score(self, record: Record, labels: Integers) -> Floats:
        return record["scores"]
