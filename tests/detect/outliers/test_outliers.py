"""Outliers are planted in made-up classes, and a plain model supplies the held-out losses."""

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from geld.detect.outliers.search import find_outliers
from geld.detect.reference.comparison import Reference


def blobs(count, width, n_classes=5, seed=0):
    """Every seed draws from the same classes."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % n_classes
    centres = np.random.default_rng(99).normal(size=(n_classes, width)) * 8 / width**0.5
    return (centres[labels] + rng.normal(size=(count, width))).astype(np.float32), labels


def evidence(features, labels):
    folds = KFold(3, shuffle=True, random_state=0)
    probs = cross_val_predict(
        KNeighborsClassifier(20), features, labels, cv=folds, method="predict_proba"
    )
    vectors = np.eye(probs.shape[1])[labels]
    shares = vectors.mean(axis=0)
    return vectors, np.log((probs * vectors).sum(axis=1) * 0.99 + 0.01) / (shares @ np.log(shares))


def with_a_left_out_class(width, noise=0.0):
    features, labels = blobs(2400, width, 6)
    kept = (labels < 5) | (np.arange(2400) < 240)
    features, labels, rng = features[kept], labels[kept], np.random.default_rng(1)
    outliers = labels == 5
    drawn = outliers | (rng.random(len(labels)) < noise)
    return features, np.where(drawn, rng.integers(5, size=len(labels)), labels), outliers


@pytest.mark.parametrize(("width", "noise"), [(8, 0), (64, 0), (64, 0.2)])
def test_a_group_of_outliers_does_not_hide_and_wrong_labels_are_no_outliers(width, noise):
    features, labels, outliers = with_a_left_out_class(width, noise)
    found = find_outliers(features, *evidence(features, labels))
    assert average_precision_score(outliers, found.score) > 0.9
    assert (found.score[outliers] > 0).mean() > 0.5
    assert (found.score[~outliers] > 0).mean() < 0.005


def test_outliers_that_all_got_one_label_rank_first():
    features, labels, outliers = with_a_left_out_class(64)
    labels[outliers] = 0
    found = find_outliers(features, *evidence(features, labels))
    assert average_precision_score(outliers, found.score) > 0.9


def test_outliers_are_found_by_labels_that_are_numbers():
    features, classes, outliers = with_a_left_out_class(16)
    rng = np.random.default_rng(2)
    values = classes + rng.normal(scale=0.1, size=len(classes))
    loss = np.square(values - np.where(outliers, values.mean(), classes)) / values.var()
    found = find_outliers(features, values[:, None], loss)
    assert average_precision_score(outliers, found.score) > 0.7


@pytest.mark.parametrize("width", [4, 40])
@pytest.mark.parametrize("value", [1e3, -3e38])
def test_a_wild_value_makes_an_outlier_without_any_labels(width, value):
    features, _ = blobs(1000, width)
    features[[3, 500], [0, 1]] = value
    assert np.flatnonzero(find_outliers(features).score > 0).tolist() == [3, 500]


def test_copies_of_an_outlier_do_not_vouch_for_each_other():
    features, _ = blobs(1200, 4)
    features[:6], groups = 60, np.maximum(np.arange(1200), 5)
    assert np.flatnonzero(find_outliers(features, groups=groups).score > 0).tolist() == [*range(6)]


CLEAN = {
    "skewed": lambda rng: np.exp(2 * rng.normal(size=(1500, 5))),
    "heavy tails": lambda rng: rng.standard_t(2, size=(1500, 5)),
    "coarse": lambda rng: rng.poisson([1, 0.5, 0.05, 0.02], size=(1500, 4)),
    "rare categories": lambda rng: np.c_[
        rng.normal(size=1500), np.eye(25)[np.minimum(rng.zipf(2, 1500), 25) - 1]
    ],
    "copies": lambda rng: rng.normal(size=(300, 5))[np.minimum(rng.zipf(1.3, 1500), 300) - 1],
    "a far twentieth": lambda rng: rng.normal(size=(1500, 5)) + 30 * (rng.random((1500, 1)) < 0.05),
}


@pytest.mark.parametrize("shape", CLEAN)
@pytest.mark.parametrize("positives", [0.5, 0.05])
def test_at_most_one_percent_of_a_clean_table_are_called_outliers(shape, positives):
    rng = np.random.default_rng(0)
    features = CLEAN[shape](rng).astype(np.float32)
    signal = np.arcsinh(features[:, 0]) + rng.normal(scale=0.3, size=len(features))
    labels = (signal > np.quantile(signal, 1 - positives)).astype(int)
    groups = np.unique(features, axis=0, return_inverse=True)[1]
    found = find_outliers(features, *evidence(np.arcsinh(features), labels), groups)
    assert (found.score > 0).mean() <= 0.01


@pytest.mark.parametrize("width", [1, 2, 5])
@pytest.mark.parametrize("positives", [0.5, 0.05])
def test_the_border_between_two_classes_is_no_group_of_outliers(width, positives):
    rng = np.random.default_rng(0)
    labels = (rng.random(4000) < positives).astype(int)
    features = rng.normal(size=(4000, width)) + 4 / width**0.5 * labels[:, None]
    odds = 4 / width**0.5 * features.sum(axis=1) - 8 + np.log(positives / (1 - positives))
    loss = np.logaddexp(0, np.where(labels, -odds, odds)) / entropy([positives, 1 - positives])
    assert (find_outliers(features, np.eye(2)[labels], loss).score > 0).mean() <= 0.01


@pytest.mark.parametrize("shape", [(1, 3), (2, 1), (7, 200), (50, 2), (9, 5, 20, 3)])
@pytest.mark.parametrize("constant", [False, True])
def test_tiny_and_constant_data_get_finite_scores(shape, constant):
    features = np.random.default_rng(0).integers(1 if constant else 256, size=shape, dtype=np.uint8)
    count = len(features)
    found = find_outliers(features, np.ones((count, 2)), np.full(count, np.nan), np.zeros(count))
    assert found.score.shape == (count,)
    assert np.isfinite(found.score).all()
    assert not (constant and (found.score > 0).any())
    assert not Reference.fit(features).judge(features[:1])[1].unlike


def test_a_white_image_stands_out_among_dark_ones():
    images = np.random.default_rng(0).integers(60, size=(300, 20, 30, 3), dtype=np.uint8)
    images[17] = 255
    assert np.flatnonzero(find_outliers(images).score > 0).tolist() == [17]


def test_units_do_not_matter():
    features, _ = blobs(500, 6)
    other = features * np.float32([1, 1e6, 1e-6, -1, 3, 1]) + np.float32([0, 0, 0, 0, 0, 100])
    assert find_outliers(other).score == pytest.approx(find_outliers(features).score, abs=0.01)


def test_scores_depend_neither_on_storage_nor_on_the_number_of_cores(tmp_path):
    features, labels = blobs(8200, 160)
    np.save(tmp_path / "features.npy", small := (8 * features).astype(np.int8))
    known = np.eye(5)[labels], np.random.default_rng(0).random(8200)
    with threadpool_limits(1):
        expected = find_outliers(small.astype(np.float32), *known).score
    with threadpool_limits(2):
        found = find_outliers(np.load(tmp_path / "features.npy", mmap_mode="r"), *known)
    assert (found.score == expected).all()


def test_a_row_of_a_batch_is_judged_by_the_reference_alone():
    features, labels = blobs(1000, 16)
    reference = Reference.fit(features, *evidence(features, labels))
    batch = blobs(400, 16, seed=1)[0]
    batch[100:] += 20
    together = reference.judge(batch)[0]
    assert (together.score > 0).tolist() == [False] * 100 + [True] * 300
    for row in (0, 399):
        alone = reference.judge(batch[[row]])[0]
        assert alone.score == pytest.approx(together.score[row], abs=1e-3)


def test_wrong_labels_in_a_batch_make_few_outliers_but_a_new_class_makes_many():
    features, labels = blobs(6000, 64, 6)
    known = (labels < 5) & (np.arange(6000) < 3000)
    reference = Reference.fit(features[known], *evidence(features[known], labels[known]))
    called = reference.judge(features[3000:], np.full(3000, 3.0))[0].score > 0
    assert called[labels[3000:] < 5].mean() < 0.02
    assert called[labels[3000:] == 5].mean() > 0.5


@pytest.mark.parametrize("shape", ["skewed", "coarse", "copies", "wide"])
def test_random_splits_are_not_unlike(shape):
    rng = np.random.default_rng(0)
    features = blobs(1500, 100)[0] if shape == "wide" else CLEAN[shape](rng).astype(np.float32)
    alarms = 0
    for known in (30, 300, 900):
        mixed = rng.permutation(features)
        reference = Reference.fit(mixed[:known])
        batches = np.split(mixed[known:], [1, 2, 3, 8, 13, 50, 200])
        alarms += sum(reference.judge(batch)[1].unlike for batch in batches)
    assert alarms == 0


SHIFTS = {
    "moved": lambda rows: rows + np.eye(16, dtype=np.float32)[3] * rows[:, 3].std(),
    "one class": lambda rows: rows[::5],
    "a few outliers": lambda rows: np.r_[rows, 5 * rows[:15]],
    "blurred": lambda rows: rows + np.random.default_rng(0).normal(size=rows.shape),
    "a column of zeros": lambda rows: rows * (np.arange(16) > 0),
    "one far row": lambda rows: rows[:1] + 50,
}


@pytest.mark.parametrize("shift", SHIFTS)
def test_a_shifted_batch_is_unlike(shift):
    reference = Reference.fit(blobs(4000, 16)[0])
    assert reference.judge(SHIFTS[shift](blobs(400, 16, seed=1)[0]))[1].unlike


def test_features_that_were_fitted_to_the_reference_raise_no_alarm():
    rows = np.random.default_rng(0).normal(size=(1200, 600))
    topics = rows @ np.linalg.svd(rows[:200], full_matrices=False).Vh[:40].T
    assert Reference.fit(topics[:200]).judge(topics[200:])[1].unlike
    assert not Reference.fit(topics[:200], learnt=np.ones(40, bool)).judge(topics[200:])[1].unlike


def test_a_harmless_shift_stays_quiet_in_a_large_batch():
    reference = Reference.fit(blobs(10_000, 2)[0])
    assert not reference.judge(blobs(100_000, 2, seed=1)[0] + 0.05)[1].unlike
