"""What the checked rows teach about all the others.

A classifier of the true label is fitted on the checked rows. Then the labels are learnt again from
everybody's corrected ones, by ridge regression and from the nearest rows, and those predictions
become further inputs of the classifier. So a check reaches rows that no checked row resembles.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, blocks
from geld.base.hardware.threads import for_each, serial_blas
from geld.detect.checks.audit import Audit
from geld.detect.checks.classifier import PARTS, Classifier, Design
from geld.detect.evidence import Checks, Evidence

_MOST_OUTPUTS_IN_PAIRS = 128
"""With more classes, the checks say too little of any pair of them to pay for the time."""
_HALF_SAY = 30
"""Checked rows. A handful, picked for being odd, must not overturn the estimate for the others."""
_DOUBT = 0.05
"""Spread over the outputs at the start, so that checks can overrule an estimate that is sure."""
_MOST_ROWS, _MOST_CELLS = 2000, 40_000
"""Of the classifier's fit, whose time is quadratic in its rows. A cell is one row's output."""
_ONE_SIDED = 0.8
"""If this share of the rows outside the audit is wrong, they may have been chosen for that."""
_STAND_INS = 200
_MOST_SLICES = 4
"""The worst slices get weights of their own. Each costs as much memory as the predictions."""


@dataclass(frozen=True)
class Teachers:
    """The answered rows, and how far they can be taken for a fair sample.

    Rows that were chosen at random, or by their scores, teach without bias. Other rows may have
    been handed in because they were wrong, or known to be right. As in a case-control study they
    get a level of their own, and so teach which rows are wrong but not how many.
    """

    audit: Audit | None
    error_probability: Floats
    """(N,) the estimate without checks."""
    rows: Integers
    """The audit's rows and then the others, each in random order."""
    by_answer: Mask
    """(N,) the rows that may have been chosen by their answer."""
    stand_ins: Integers
    """Random unchecked rows that hold the fit to the estimate, if no checked row is random."""

    @classmethod
    def among(cls, checks: Checks, wrong: Mask, error_probability: Floats) -> Self:
        audit, rng = Audit.among(checks), np.random.default_rng(0)
        audited = np.arange(0) if audit is None else audit.rows
        others = checks.answered.copy()
        others[audited] = False
        rows = np.r_[rng.permutation(audited), rng.permutation(np.flatnonzero(others))]
        if not others.any():
            return cls(audit, error_probability, rows, others, np.arange(0))
        # How many standard errors more suspect the others are than a random sample would be.
        excess = error_probability[others].mean() - error_probability.mean()
        excess *= np.sqrt(others.sum()) / (error_probability.std() + 1e-9)
        share = wrong[others].mean()
        one_sided = share >= _ONE_SIDED or (share == 0 and excess < -2)
        has_random_rows = audit is not None or (abs(excess) < 3 and not one_sided)
        unchecked = rng.permutation(np.flatnonzero(~checks.answered))
        return cls(
            audit,
            error_probability,
            rows,
            others & one_sided,
            unchecked[: 0 if has_random_rows else _STAND_INS],
        )

    @property
    def fair(self) -> Integers:
        """The rows whose answers say how many labels are wrong, and not only which."""
        return self.rows[:0] if len(self.stand_ins) else self.rows[~self.by_answer[self.rows]]


