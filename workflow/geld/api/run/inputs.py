"""From the `X` and `y` of a call to samples, whichever of their forms they have."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from geld.base.errors import GeldError
from geld.data.given_models import GivenModel
from geld.data.probabilities import Probabilities
from geld.data.readers.grid import Table
from geld.data.readers.tables import find_column
from geld.data.samples import Samples
from geld.data.settings import Options
from geld.data.sources.frames import from_frame, label_columns, table_of
from geld.data.sources.python import from_arrays, plain


def read_rows(
    X: Any, y: Any, options: Options, groups: Any = None, *, is_batch: bool = False
) -> Samples:
    """`y` is the labels, or the name of their column. `groups` is likewise values or a name.

    A batch or a trusted set may lack the columns that only training needs.
    """
    if names := label_columns(X, y):
        label = tuple(names) if isinstance(y, list | tuple) else names[0]
        samples = from_frame(X, options.model_copy(update={"label": label}), is_batch=is_batch)
        if groups is not None and options.group is None:
            rows = from_arrays(None, np.zeros(len(samples.rows)), groups=groups).rows
            samples.rows["group"] = rows["group"]
        return samples
    if options.target.several_lines and {"task", "worker"} <= set(getattr(y, "columns", ())):
        raise GeldError(
            "y has a line for each vote. Give that frame as X, and the name of its votes as y."
        )
    if not (options.ignore or options.use or options.group):
        return from_arrays(X, y, groups=groups, target=options.target)
    if not isinstance(plain(X), pd.DataFrame):
        raise GeldError("ignore, use and a named group need X to be a frame with those columns.")
    table = table_of(X)
    roles = dict.fromkeys(_found(table, options.ignore, "--ignore", is_batch), "ignored")
    for name in _found(table, filter(None, [options.group]), "--group", is_batch):
        roles[name], groups = "group", table.frame[name]
    samples = from_arrays(
        table.frame.drop(columns=list(roles)), y, groups=groups, target=options.target
    )
    samples.roles |= roles
    samples.use = _found(table, options.use, "--use", is_batch)
    return samples


def _found(table: Table, names: Iterable[str], flag: str, may_lack: bool) -> list[str]:
    found = []
    for name in names:
        try:
            found.append(find_column(table, name, flag))
        except GeldError:
            if not may_lack:
                raise
    return found


def given_models(probabilities: Any, predictions: Any) -> Iterable[GivenModel] | None:
    """The models behind either argument. Those of `predictions` are read only when needed."""
    if probabilities is not None and predictions is not None:
        raise GeldError("give probabilities for one model or predictions for several, not both.")
    if probabilities is not None:
        try:
            return [GivenModel("probabilities", Probabilities.of(plain(probabilities)))]
        except GeldError as error:
            raise GeldError(f"probabilities {error}") from None
    if predictions is not None and getattr(predictions, "ndim", 3) < 2:
        raise GeldError("predictions has one item for each model. For one, give [predictions].")
    return None if predictions is None else _each_model(predictions)


def _each_model(predictions: Iterable[Any]) -> Iterator[GivenModel]:
    for number, model in enumerate(predictions):
        outputs, held_out = model if isinstance(model, tuple) and len(model) == 2 else (model, None)
        yield GivenModel(f"predictions[{number}]", plain(outputs), plain(held_out))
