"""What checks teach through the features, and the columns and figures that come of it."""

import numpy as np
import pandas as pd
import pytest

import geld
from geld.base.arrays import log_softmax
from geld.core.ensemble import Means
from geld.core.prepared import Examples, load_extras, save_extras
from geld.detect.checks.audit import audit_order, consistency, consistency_line
from geld.detect.checks.order import check_order
from geld.detect.checks.outlook import outlook_lines
from geld.detect.evidence import UNCHECKED, Checks, Evidence
from geld.detect.noise.classes.estimation import estimate
from geld.detect.similarity import Similarity
from geld.reviewing.decisions.records import Decision
from geld.reviewing.results.judging import latest_scores
from geld.reviewing.results.opening import Results

pytestmark = pytest.mark.filterwarnings("ignore::geld.GeldWarning")

N = 900
QUICK = {"repeats": 1, "folds": 3, "learner": {"kind": "kernel", "landmarks": 64}}
RNG = np.random.default_rng(0)
TOPIC = RNG.integers(9, size=N)
FEATURES = (5 * np.eye(9)[TOPIC] + RNG.normal(size=(N, 9))).astype(np.float32)
TRUE = TOPIC % 3
WRONG = TOPIC == 0
GIVEN = np.where(WRONG, 1, TRUE)
"""A rule has given one whole topic the wrong class, and any model learns that."""
ORDER = audit_order(GIVEN, 0)


def evidence_for(labels, features=FEATURES):
    log_probs = log_softmax(5 * np.eye(3)[labels] + np.random.default_rng(1).normal(size=(N, 3)))
    similarity = None if features is None else Similarity(Examples(features, labels), N)
    return Evidence(labels, labels[:0], Means(log_probs, log_probs), similarity=similarity)


def checked(rows, true=TRUE):
    return Checks(np.where(rows, true, UNCHECKED), ORDER)


def followed(given, true, count, features=FEATURES, **options):
    """The scores once a reviewer has answered the first rows by check_order."""
    first = geld.score(features, given, **QUICK, **options)
    rows = first.index[first["check_order"] <= count]
    answers = {row: true[row] for row in rows}
    return first, geld.score(features, given, verified=answers, **QUICK, **options)


def test_errors_that_the_models_have_learnt_are_found_only_through_the_features():
    checks, rest = checked(ORDER <= 100), ORDER > 100
    blind, seeing = (estimate(evidence_for(GIVEN, each), checks) for each in (None, FEATURES))
    assert np.mean((blind.best == TRUE)[WRONG & rest]) < 0.1
    assert np.mean((seeing.best == TRUE)[WRONG & rest]) > 0.9
    assert np.mean((seeing.best != GIVEN)[~WRONG]) < 0.01


def test_useless_features_change_no_label():
    noise = np.random.default_rng(2).normal(size=(N, 20)).astype(np.float32)
    found = estimate(evidence_for(GIVEN, noise), checked(ORDER <= 200))
    assert np.mean((found.best != GIVEN)[ORDER > 200]) < 0.01


def test_rows_that_were_handed_in_as_wrong_do_not_make_the_others_wrong():
    labels = np.where(np.arange(N) % 15 == 0, (TRUE + 1) % 3, TRUE)
    found = estimate(evidence_for(labels), checked(labels != TRUE))
    assert found.interval is None
    assert found.error_probability[labels == TRUE].mean() < 0.05
    assert np.array_equal(found.best, TRUE)


def test_random_checks_teach_although_they_are_not_the_audits_rows():
    rows = np.random.default_rng(3).random(N) < 0.15
    found = estimate(evidence_for(GIVEN), checked(rows))
    assert found.interval is None
    assert found.outlook["share_right"] is None
    assert np.mean(found.best == TRUE) > 0.98


def test_one_answer_changes_no_other_label():
    found = estimate(evidence_for(GIVEN), checked(np.arange(N) == WRONG.argmax()))
    assert np.flatnonzero(found.best != GIVEN).tolist() == [WRONG.argmax()]


