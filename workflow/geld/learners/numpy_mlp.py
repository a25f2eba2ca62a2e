"""A multilayer perceptron in NumPy, for fits that are shorter than the import of PyTorch."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Literal

import numpy as np

from geld.arrays import Array, Floats, blocks, log_softmax
from geld.learners.base import Task
from geld.learners.epochs import Batch, EpochLearner, Network
from geld.learners.scaling import mean_and_scale
from geld.settings import Count


class NumpyMlp(EpochLearner):
    """A ReLU perceptron that trains on the CPU without PyTorch."""

    kind: Literal["numpy_mlp"] = "numpy_mlp"
    hidden: tuple[Count, ...] = (128,)
    """The widths of the hidden layers. With none it is a logistic regression."""

    def network(self, task: Task, rng: np.random.Generator) -> Network:
        return _Perceptron(self, task, rng)


class _Perceptron(Network):
    def __init__(self, settings: NumpyMlp, task: Task, rng: np.random.Generator) -> None:
        self._settings = settings
        mean, scale = mean_and_scale(task.data.features, task.rows)
        self._state: dict[str, Array] = {"mean": mean, "scale": scale}
        widths = (task.data.features[0].size, *settings.hidden, task.n_classes)
        self._layers = [(f"layers.{n}.weight", f"layers.{n}.bias") for n in range(len(widths) - 1)]
        for (weight, bias), (n_in, n_out) in zip(self._layers, pairwise(widths), strict=True):
            for name, shape in ((weight, (n_out, n_in)), (bias, (n_out,))):
                self._state[name] = (rng.uniform(-1, 1, shape) / n_in**0.5).astype(np.float32)
        self._velocity = {name: np.zeros_like(values) for name, values in self._state.items()}

    def _forward(self, features: Array) -> tuple[list[Floats], Floats]:
        """The input of each layer, and the log-probabilities."""
        scaled = (features.astype(np.float32) - self._state["mean"]) / self._state["scale"]
        values: Floats = scaled.reshape(len(features), -1)
        inputs: list[Floats] = []
        for weight, bias in self._layers:
            inputs.append(np.maximum(values, 0) if inputs else values)
            values = inputs[-1] @ self._state[weight].T + self._state[bias]
        return inputs, log_softmax(values)

    def _step(self, name: str, gradient: Floats, rate: float) -> None:
        gradient += self._settings.weight_decay * self._state[name]
        self._velocity[name] *= self._settings.momentum
        self._velocity[name] += gradient
        self._state[name] -= rate * self._velocity[name]

    @np.errstate(over="ignore", invalid="ignore")  # The loop reports a loss that is not finite.
    def train_epoch(self, batches: Iterable[Batch], rate: float, rng: np.random.Generator) -> float:
        losses = []
        for features, targets in batches:
            inputs, log_probs = self._forward(features)
            losses.append(-(targets * log_probs).sum() / len(targets))
            # Single precision is many times slower on the denormal numbers below exp(-87).
            probs = np.exp(np.maximum(log_probs, -40))
            error = (probs * targets.sum(axis=1, keepdims=True) - targets) / len(targets)
            for weight, bias in reversed(self._layers):
                layer_input = inputs.pop()
                gradients = {weight: error.T @ layer_input, bias: error.sum(axis=0)}
                if inputs:
                    error = (error @ self._state[weight]) * (layer_input > 0)
                for name, gradient in gradients.items():
                    self._step(name, gradient, rate)
        return float(np.mean(losses))

    def log_probs(self, features: Array) -> Floats:
        parts = [self._forward(features[block])[1] for block in blocks(len(features), 2048)]
        return np.concatenate(parts)

    def weights(self) -> dict[str, Array]:
        return {name: values.copy() for name, values in self._state.items()}

    def load(self, weights: Mapping[str, Array]) -> None:
        for name, values in self._state.items():
            values[...] = weights[name]
