"""Multilayer perceptrons in NumPy, for fits that are shorter than the import of PyTorch."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise, product
from typing import ClassVar, Literal, Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks, log_softmax
from geld.base.numeric.scaling import mean_and_scale
from geld.base.settings import Count, Share
from geld.learners.base import TrainingSet
from geld.learners.neural.epochs import EpochLearner, Rate, SteppedRate
from geld.learners.neural.network import Network


class NumpyLearner(SteppedRate, EpochLearner):
    hidden: tuple[Count, ...] = (128,)
    """The widths of the hidden layers. With none it is a logistic regression."""

    sigmoid: ClassVar[bool] = False

    @property
    def has_hidden_layers(self) -> bool:
        return bool(self.hidden)

    def network(self, train_set: TrainingSet, rng: np.random.Generator) -> Network:
        return _Perceptron(self, train_set, rng)


class NumpyMlp(NumpyLearner):
    """A ReLU perceptron that trains on the CPU without PyTorch."""

    kind: Literal["numpy_mlp"] = "numpy_mlp"


class SigmoidMlp(NumpyLearner):
    """Section 6.2's perceptron of three layers: the input, sigmoid units and the output."""

    kind: Literal["sigmoid_mlp"] = "sigmoid_mlp"
    epochs: Count = 10000
    hidden: tuple[Count, ...] = (16,)
    decay_factor: Share = 1
    search_widths: tuple[Count, ...] = ()
    """In an experiment, five-fold cross-validation picks the hidden width from these."""
    search_rates: tuple[Rate, ...] = ()
    """In an experiment, the same search picks the learning rate from these."""

    sigmoid = True

    def candidates(self) -> list[Self]:
        if not self.search_widths and not self.search_rates:
            return []
        shapes: list[tuple[int, ...]] = [(width,) for width in self.search_widths] or [self.hidden]
        chosen = {"search_widths": (), "search_rates": ()}
        return [
            self.model_copy(update={"hidden": hidden, "learning_rate": rate, **chosen})
            for hidden, rate in product(shapes, self.search_rates or [self.learning_rate])
        ]


@dataclass(frozen=True)
class _Pass:
    inputs: list[Floats]
    """The input of each layer."""
    slopes: list[Array]
    """The derivative of each hidden layer's activation."""
    log_probs: Floats

    @property
    def probs(self) -> Floats:
        # Single precision is many times slower on the denormal numbers below exp(-87).
        return np.exp(np.maximum(self.log_probs, -40))


class _Perceptron(Network):
    def __init__(
        self, settings: NumpyLearner, train_set: TrainingSet, rng: np.random.Generator
    ) -> None:
        self._settings, self._train_set = settings, train_set
        mean, scale = mean_and_scale(train_set.data.features, train_set.rows)
        self._state: dict[str, Array] = {"mean": mean, "scale": scale}
        widths = (train_set.data.features[0].size, *settings.hidden, train_set.n_classes)
        self._layers = [(f"layers.{n}.weight", f"layers.{n}.bias") for n in range(len(widths) - 1)]
        for (weight, bias), (n_in, n_out) in zip(self._layers, pairwise(widths), strict=True):
            for name, shape in ((weight, (n_out, n_in)), (bias, (n_out,))):
                self._state[name] = (rng.uniform(-1, 1, shape) / n_in**0.5).astype(np.float32)
        self._velocity = {name: np.zeros_like(values) for name, values in self._state.items()}

    def _pass(self, features: Array, dropout: np.random.Generator | None = None) -> _Pass:
        scaled = features.astype(np.float32)
        scaled -= self._state["mean"]
        scaled /= self._state["scale"]
        values: Floats = scaled.reshape(len(features), -1)
        inputs: list[Floats] = []
        slopes: list[Array] = []
        for weight, bias in self._layers:
            if inputs:
                values, slope = self._activate(values, dropout)
                slopes.append(slope)
            inputs.append(values)
            values = values @ self._state[weight].T + self._state[bias]
        return _Pass(inputs, slopes, log_softmax(values))

    def _activate(self, sums: Floats, dropout: np.random.Generator | None) -> tuple[Floats, Array]:
        slope: Array
        if self._settings.sigmoid:
            values = 0.5 + 0.5 * np.tanh(0.5 * sums)
            slope = values * (1 - values)
        else:
            values, slope = np.maximum(sums, 0), sums > 0
        if dropout is None or not (rate := self._settings.dropout):
            return values, slope
        kept = (dropout.random(sums.shape, dtype=np.float32) >= rate) / np.float32(1 - rate)
        return values * kept, slope * kept

    def _errors(self, made: _Pass, error: Floats) -> list[Floats]:
        """Backpropagates the gradient at the logits, and returns that at each layer's output."""
        errors = [error]
        for (weight, _), slope in zip(self._layers[:0:-1], made.slopes[::-1], strict=True):
            errors.append((errors[-1] @ self._state[weight]) * slope)
        return errors[::-1]

    @contextmanager
    def training(self, batches: Sequence[Integers], rng: np.random.Generator) -> Iterator[None]:
        self._batches, self._rng = iter(batches), rng
        self._losses: list[Floats] = []
        # The loop reports a loss that is not finite.
        with np.errstate(over="ignore", invalid="ignore"):
            yield

    def forward(self) -> None:
        rows = next(self._batches)
        self._targets = self._train_set.targets(rows)
        if self._train_set.sample_weights is not None:
            self._targets *= self._train_set.sample_weights[rows, None]
        self._last = self._pass(self._train_set.data.features[rows], self._rng)
        self._losses.append(-(self._targets * self._last.log_probs).sum(axis=1))

    def batch_losses(self) -> Floats:
        return self._losses[-1]

    def update(self, rate: float, weights: Floats | None = None, decay: float = 1) -> None:
        made, targets = self._last, self._targets
        if weights is not None:
            targets = targets * weights[:, None].astype(np.float32)
        by_logits = (made.probs * targets.sum(axis=1, keepdims=True) - targets) / len(targets)
        errors = self._errors(made, by_logits)
        for (weight, bias), values, error in zip(self._layers, made.inputs, errors, strict=True):
            for name, gradient in ((weight, error.T @ values), (bias, error.sum(axis=0))):
                gradient += decay * self._settings.weight_decay * self._state[name]
                self._velocity[name] *= self._settings.momentum
                self._velocity[name] += gradient
                self._state[name] -= rate * self._velocity[name]

    def epoch_losses(self) -> Floats:
        return np.concatenate(self._losses)

    def predict(self, features: Array, dropout: np.random.Generator | None = None) -> Floats:
        parts = (self._pass(features[block], dropout) for block in blocks(len(features), 2048))
        return np.concatenate([part.log_probs for part in parts])

    def input_gradients(
        self, features: Array, labels: Integers, of: Literal["logit", "loss"]
    ) -> Floats:
        made = self._pass(features)
        chosen = np.equal.outer(labels, np.arange(self._train_set.n_classes)).astype(np.float32)
        first = self._errors(made, chosen if of == "logit" else made.probs - chosen)[0]
        gradients: Floats = first @ self._state[self._layers[0][0]]
        return gradients.reshape(features.shape)

    def weights(self) -> dict[str, Array]:
        return {name: values.copy() for name, values in self._state.items()}

    def load(self, weights: Mapping[str, Array]) -> None:
        for name, values in weights.items():
            self._state[name][...] = values

    def momenta(self) -> dict[str, Array]:
        return self._velocity

    def load_momenta(self, momenta: Mapping[str, Array]) -> None:
        self._velocity = dict(momenta)