def test_an_audit_rows_own_answer_does_not_reach_the_chance_that_it_is_judged_by():
    """Random answers can only be predicted by a fit that has seen them."""
    answers = np.where(np.random.default_rng(4).random(N) < 0.5, (GIVEN + 1) % 3, GIVEN)
    noise = np.random.default_rng(5).normal(size=(N, 200)).astype(np.float32)
    low, high = estimate(evidence_for(GIVEN, noise), checked(ORDER <= 200, answers)).interval
    assert high - low == pytest.approx(2 * 1.96 * (0.25 / 200 * (1 - 200 / N)) ** 0.5, rel=0.1)


def test_the_columns_and_the_summary_agree_with_what_the_changes_do():
    names = np.array(["a", "b", "c"])
    first, scores = followed(names[GIVEN], names[TRUE], 100)
    assert first["best_label"].equals(first["label"])
    assert first["check_order"].equals(first["check_order"].rank().astype("Int64"))
    assert (first["check_order"] <= 100).equals(first["audit_order"] <= 100)
    assert first.attrs["best_labels"]["errors_left"] is None

    verified, facts = scores["verified"], scores.attrs["best_labels"]
    assert scores["check_order"].isna().equals(verified)
    assert sorted(scores["check_order"].dropna()) == list(range(1, N - 99))
    assert (scores.loc[verified, "best_label_probability"] == 1).all()
    changed, right = (scores["best_label"] != scores["label"]) & ~verified, names[TRUE]
    assert facts["changed"] == changed.sum() > 50
    assert scores.loc[changed, "flagged"].all()
    truly = (scores["best_label"] == right)[changed].mean()
    assert facts["share_right"] == pytest.approx(truly, abs=0.2)
    assert facts["errors_left"] < facts["errors_left_without"]
    assert f"best_label changes {facts['changed']} unchecked" in outlook_lines(scores.attrs)[0]


def test_clean_labels_stay_and_more_checks_stop_paying():
    first, scores = followed(TRUE, TRUE, 200)
    assert first["best_label"].equals(first["label"])
    assert scores["best_label"].equals(scores["label"])
    assert not scores["flagged"].any()
    assert not scores.attrs["best_labels"]["more_checks_pay"]


def test_tags_that_a_rule_has_swapped_are_put_right():
    true = np.column_stack([TRUE == 0, TRUE == 1, TOPIC < 5])
    given = np.where(WRONG[:, None], true[:, [1, 0, 2]], true)
    first, scores = followed(given, true, 150, task="multilabel")
    wanted = [np.flatnonzero(row).tolist() for row in true]
    before, after = (
        np.mean([list(map(int, a)) == b for a, b in zip(each["best_label"], wanted, strict=True)])
        for each in (first, scores)
    )
    assert before == pytest.approx(1 - WRONG.mean(), abs=0.01)
    assert after > 0.98


@pytest.mark.parametrize("spoil", [lambda x: 10 * x, lambda x: x + 30], ids=["unit", "offset"])
def test_numbers_that_one_instrument_has_spoilt_are_put_right(spoil):
    true = (20 + TOPIC + FEATURES[:, 8] + RNG.normal(size=N) / 2).astype(float).round(2)
    given = np.where(WRONG, spoil(true), true).round(2)
    _, scores = followed(given, true, 150, task="regression")
    left = np.abs(scores["best_label"] - true)[~scores["verified"]].sum()
    assert left < 0.25 * np.abs(given - true)[~scores["verified"]].sum()


def test_unlabelled_rows_get_a_label_learn_from_answers_and_change_no_score():
    frame = pd.DataFrame(FEATURES).add_prefix("x").assign(kind=np.where(TOPIC < 4, "p", "q"))
    missing = (np.arange(N) % 4 == 0) | (TOPIC == 8)
    given = pd.Series(TRUE, dtype="Int64").mask(missing)
    scores = geld.score(frame, given, **QUICK)
    alone = geld.score(frame[~missing], given[~missing], **QUICK)
    np.testing.assert_allclose(scores["geld"][~missing], alone["geld"])
    assert scores.attrs["best_labels"]["filled"] == missing.sum()
    assert np.mean((scores["best_label"] == TRUE)[missing & (TOPIC != 8)]) > 0.95
    # No row of the last topic has a label, so its rows are the ones to label next.
    asked = scores[missing].nsmallest(15, "check_order").index
    assert np.mean(TOPIC[asked] == 8) > 0.7
    after = geld.score(frame, given, verified={row: TRUE[row] for row in asked}, **QUICK)
    assert np.mean((after["best_label"] == TRUE)[TOPIC == 8]) > 0.9
    assert after.loc[asked, "check_order"].isna().all()


