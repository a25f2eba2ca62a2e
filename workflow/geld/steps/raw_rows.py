"""Gives a user's scikit-learn pipeline the rows as they came, and not our encoding of them."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.text import as_text, listing
from geld.data.manifest import Manifest
from geld.data.reference.encoding import columns_like
from geld.data.samples import Samples

_TRIAL_ROWS = 300


@dataclass(frozen=True)
class RawRows:
    """Carries a table's cells through the fold models as an array of objects, and restores them."""

    dtypes: dict[str, str]
    """The type of each column, in the table's order."""
    blanks: dict[str, Any]
    """The one value that fills each column which was left out, as one that gives the label away
    is. The pipeline may name such a column or count on its position, but must not learn from it."""
    text: str | None = None
    """The one column to hand over, for a pipeline that starts from a list of texts."""

    @classmethod
    def wanted_by(
        cls, estimator: Any, samples: Samples, manifest: Manifest, labels: Array
    ) -> Self | None:
        """None for a model that does no encoding of its own, and so needs ours."""
        from sklearn.compose import ColumnTransformer
        from sklearn.preprocessing import FunctionTransformer
        from sklearn.utils import get_tags

        parts = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
        steps = [
            each for each in parts if hasattr(each, "transform") and not isinstance(each, type)
        ]
        if samples.kind != "table" or not steps:
            return None
        known = [step for step in steps if type(step).__module__.startswith("sklearn.")]
        tags = [get_tags(step).input_tags for step in known]
        picks_columns = any(isinstance(step, ColumnTransformer) for step in steps)
        is_opaque = len(known) < len(steps) or any(
            isinstance(s, FunctionTransformer) for s in steps
        )
        cells = samples.cells[samples.usable]
        left_out = [n for n in cells if manifest.columns[str(n)].startswith(("left out", "group"))]
        raw = cls(
            {str(name): str(dtype) for name, dtype in cells.dtypes.items()},
            {str(name): next(iter(cells[name].dropna().tolist()), None) for name in left_out},
        )
        candidates = [raw]
        if not picks_columns and any(not each.two_d_array for each in tags):
            if not is_opaque:
                return raw._of_texts(cells)
            candidates += [
                cls(raw.dtypes, raw.blanks, name) for name in raw._text_columns(cells)[:1]
            ]
        elif picks_columns or any(each.string or each.categorical for each in tags):
            return raw
        # What a function or another library's step takes is known only by trying.
        return next(
            (each for each in candidates if is_opaque and each._suits(estimator, samples, labels)),
            None,
        )

    def values(self, sets: list[Samples]) -> Array:
        """The cells of the usable rows of these sets, in the columns of the first."""
        names = [name for name in self.dtypes if name not in self.blanks]
        cells = pd.concat([columns_like(each, names) for each in sets]).assign(**self.blanks)
        return cells[list(self.dtypes)].to_numpy(dtype=object)

    def ahead_of(self, estimator: Any) -> Any:
        """A model that takes those values, and passes them to `estimator` as a frame or texts."""
        from sklearn.pipeline import Pipeline
        from sklearn.preprocessing import FunctionTransformer

        restore = FunctionTransformer(restored, kw_args={"dtypes": self.dtypes, "text": self.text})
        return Pipeline([("rows", restore), ("model", estimator)])

    def _text_columns(self, cells: pd.DataFrame) -> list[str]:
        kept = cells.drop(columns=list(self.blanks))
        return list(map(str, kept.select_dtypes(["object", "string", "category"]).columns))

    def _of_texts(self, cells: pd.DataFrame) -> Self:
        if len(names := self._text_columns(cells)) != 1:
            raise GeldError(
                f"the learner starts from one list of texts, but the columns of text are "
                f"{listing(names) or 'none'}. Give one, or choose it with a ColumnTransformer."
            )
        return type(self)(self.dtypes, self.blanks, names[0])

    def _suits(self, estimator: Any, samples: Samples, labels: Array) -> bool:
        from sklearn.base import clone

        values = self.values([samples])
        rows = np.random.default_rng(0).permutation(len(values))[:_TRIAL_ROWS]
        wanted = labels[rows] if labels.ndim == 1 else labels[rows, labels.sum(axis=0).argmax()]
        try:
            with warnings.catch_warnings(action="ignore"):
                self.ahead_of(clone(estimator)).fit(values[rows], wanted)
        except (ValueError, TypeError, KeyError, AttributeError, IndexError):
            return False
        return True


def restored(values: Array, dtypes: dict[str, str], text: str | None) -> Any:
    """The frame that `RawRows.values` was made of, or its one column of texts."""
    frame = pd.DataFrame(values, columns=list(dtypes))
    if text is not None:
        return as_text(frame[text]).tolist()
    # A batch may have gaps or fractions where the reference had whole numbers.
    exact = {
        name: dtype
        for name, dtype in dtypes.items()
        if not dtype.startswith(("int", "uint", "bool"))
    }
    return frame.infer_objects().astype(exact)
