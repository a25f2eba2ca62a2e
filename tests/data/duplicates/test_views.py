"""Views of one thing are found by the gap in their distances, and classes are left alone."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageEnhance, ImageOps
from sklearn.datasets import load_digits

import geld
from geld.base.numeric.neighbour_graph import neighbour_graph
from geld.base.numeric.neighbours import NeighbourIndex
from geld.data.backbones.embedding import embed_images
from geld.data.duplicates.alignment import aligned_distances
from geld.data.duplicates.points import Points
from geld.data.features.copies import find_copies
from geld.data.features.tables import Features
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays


def things(count, rng, width=128, n_classes=4):
    """Overlapping classes that vary in 20 directions, as embeddings do, and their labels."""
    labels = np.arange(count) % n_classes
    hidden = rng.normal(size=(count, 20)) + 4 * np.eye(n_classes, 20)[labels]
    return hidden @ rng.normal(size=(20, width)) / 20**0.5, labels


def flipped(labels, rate, rng):
    others = (labels + rng.integers(1, labels.max() + 1, len(labels))) % (labels.max() + 1)
    return np.where(rng.random(len(labels)) < rate, others, labels)


def recall_and_precision(found, true):
    """Of the pairs of rows that share a number."""

    def pairs(*numbers):
        sizes = np.unique(np.column_stack(numbers), axis=0, return_counts=True)[1]
        return (sizes * (sizes - 1)).sum()

    return pairs(found, true) / pairs(true), pairs(found, true) / max(pairs(found), 1)


def reported(features, labels):
    return prepare(from_arrays(features, labels), None, 3).manifest.rows["duplicate_group"]


@pytest.mark.parametrize("spread", [0.1, 0.3, 0.45, 0.6])
@pytest.mark.parametrize(("count", "views"), [(60, 3), (400, 2), (200, 6), (60, 20), (40, 50)])
def test_views_are_found_whatever_their_spread_and_number(spread, count, views):
    rng = np.random.default_rng([count, views])
    originals, labels = things(count, rng)
    true = rng.permutation(np.repeat(np.arange(count), views))
    vectors = originals[true] + spread * rng.normal(size=(len(true), 128))
    found = find_copies(Features(vectors), flipped(labels, 0.1, rng)[true])
    recall, precision = recall_and_precision(found.together, true)
    assert recall >= 0.9
    assert precision >= 0.6
    assert recall_and_precision(found.near, true)[1] >= 0.9


@pytest.mark.parametrize("share", [0.1, 0.5, 1])
def test_views_may_differ_in_number_and_in_spread_within_one_data_set(share):
    rng = np.random.default_rng(1)
    originals, labels = things(500, rng)
    true = np.repeat(np.arange(500), np.where(rng.random(500) < share, rng.integers(2, 9, 500), 1))
    spreads = rng.uniform(0.05, 0.6, (len(true), 1))
    vectors = originals[true] + spreads * rng.normal(size=(len(true), 128))
    found = find_copies(Features(vectors), labels[true])
    assert recall_and_precision(found.together, true)[0] >= 0.95
    assert min(recall_and_precision(found.near, true)) >= 0.85


@pytest.mark.parametrize("width", [2, 8, 30, 128])
@pytest.mark.parametrize("count", [50, 1500])
def test_unrelated_rows_have_no_views(width, count):
    vectors, labels = things(count, np.random.default_rng([width, count]), width)
    assert reported(vectors, labels).notna().mean() <= 0.01


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize("spread", [0.02, 0.3])
@pytest.mark.parametrize("size", [4, 12, 40])
@pytest.mark.parametrize("width", [12, 128])
def test_small_tight_classes_are_no_copies(width, size, spread, noise):
    rng = np.random.default_rng([width, size])
    labels = np.repeat(np.arange(30), size)
    vectors = rng.normal(size=(30, width))[labels] + spread * rng.normal(size=(len(labels), width))
    # Of four rows with two wrong labels, nothing says whether they are a class.
    most = 0.3 if noise and size == 4 else 0.02
    assert reported(vectors, flipped(labels, noise, rng)).notna().mean() <= most


@pytest.mark.parametrize("noise", [0, 0.15])
@pytest.mark.parametrize("size", [6, 25])
def test_a_tight_class_among_large_ones_is_no_set_of_copies_though_views_are(size, noise):
    rng = np.random.default_rng(size)
    originals, labels = things(800, rng)
    tight = 3 * rng.normal(size=128) + 0.05 * rng.normal(size=(size, 128))
    views = originals[:100] + 0.3 * rng.normal(size=(100, 128))
    given = np.where(rng.random(800) < noise / 4, 4, labels)
    found = reported(np.vstack([originals, views, tight]), [*given, *given[:100], *[4] * size])
    assert found[900:].isna().all()
    assert (found[:100].to_numpy(float) == found[800:900].to_numpy(float)).mean() >= 0.95


def test_clusters_whose_rows_were_labelled_one_by_one_are_learnt_from():
    rng = np.random.default_rng(0)
    cluster = np.repeat(np.arange(60), 15)
    vectors = rng.normal(size=(60, 128))[cluster] + 0.4 * rng.normal(size=(900, 128))
    assert reported(vectors, flipped(cluster % 3, 0.1, rng)).isna().all()


def test_a_table_has_views_among_its_measurements_and_none_among_its_categories():
    rng = np.random.default_rng(0)
    originals, labels = things(300, rng, 20)
    true = np.tile(np.arange(300), 3)
    table = pd.DataFrame(originals[true] + 0.2 * rng.normal(size=(900, 20))).add_prefix("x")
    found = reported(table.assign(view=np.repeat(list("abc"), 300)), labels[true])
    assert min(recall_and_precision(found.fillna(-found.index.to_series()).astype(int), true)) > 0.9
    kinds = pd.DataFrame(rng.choice(list("abcd"), (900, 4))).add_prefix("kind")
    mixed = kinds.join(pd.DataFrame(rng.normal(size=(900, 6))).add_prefix("x"))
    assert reported(mixed, kinds["kind0"]).notna().mean() <= 0.01


def digits(count):
    data = load_digits()
    small = (Image.fromarray((15 * each).astype(np.uint8)) for each in data.images[:count])
    return [each.resize((32, 32), Image.Resampling.BICUBIC) for each in small], data.target[:count]


CHANGES = {
    "flip": ImageOps.mirror,
    "shift": lambda image: image.transform((32, 32), Image.Transform.AFFINE, (1, 0, 3, 0, 1, -2)),
    "crop": lambda image: image.resize((32, 32), box=(3, 1, 31, 29)),
    "turn": lambda image: image.rotate(9, Image.Resampling.BILINEAR),
    "colour": lambda image: ImageEnhance.Brightness(image).enhance(0.6),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_digit_aligns_better_with_its_original_than_with_other_digits(change):
    images, _ = digits(60)
    changed = list(map(CHANGES[change], images))
    sketches = embed_images([np.asarray(each) for each in images + changed], 8, None).sketches
    distances = aligned_distances(sketches, np.arange(60, 120), np.tile(np.arange(60), (60, 1)))
    assert (distances.argmin(axis=1) == np.arange(60)).mean() >= 0.95


def test_blank_images_align_with_nothing():
    sketches = np.full((3, 768), 200, dtype=np.uint8)
    assert aligned_distances(sketches, np.array([0]), np.array([[1, 2]])).min() > 0.99


def test_shifted_digits_are_views_though_other_digits_are_nearer():
    images, labels = digits(150)
    pixels = np.array([np.asarray(each) for each in images + list(map(CHANGES["shift"], images))])
    decoded = embed_images(list(pixels), 8, None)
    # These vectors stand in for a backbone that tells a digit's kind and little more.
    vectors = np.eye(10)[np.tile(labels, 2)] + 0.05 * np.random.default_rng(0).normal(
        size=(300, 10)
    )
    found = find_copies(Features(vectors, decoded.sketches), np.tile(labels, 2))
    assert min(recall_and_precision(found.near, np.tile(np.arange(150), 2))) >= 0.85


@pytest.mark.parametrize("spread", [0.3, 0.6])
def test_views_do_not_hide_their_wrong_label(spread):
    rng = np.random.default_rng(0)
    originals, truth = things(400, rng)
    given = flipped(truth, 0.1, rng)
    views = np.tile(originals, (3, 1)) + spread * rng.normal(size=(1200, 128))
    flagged = geld.score(views, np.tile(given, 3), repeats=1, folds=3)["flagged"].to_numpy(bool)
    wrong = np.tile(given != truth, 3)
    assert 2 * (flagged & wrong).sum() / (flagged.sum() + wrong.sum()) >= 0.85


def test_a_view_of_a_row_of_the_reference_is_a_leak():
    rng = np.random.default_rng(0)
    vectors, labels = things(600, rng)
    fitted = geld.fit(vectors[:400], labels[:400], repeats=1, folds=3)
    batch = np.vstack([vectors[:100] + 0.4 * rng.normal(size=(100, 128)), vectors[400:]])
    leaks = geld.score(batch, [*labels[:100], *labels[400:]], reference=fitted)["in_reference"]
    assert leaks[:100].mean() >= 0.95
    assert leaks[100:].mean() <= 0.02


def test_the_graph_of_many_rows_has_their_views_and_most_other_neighbours():
    rng = np.random.default_rng(0)
    originals, _ = things(4000, rng, 32)
    points = np.tile(originals, (2, 1)) + 0.3 * rng.normal(size=(8000, 32))
    points = (points - points.mean(axis=0)).astype(np.float32)
    graph = neighbour_graph(points, 16)
    exact = NeighbourIndex(points).nearest(points[:200], 17).rows[:, 1:]
    assert (graph.rows[:4000, 0] == np.arange(4000, 8000)).mean() >= 0.97
    assert (graph.rows[:200, :, None] == exact[:, None]).any(axis=2).mean() >= 0.8
    assert np.isfinite(graph.squared_distances).all()
    assert all(len(set(row)) == 16 for row in graph.rows[:500].tolist())
    chosen = Points.of(points, np.arange(8000), standardise=False).nearest_to(np.arange(200))
    assert (chosen.rows[:, :16] == exact).mean() >= 0.99
