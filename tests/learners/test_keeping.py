from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from geld.base.errors import GeldError
from geld.base.seeds import Seeds
from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.learners.base import TrainingSet
from geld.learners.forest.blend import Blend
from geld.learners.forest.extra_trees import ExtraTrees
from geld.learners.neural.numpy_mlp import NumpyMlp
from geld.learners.neural.pytorch import Mlp
from geld.learners.own import Estimator
from geld.learners.ridge.kernel import Kernel
from geld.learners.ridge.linear import Linear
from geld.learners.storage import keep_model, load_model
from geld.learners.training import precompute, with_shared
from samples import blobs

TRAIN_SET = TrainingSet(Examples(*blobs()), np.arange(120), ClassificationTarget.numbered(3))
LEARNERS = [Linear(), Kernel(), Blend(trees=3), ExtraTrees(trees=3), NumpyMlp(epochs=9)]
LEARNERS += [Mlp(epochs=9), Estimator(estimator=LogisticRegression())]


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: learner.kind)
def test_a_kept_model_predicts_new_rows_as_the_fitted_one_does(learner, tmp_path):
    train_set = with_shared(
        TRAIN_SET, learner, precompute(learner, TRAIN_SET.data.features, Seeds(0))
    )
    model = learner.fit(train_set, np.random.default_rng(1))
    keep_model(model, tmp_path / "model")
    features, labels = blobs(30, seed=1)
    new = learner.transform(features, train_set.shared)
    found = load_model(tmp_path / "model", learner, train_set).predict(new)
    np.testing.assert_array_equal(found, model.predict(new))
    assert (found.argmax(axis=1) == labels).all()


@dataclass
class Outlier:
    value: int


def test_a_file_that_names_other_code_is_refused(tmp_path):
    keep_model(Outlier(1), tmp_path / "model")
    with pytest.raises(GeldError, match="Outlier, which is no part of this run"):
        load_model(tmp_path / "model", Linear(), TRAIN_SET)
