"""The head that tuning starts from. A random one's first gradients would distort the backbone."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

from geld.base.arrays import Array, Integers
from geld.base.hardware.devices import choose_device
from geld.base.numeric.scaling import mean_and_scale
from geld.learners.base import TrainingSet
from geld.learners.neural.feed import upload

_PENALTIES = 3.0 ** -np.arange(-1, 9)
_STEPS = 30


@dataclass(frozen=True)
class _Examples:
    vectors: Tensor
    labels: Tensor
    shares: Tensor

    def loss(self, head: Tensor) -> Tensor:
        """The weighted cross-entropy under `head`, whose last column is the bias."""
        logits = linear(self.vectors, head[:, :-1], head[:, -1])
        return cross_entropy(logits, self.labels, reduction="none") @ self.shares


def fitted_head(train_set: TrainingSet, aside: Integers) -> dict[str, Array]:
    """A logistic regression on the frozen vectors. The rows in `aside` choose its penalty."""
    torch.set_num_threads(train_set.threads)
    vectors, device = train_set.shared["vectors"], choose_device(train_set.device)
    mean, scale = mean_and_scale(vectors, train_set.rows)
    scale = np.maximum(scale, np.median(scale))  # Tuning can wake a feature that was all but dead.

    def examples(rows: Integers) -> _Examples:
        weights = train_set.weights_of(rows)
        parts = (vectors[rows] - mean) / scale, train_set.data.labels[rows].astype("i8")
        return _Examples(*(upload(each, device) for each in (*parts, weights / weights.sum())))

    learnt, unseen = examples(train_set.rows), examples(aside)
    best = torch.zeros(train_set.n_classes, len(mean) + 1, device=device)
    least = np.inf
    for penalty in _PENALTIES.tolist():
        head = _descend(best, learnt, penalty)
        loss = float(unseen.loss(head))
        if loss >= least:
            break
        best, least = head, loss
    weights = best.cpu().numpy()
    return {
        "mean": mean,
        "scale": scale,
        "head.weight": weights[:, :-1],
        "head.bias": weights[:, -1],
    }


def _descend(start: Tensor, examples: _Examples, penalty: float) -> Tensor:
    head = start.clone().requires_grad_()
    search = torch.optim.LBFGS([head], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        search.zero_grad()
        # The bias has a small penalty too, or that of a class without rows would never settle.
        bias = head[:, -1].square().sum() / len(examples.labels)
        loss = examples.loss(head) + (penalty * head[:, :-1].square().sum() + bias) / 2
        torch.autograd.backward(loss)
        return loss

    search.step(objective)  # type: ignore[no-untyped-call]
    return head.detach()