def learn(
    start: Floats,
    given: Floats,
    answers: Floats,
    teachers: Teachers,
    evidence: Evidence,
    *,
    inputs: Sequence[Floats] = (),
    context: Sequence[Floats] = (),
    exclusive: bool = True,
) -> Floats:
    """(N, C) probabilities of the true outputs. A checked row's are from fits that left it out.

    `start` has those probabilities without checks, and `answers` has them for `teachers.rows`.
    The other arguments are as in `Design`.
    """
    if not len(teachers.rows):
        return start
    (n_rows, width), say = start.shape, len(answers) / (len(answers) + _HALF_SAY)
    start, given, answers = (np.asarray(each, np.float32) for each in (start, given, answers))
    doubt = say * _DOUBT / width if len(teachers.fair) else 1e-4
    offset = np.log(start + doubt) if exclusive else np.log((start + doubt) / (1 - start + doubt))
    similarity, in_pairs = evidence.similarity, list(context)
    if evidence.slices is not None:
        # A slice may have its own share of wrong labels, and its own ways to mistake them.
        for number in range(1, min(int(evidence.slices.max()), _MOST_SLICES) + 1):
            in_slice = given * (evidence.slices == number)[:, None]
            inputs = [*inputs, 2 * in_slice]
            in_pairs.append(2 * in_slice)
    if width > _MOST_OUTPUTS_IN_PAIRS:
        in_pairs = []
    design = Design(
        offset,
        given,
        [offset / 2, 1.5 * given, *(np.asarray(each, np.float32) for each in inputs)],
        np.column_stack([np.ones(n_rows), *in_pairs]).astype(np.float32),
        np.empty((n_rows, 0), np.float32) if similarity is None else similarity.coordinates,
        exclusive,
    )
    # Rows beyond the limit still teach, through the labels that are learnt again.
    fitted = teachers.rows[: np.clip(_MOST_CELLS // width, 2 * _STAND_INS, _MOST_ROWS)]
    parts = np.arange(len(teachers.rows)) % PARTS
    rows = np.r_[fitted, teachers.stand_ins]
    targets = np.vstack([answers[: len(fitted)], start[teachers.stand_ins]])
    fitted_parts = np.r_[parts[: len(fitted)], np.full(len(teachers.stand_ins), -1)]

    def fit(inputs: Design) -> Classifier:
        with serial_blas():
            own_level = teachers.by_answer[rows]
            return Classifier.fit(inputs.take(rows), targets, fitted_parts, own_level, say)

    classifier, first_inputs = fit(design), design.inputs
    for _ in range(_rounds(start.shape) if similarity else 0):
        assert similarity is not None
        relearnt = np.empty((2, n_rows, width), dtype=np.float32)
        for part in reversed(range(PARTS + 1)):
            corrected = _predict(classifier, design, part)
            corrected[teachers.rows[parts != part]] = answers[parts != part]
            # No checked row may get an input that its own answer has shaped.
            kept = slice(None) if part == PARTS else teachers.rows[parts == part]
            with serial_blas():
                relearnt[0, kept] = similarity.ridge(corrected)[kept]
            relearnt[1, kept] = similarity.neighbour_means(corrected)[kept]
        design = replace(design, inputs=[*first_inputs, *_as_logits(relearnt, exclusive=exclusive)])
        classifier = fit(design)

    found = _predict(classifier, design, PARTS)
    for part in range(PARTS):
        left_out = teachers.rows[parts == part]
        found[left_out] = _predict(classifier, design.take(left_out), part)
    return found.astype(np.float64)


def _rounds(shape: tuple[int, ...]) -> int:
    """How often the labels are learnt again. The second time gains less, so large data skip it."""
    if shape[1] > _MOST_OUTPUTS_IN_PAIRS:
        return 0
    return 2 if shape[0] * shape[1] <= 2**18 else 1


def _predict(classifier: Classifier, design: Design, part: int) -> Floats:
    found = np.empty(design.offset.shape, dtype=np.float32)

    def fill(block: slice) -> None:
        found[block] = classifier.predict(design.take(block), part)

    for_each(fill, blocks(len(found), 2048))
    return found


def _as_logits(shares: Floats, *, exclusive: bool) -> Floats:
    """A regression's estimates of probabilities may be zero or less, hence the floor."""
    floor, shares = 0.03, np.clip(shares, 0, 1)
    logits: Floats = np.log(shares + floor)
    return logits if exclusive else logits - np.log(1 - shares + floor)
