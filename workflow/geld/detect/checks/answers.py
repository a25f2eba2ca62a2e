"""What people and the trusted set have said of the rows, for any target."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Integers, Mask
from geld.core.targets.base import Target
from geld.data.manifest import Manifest
from geld.detect.checks.audit import audit_order
from geld.detect.evidence import OTHER_CLASS, SET_ASIDE, UNCHECKED, Checks, Evidence

_KNOWN = 0


@dataclass(frozen=True)
class Answers:
    """The given and the true label of each scored row, and its place in the audit."""

    given: Array
    true: Array
    """The given label, where no other is known."""
    states: Integers
    """Zero where the true label is known, and otherwise a negative value of `Checks.truth`."""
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
        """Gathers the trusted set's labels and the decisions, which overrule them."""
        given, scored = evidence.labels, manifest.scored
        codes, labels = target.coded(np.concatenate([given, evidence.trusted_labels]))
        true, states = np.array(given), np.full(len(given), UNCHECKED)
        if "verified" in manifest.rows:
            trusted = manifest.rows.loc[scored, "verified"].fillna(-1).to_numpy(dtype=np.int64)
            true[trusted >= 0], states[trusted >= 0] = labels[trusted[trusted >= 0]], _KNOWN
        places = np.cumsum(scored) - 1
        texts = {int(places[row]): text for row, text in decided.items() if scored[row]}
        states[list(texts)] = [SET_ASIDE if t is None else OTHER_CLASS for t in texts.values()]
        known, true_labels = encode_answers(target, texts)
        if len(known):
            true[known], states[known] = true_labels, _KNOWN
        if manifest.rows["label"].dtype == np.float32:  # An answer may have more digits than those.
            true = np.where(true.astype(np.float32) == given.astype(np.float32), given, true)
        if "audit_order" in manifest.rows:  # The audit of an earlier run goes on.
            return cls(given, true, states, manifest.rows["audit_order"][scored].to_numpy(np.int64))
        return cls(given, true, states, audit_order(codes[: len(given)], seed))

    @property
    def checks(self) -> Checks:
        """Which rows have an answer, whatever the kind of label."""
        return Checks(self.states, self.order)

    @property
    def wrong(self) -> Mask:
        """The rows whose answer is not their given label."""
        differs = self.true != self.given
        differs = differs.any(axis=1) if differs.ndim > 1 else differs
        return np.asarray(differs | (self.states == OTHER_CLASS))

    def on_classes(self) -> Checks:
        return Checks(np.where(self.states == _KNOWN, self.true, self.states), self.order)


def encode_answers(target: Target, texts: Mapping[int, str | None]) -> tuple[Integers, Array]:
    """The rows whose answers name nothing new to the target, and those answers as its labels."""
    names = set(target.names.tolist())
    known = {row: text for row, text in texts.items() if text and names >= {*target.names_in(text)}}
    rows = np.array(list(known), dtype=np.int64)
    if not known:
        return rows, np.zeros(0)
    return rows, target.encode(pd.Series(list(known.values()), dtype=str), "true")