def test_a_batch_without_labels_gets_best_labels_and_an_order():
    scores = geld.score(FEATURES[600:], None, reference=(FEATURES[:600], TRUE[:600]), **QUICK)
    assert scores["best_label"].equals(scores["suggested_label"])
    by_order = scores.sort_values("check_order")["best_label_probability"]
    assert by_order.is_monotonic_increasing
    assert by_order.between(1 / 3, 1).all()


def test_the_audit_takes_only_the_labelled_rows_share_of_the_first_places():
    doubts = np.array([0.1, 0.2, np.nan, 0.5, 0.4, 0.3])
    assert check_order(doubts, np.array([0, 1]), 1).tolist() == [0, 1, 3, 4, 5]
    assert check_order(doubts, np.array([0, 1]), 1 / 3).tolist() == [0, 3, 4, 1, 5]


def test_the_ridge_and_the_neighbours_leave_each_row_out():
    similarity, targets = Similarity(Examples(FEATURES[:60], TRUE[:60]), 60), np.eye(3)[TRUE[:60]]
    points, centred = similarity.coordinates.astype(float), targets - targets.mean(axis=0)
    gram = points[1:].T @ points[1:] + 3 * np.eye(points.shape[1])
    wanted = points[0] @ np.linalg.solve(gram, points[1:].T @ centred[1:]) + targets.mean(axis=0)
    np.testing.assert_allclose(similarity.ridge(targets)[0], wanted, atol=1e-4)
    assert not similarity.neighbour_means(np.eye(60)).diagonal().any()


@pytest.mark.parametrize("features", [np.ones((N, 3)), np.eye(2)[TRUE % 2]], ids=["none", "two"])
def test_features_that_hardly_vary_give_finite_probabilities(features):
    found = estimate(evidence_for(GIVEN, features.astype(np.float32)), checked(ORDER <= 50))
    assert np.isfinite([found.error_probability, found.best_probability]).all()


def test_the_terms_of_unlabelled_rows_keep_their_width_in_a_file(tmp_path):
    from scipy.sparse import csr_matrix

    terms = csr_matrix(np.eye(4, dtype=np.float32))
    unlabelled = Examples(FEATURES[:1], np.array([-1]), terms[:1])
    save_extras(tmp_path / "x.npz", Examples(FEATURES[:4], TRUE[:4], terms, (2,), (0,), unlabelled))
    joined = Examples(FEATURES[:4], TRUE[:4], *load_extras(tmp_path / "x.npz")).joined(np.arange(3))
    assert joined.terms.toarray().argmax(axis=1).tolist() == [0, 1, 2, 0]
    assert (joined.embedded, joined.topics) == ((2,), (0,))


def test_consistency_counts_half_of_the_disagreements_as_slips():
    assert consistency([]) is None
    line = consistency_line({"consistency": consistency([True] * 8 + [False] * 2)})
    assert "2 of 10" in line
    assert "about 10%" in line


def test_a_reviews_refit_learns_from_the_same_features_as_the_call(tmp_path):
    words = np.array(["ant bee", "cat dog", "eel fox", "gnu hen", "owl pig", "ram yak"])
    topic = np.arange(240) % 6
    texts = [f"{words[each]} number {row % 47} of {row % 11}" for row, each in enumerate(topic)]
    true = np.array(["x", "y"], dtype=object)[topic % 2]
    given = np.where(np.arange(240) % 23 == 22, None, np.where(topic == 0, "y", true))
    frame, options = pd.DataFrame({"text": texts}), {"repeats": 1, "folds": 3, "backbone": "none"}
    first = geld.score(frame, given, out=tmp_path / "out", **options)
    rows = first.index[first["check_order"] <= 80].tolist()
    called = geld.score(frame, given, verified={row: true[row] for row in rows}, **options)
    decisions = [Decision(row, "relabel", true[row]) for row in rows]
    refitted, _, _ = latest_scores(Results.open(tmp_path / "out"), decisions)
    assert np.mean(refitted["best_label"] == true) > 0.97
    columns = ["best_label", "best_label_probability", "error_probability"]
    pd.testing.assert_frame_equal(refitted[columns], called[columns], check_dtype=False)
