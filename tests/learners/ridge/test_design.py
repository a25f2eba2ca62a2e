"""A table's words and embeddings each get a block of the design, and a say by their errors."""

import numpy as np
import pytest
import scipy.sparse
from threadpoolctl import threadpool_limits

from geld.base.seeds import Seeds
from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.learners.base import TrainingSet
from geld.learners.forest.blend import Blend
from geld.learners.ridge.design import design_blocks
from geld.learners.ridge.linear import Linear
from geld.learners.training import precompute, with_shared

LABELS = np.arange(240) % 3
LEARNER = Blend(landmarks=30, trees=10)
PARTS = {"plain": 3, "image": 40, "text": 20, "terms": 50}


def table(telling):
    """Only one part knows the class."""
    rng = np.random.default_rng(0)
    parts = {name: rng.random((240, width), dtype=np.float32) for name, width in PARTS.items()}
    parts[telling][:, :12] += 2 * (np.arange(min(PARTS[telling], 12)) % 3 == LABELS[:, None])
    terms = scipy.sparse.csr_matrix(parts.pop("terms"))
    features = np.hstack(list(parts.values()))
    return features, terms, precompute(LEARNER, features, Seeds(0), terms, (40, 20))


def test_rows_from_outside_get_the_design_that_they_had_among_all():
    features, terms, shared = table("plain")
    rows = [7, 200]
    outside = LEARNER.transform(features[rows], shared, terms[rows])
    np.testing.assert_allclose(outside, shared["features"][rows], atol=2e-3)


def test_the_layout_names_every_column_once():
    features, _, shared = table("plain")
    blocks, design = design_blocks(shared), shared["features"]
    assert np.array_equal(design[:, blocks.plain], features[:, :3])
    spans = [start + np.arange(len(moments)) for moments, start in blocks.ridges]
    assert sorted(np.concatenate([blocks.plain, *spans])) == list(range(design.shape[1]))
    for span, (moments, _) in zip(spans, blocks.ridges, strict=True):
        np.testing.assert_allclose(design[:, span].T @ design[:, span], moments, atol=1e-2)


@pytest.mark.parametrize("telling", PARTS)
def test_the_part_that_knows_the_class_is_not_drowned_by_the_others(telling):
    features, _, shared = table(telling)
    train_set = TrainingSet(
        Examples(features, LABELS), np.arange(180), ClassificationTarget.numbered(3)
    )
    model = LEARNER.fit(with_shared(train_set, LEARNER, shared), np.random.default_rng(0))
    probabilities = np.exp(model.predict(shared["features"][180:]))
    assert probabilities[np.arange(60), LABELS[180:]].mean() > 0.9


@pytest.mark.parametrize("learner", [Linear(), Blend(landmarks=130)], ids=lambda each: each.kind)
def test_what_is_precomputed_does_not_depend_on_the_threads(learner):
    features = np.random.default_rng(0).standard_normal((2700, 1030), dtype=np.float32)
    terms = scipy.sparse.csr_matrix(np.float32(features[:, :200] > 2))
    found = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            found.append(precompute(learner, features, Seeds(0), terms))
    np.testing.assert_equal(*found)
