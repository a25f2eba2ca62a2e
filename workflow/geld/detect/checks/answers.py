"""What people and the trusted set have said of the rows, for any target."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers
from geld.core.targets.base import Target
from geld.data.manifest import Manifest
from geld.detect.checks.audit import audit_order
from geld.detect.checks.verdict import settled
from geld.detect.evidence import OTHER_CLASS, SET_ASIDE, UNCHECKED, Checks, Evidence, Verdict

_KNOWN = 0


@dataclass(frozen=True)
class Answers:
    """Of each scored row."""

    given: Array
    true: Array
    """The given label, where no other is known."""
    states: Integers
    """Negative where the true label is not known, as in `Checks`."""
    order: Integers

    @classmethod
    def of(
        cls,
        manifest: Manifest,
        target: Target,
        evidence: Evidence,
        decided: Mapping[int, str | None],
        seed: int,
    ) -> Self:
        """A decision overrules the trusted set."""
        given, scored = evidence.labels, manifest.scored
        codes, labels = target.coded(np.concatenate([given, evidence.trusted_labels]))
        true, states = np.array(given), np.full(len(given), UNCHECKED)
        if "verified" in manifest.rows:
            trusted = manifest.rows.loc[scored, "verified"].fillna(-1).to_numpy(dtype=np.int64)
            true[trusted >= 0], states[trusted >= 0] = labels[trusted[trusted >= 0]], _KNOWN
        places, names = np.cumsum(scored) - 1, set(target.names.tolist())
        texts = {int(places[row]): text for row, text in decided.items() if scored[row]}
        states[list(texts)] = [SET_ASIDE if t is None else OTHER_CLASS for t in texts.values()]
        if known := {at: t for at, t in texts.items() if t and names >= {*target.names_in(t)}}:
            true[list(known)] = target.encode(pd.Series(list(known.values()), dtype=str), "true")
            states[list(known)] = _KNOWN
        if manifest.rows["label"].dtype == np.float32:  # An answer may have more digits than those.
            true = np.where(true.astype(np.float32) == given.astype(np.float32), given, true)
        if "audit_order" in manifest.rows:  # The audit of an earlier run goes on.
            return cls(given, true, states, manifest.rows["audit_order"][scored].to_numpy(np.int64))
        return cls(given, true, states, audit_order(codes[: len(given)], seed))

    def on_classes(self) -> Checks:
        return Checks(np.where(self.states == _KNOWN, self.true, self.states), self.order)

    def settle(self, chances: Floats, alternatives: Array, least_rate: float) -> Verdict:
        """For a label that is simply right or wrong, and is likeliest `alternatives` if wrong."""
        known, n_rows = self.states == _KNOWN, len(chances)
        differs = (self.true != self.given).reshape(n_rows, -1).any(axis=1)
        checks = Checks(np.where(known, differs, self.states), self.order)
        both = np.column_stack([1 - chances, chances])
        zeros = np.zeros(n_rows, dtype=np.int64)
        found = settled(both, np.log(both + 1e-12), zeros, checks, least_rate)
        suggested = self.true.copy()
        suggested[found.flagged & ~known] = alternatives[found.flagged & ~known]
        return replace(found, suggested=suggested)
