"""One fit on all rows, with sample weights."""

from dataclasses import replace

from geld.base.arrays import Array, Floats, Integers
from geld.base.seeds import Seeds
from geld.learners.base import Learner, TrainingSet


def retrain(
    learner: Learner, train_set: TrainingSet, weights: Floats, test_features: Array, seeds: Seeds
) -> Integers:
    """The classes that the weighted model predicts for the test rows.

    The seed leaves the weights out, so the models of a trial start alike and compare in pairs.
    """
    # A row of weight zero would still shape the standardisation and the batch statistics.
    rows = train_set.rows[weights[train_set.rows] > 0]
    train_set = replace(train_set, rows=rows, sample_weights=weights)
    model = learner.fit(train_set, seeds.generator("retrain"))
    features = learner.transform(test_features, train_set.shared)
    predicted: Integers = model.predict(features).argmax(axis=1)
    return predicted
