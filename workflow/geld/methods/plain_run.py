"""One ordinary training run on all rows, with every sample's loss after every epoch."""

from copy import deepcopy

import numpy as np

from geld.arrays import Array, Floats
from geld.learners.base import Learner, Task
from geld.learners.epochs import EpochLearner, Network
from geld.measure import cross_entropy
from geld.methods.base import Baseline


class PlainRunBaseline(Baseline):
    run_name = "plain"

    def run_settings(self) -> dict[str, object]:
        return {"kind": "loss"}

    def objection(self, learner: Learner) -> str | None:
        if isinstance(learner, EpochLearner):
            return None
        return "needs a learner that trains by epochs. Give the two separate experiments."

    def run(self, learner: Learner, task: Task, rng: np.random.Generator) -> dict[str, Array]:
        """`losses`, of shape (epochs, N), and the `best_epoch` by validation accuracy, from 1."""
        assert isinstance(learner, EpochLearner)
        losses: list[Floats] = []

        def record(network: Network) -> None:
            losses.append(cross_entropy(network.log_probs(task.data.features), task.data.labels))

        # The paper defines Loss at the best accuracy, whichever epoch the fold models keep.
        selecting = learner.model_copy(update={"select": "accuracy"})
        if task.validation:
            best = selecting.fit(task, rng, record)
        else:
            # Rows that were set aside would have higher losses than the rest for that reason
            # alone. So one fit finds the epoch, and a second on all rows is recorded.
            best = selecting.fit(task, deepcopy(rng))
            learner.model_copy(update={"select": "last"}).fit(task, rng, record)
        return {"losses": np.stack(losses), "best_epoch": np.array(best.epoch)}
