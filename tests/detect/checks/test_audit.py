"""The audit's interval, and what checked rows teach."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from geld.base.arrays import log_softmax
from geld.core.ensemble import Means
from geld.detect.checks.audit import Audit, audit_order
from geld.detect.evidence import OTHER_CLASS, SET_ASIDE, UNCHECKED, Checks, Evidence
from geld.detect.noise.classes.estimation import estimate

N = 3000


def checks_of(true, order, rows):
    return Checks(np.where(rows, true, UNCHECKED), order)


@pytest.mark.parametrize("rate", [0.01, 0.1, 0.4])
@pytest.mark.parametrize("skill", [0, 0.9, -0.9], ids=["useless", "good", "misleading"])
def test_the_interval_covers_the_rate_whatever_the_chances_are_worth(rate, skill):
    rng = np.random.default_rng(0)
    wrong = rng.random(N) < rate
    chance = np.where(rng.random(N) < abs(skill), wrong == (skill > 0), rng.random(N))
    found = []
    for _ in range(400):
        answered = rng.permutation(N) < 200
        found.append(Audit(np.flatnonzero(answered), 0).rate(chance, wrong, answered))
    rates, intervals = (np.array(each) for each in zip(*found, strict=True))
    assert np.mean((intervals[:, 0] <= wrong.mean()) & (wrong.mean() <= intervals[:, 1])) >= 0.93
    assert rates.mean() == pytest.approx(wrong.mean(), abs=0.005)
    plain = np.ptp(binomtest(round(200 * wrong.mean()), 200).proportion_ci())
    assert np.ptp(intervals, axis=1).mean() < plain * (0.75 if skill > 0 and rate > 0.05 else 1.02)


def test_checking_every_row_gives_the_rate_itself():
    wrong = np.arange(50) < 7
    found = Audit(np.arange(50), 0).rate(np.full(50, 0.3), wrong, np.ones(50, bool))
    assert found == (0.14, (0.14, 0.14))


def test_a_skipped_row_widens_the_interval_and_does_not_end_the_audit():
    order, wrong = 1 + np.arange(N), np.arange(N) % 5 == 0
    whole = checks_of(0, order, order <= 200)
    gappy = Checks(np.where(np.isin(order, (3, 90)), SET_ASIDE, whole.truth), order)
    audits = [Audit.among(each) for each in (whole, gappy)]
    assert [(len(each.rows), each.skipped) for each in audits] == [(200, 0), (198, 2)]
    narrow, wide = (each.rate(np.zeros(N), wrong, whole.answered)[1] for each in audits)
    assert np.ptp(wide) == pytest.approx(np.ptp(narrow) + 0.01, abs=0.002)


def test_the_order_depends_on_the_seed_and_the_labels():
    labels = np.arange(N) % 3
    first = audit_order(labels, 0)
    assert np.array_equal(first, audit_order(labels.astype("i4"), 0))
    for other in (audit_order(labels, 1), audit_order(np.r_[1, labels[1:]], 0)):
        assert np.mean((first <= 200) & (other <= 200)) < 0.01


@pytest.fixture(scope="module")
def patterned():
    """A labeller who leans towards one class, and models that have learnt just that."""
    rng = np.random.default_rng(0)
    true = rng.integers(4, size=N)
    looks = 3.5 * np.eye(4)[true] + rng.normal(size=(N, 4))
    log_probs = log_softmax(looks + np.array([2.5, 0, 0, 0]))
    labels = (log_probs + rng.gumbel(size=looks.shape)).argmax(axis=1)
    return Evidence.of(labels, N, Means(log_probs, log_probs)), true, audit_order(labels, 0)


def test_an_audit_finds_the_errors_that_the_labels_do_not_give_away(patterned):
    evidence, true, order = patterned
    wrong, rest = evidence.labels != true, order > 200
    alone, audited = estimate(evidence), estimate(evidence, checks_of(true, order, ~rest))
    assert alone.interval is None
    assert alone.noise_rate < wrong.mean() / 2
    assert audited.interval[0] < wrong.mean() < audited.interval[1]
    assert f1_score(wrong[rest], alone.flagged[rest]) < 0.85
    assert f1_score(wrong[rest], audited.flagged[rest]) > 0.85
    assert audited.error_probability[rest].mean() == pytest.approx(wrong[rest].mean(), abs=0.04)
    assert np.mean((audited.suggested == true)[wrong & rest]) > 0.85


def test_rows_that_were_checked_for_their_flags_teach_but_are_no_audit(patterned):
    evidence, true, order = patterned
    wrong, alone = evidence.labels != true, estimate(evidence)
    suspects = alone.error_probability >= np.sort(alone.error_probability)[-400]
    found = estimate(evidence, checks_of(true, order, suspects))
    assert found.interval is None
    assert np.array_equal(found.flagged[suspects], wrong[suspects])
    before, after = (f1_score(wrong[~suspects], each.flagged[~suspects]) for each in (alone, found))
    assert after > before + 0.05
    both = estimate(evidence, checks_of(true, order, suspects | (order <= 200)))
    assert both.noise_rate == pytest.approx(wrong.mean(), abs=0.04)


def test_an_audit_reveals_a_wrong_majority():
    rng = np.random.default_rng(0)
    true = rng.integers(5, size=N)
    labels = (true + (rng.random(N) < 0.65)) % 5
    belief = np.exp(log_softmax(4 * (4 * np.eye(5)[true] + rng.normal(size=(N, 5)))))
    log_probs = np.log(0.35 * belief + 0.65 * np.roll(belief, 1, axis=1))
    order = audit_order(labels, 0)
    evidence = Evidence.of(labels, N, Means(log_probs, log_probs))
    found = estimate(evidence, checks_of(true, order, order <= 100))
    assert f1_score(labels != true, found.flagged) > 0.97
    assert found.interval[0] > 0.55


def test_a_dropped_row_is_not_flagged_and_one_of_a_new_class_is(patterned):
    evidence, _, order = patterned
    first, second = np.argsort(estimate(evidence).error_probability)[[-1, 0]]
    truth = np.full(N, UNCHECKED)
    truth[[first, second]] = SET_ASIDE, OTHER_CLASS
    found = estimate(evidence, Checks(truth, order))
    assert found.flagged[[first, second]].tolist() == [False, True]


@pytest.mark.parametrize("rate", [0.03, 0.1, 0.3])
def test_the_interval_covers_the_rate_when_the_chances_are_too_sure(rate):
    """Few rows are surprises then, and a slope that was fitted on them would hide those."""
    rng = np.random.default_rng(1)
    wrong = rng.random(N) < rate
    chance = np.where(wrong, rng.random(N) < 0.7, rng.random(N) < 0.02) * 0.998 + 0.001
    covered = []
    for _ in range(1000):
        answered = rng.permutation(N) < 100
        low, high = Audit(np.flatnonzero(answered), 0).rate(chance, wrong, answered)[1]
        covered.append(low <= wrong.mean() <= high)
    assert np.mean(covered) >= 0.94


def test_an_audit_with_many_unsure_rows_counts_and_scattered_checks_do_not():
    order, rng = 1 + np.arange(N), np.random.default_rng(0)
    audit = Audit.among(checks_of(0, order, (order <= 100) & (order % 5 < 3)))
    assert len(audit.rows) >= 55
    assert all(Audit.among(checks_of(0, order, rng.random(N) < 0.4)) is None for _ in range(50))
