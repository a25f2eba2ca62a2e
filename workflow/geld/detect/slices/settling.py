"""Checked rows settle whether a slice is mislabelled, or truly follows a rule of its own."""

from dataclasses import replace
from typing import Any

import numpy as np

from geld.base.arrays import Array, Floats, Mask, log_softmax
from geld.core.targets.base import Target
from geld.core.targets.multilabel.target import MultilabelTarget
from geld.core.targets.regression.target import RegressionTarget
from geld.data.manifest import Manifest
from geld.data.slices.disputes import Disputes, robust_deviation
from geld.detect.checks.answers import Answers
from geld.detect.evidence import SET_ASIDE, UNCHECKED, Evidence
from geld.detect.slices.search import slice_numbers
from geld.detect.slices.wording import slice_text

FEWEST_CHECKS = 3
"""A verdict takes this many more answers on one side than on the other."""
_CLEAR_MAJORITY = 0.75


def settle_slices(
    manifest: Manifest, target: Target, evidence: Evidence, answers: Answers
) -> tuple[Evidence, list[dict[str, Any]]]:
    """The evidence to judge the rows by, and the summary's `slices` with their verdicts.

    A slice's disputed labels are likelier wrong than the same ones elsewhere. Where the
    checks confirm them, its predictions are translated into its own rule, so that it is flagged
    only where it breaks that rule. Nothing is trained again.
    """
    if not manifest.slices:
        return evidence, []
    numbers, labels = slice_numbers(manifest), evidence.labels
    disputed = Disputes.of_means(target, labels, evidence.held_out).disputed
    answered = ~np.isin(answers.states, (UNCHECKED, SET_ASIDE))
    slices, least_error, means = [], np.zeros(len(labels)), evidence.means
    for number, found in enumerate(manifest.slices, 1):
        rows = numbers == number
        checked = rows & answered & disputed
        verdict = _verdict(
            int((checked & ~answers.wrong).sum()), int((checked & answers.wrong).sum())
        )
        if found["kind"] == "cluster" and verdict == "right":
            verdict = (
                "open"  # The models see a cluster, so the other labels in it may be the wrong ones.
            )
        settled = found | {"checked": int(checked.sum()), "verdict": verdict}
        slices.append(settled | {"text": slice_text(settled)})
        if verdict == "right":
            held_out = np.array(means.out_of_fold)
            held_out[np.flatnonzero(rows)] = _by_own_rule(
                target, labels[rows], evidence.held_out[rows]
            )
            means = replace(means, out_of_fold=held_out)
        else:
            least_error[rows & disputed] = _least_error(found)
    return replace(evidence, means=means, slices=numbers, least_error=least_error), slices


def _least_error(found: dict[str, Any]) -> float:
    """The share of a slice's disputes that are errors, if its rows are no harder than the others.

    That cannot be assumed of a cluster, or of a range of a column that the models read.
    """
    if found["kind"] in ("cluster", "range") and not found["column_left_out"]:
        return 0.0
    if found["kind"] == "rows" and found["disputed"] < 0.5:  # Data in the order of time drifts.
        return 0.0
    return max(1 - float(found["disputed_elsewhere"] / found["disputed"]), 0)


def _verdict(right: int, wrong: int) -> str:
    if abs(right - wrong) < FEWEST_CHECKS or max(right, wrong) < _CLEAR_MAJORITY * (right + wrong):
        return "open"
    return "right" if right > wrong else "wrong"


def _by_own_rule(target: Target, labels: Array, held_out: Floats) -> Floats:
    """The slice's held-out means, mapped to the labels that its rows usually get for them."""
    if isinstance(target, RegressionTarget):
        expected = _along_a_line(target.expected(held_out)[0], labels)
        spread = np.full(len(labels), robust_deviation(labels - expected))
        return target.summand(np.column_stack([expected, spread]))
    if isinstance(target, MultilabelTarget):
        logits = target.logits(held_out)
        for tag in range(target.width):
            both = np.column_stack([np.zeros(len(labels)), logits[:, tag]])
            marks: Mask = np.column_stack([~labels[:, tag], labels[:, tag]])
            logits[:, tag] = np.diff(_translated(both, marks.astype(np.float64)))[:, 0]
        return target.summand(logits)
    return _translated(held_out, target.vectors(labels))


def _translated(log_probs: Floats, one_hot: Floats) -> Floats:
    """Log-probabilities of the labels, by the slice's table of predicted and given classes."""
    # The models' doubts are largely the noise of the labels, which the table will add again.
    chances = np.exp(log_softmax(3 * log_probs))
    table = chances.T @ one_hot + (one_hot.mean(axis=0) + 1 / one_hot.shape[1]) / 2
    translated: Floats = np.log(chances @ (table / table.sum(axis=1, keepdims=True)))
    return translated


def _along_a_line(expected: Floats, labels: Floats) -> Floats:
    """A straight line from the expected numbers to the labels, which wild labels do not bend."""
    design = np.column_stack([expected - expected.mean(), np.ones(len(labels))])
    fitted: Floats = np.full(len(labels), np.median(labels))
    for _ in range(4):
        used = np.abs(labels - fitted) <= 2.5 * robust_deviation(labels - fitted)
        fitted = design @ np.linalg.lstsq(design[used], labels[used])[0]
    return fitted
