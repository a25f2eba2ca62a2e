"""Training steps and prediction for every PyTorch architecture, on the CPU or a CUDA device."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, ClassVar, Literal, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.errors import GeldError
from geld.base.hardware.devices import choose_device
from geld.learners.base import TrainingSet
from geld.learners.neural.architectures import Classifier
from geld.learners.neural.feed import Feed, upload
from geld.learners.neural.network import Network


class Recipe(Protocol):
    """What the network needs of a learner's settings."""

    shift: ClassVar[int]

    def dump(self) -> dict[str, Any]: ...
    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> Classifier: ...
    def optimiser(self, module: Classifier, *, fused: bool) -> torch.optim.Optimizer: ...
    def retune(self, optimiser: torch.optim.Optimizer, epoch: int) -> None: ...


def trains_in_mixed_precision(device: torch.device) -> bool:
    """Whether to train in bfloat16, which needs no loss scaling and so no wait for the host."""
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def cpu_has_bfloat16() -> bool:
    """Without these instructions PyTorch emulates bfloat16, and single precision is faster."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def seeded(rng: np.random.Generator, device: torch.device) -> Iterator[None]:
    """Seeds torch's global generators, which layers draw from, and restores them afterwards."""
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        seed = int(rng.integers(2**63))
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        yield


class TorchNetwork(Network):
    def __init__(self, recipe: Recipe, train_set: TrainingSet, rng: np.random.Generator) -> None:
        self._recipe, self._settings, features = recipe, recipe.dump(), train_set.data.features
        self._device = choose_device(train_set.device)
        self._mixed = trains_in_mixed_precision(self._device)
        if self._device.type == "cpu" and self._settings["cpu_bfloat16"]:
            self._mixed = cpu_has_bfloat16()
        torch.set_num_threads(train_set.threads)
        if self._device.type == "cuda":
            torch.backends.cudnn.benchmark = True
        with seeded(rng, torch.device("cpu")):
            module = recipe.architecture(features.shape[1:], train_set.n_classes)
        module.prepare(features, train_set.rows)
        self._module = module.place(self._device)
        self._dropping = False
        if self._settings["dropout"]:
            layers = [each for each in module.modules() if isinstance(each, nn.Conv2d | nn.Linear)]
            for layer in layers[:-1]:
                layer.register_forward_hook(self._drop)
        self._optimiser = recipe.optimiser(self._module, fused=self._device.type == "cuda")
        shift = recipe.shift if self._settings["augment"] else None
        self._feed = Feed(train_set, self._device, shift)

    def _drop(self, _layer: nn.Module, _inputs: object, output: Tensor) -> Tensor:
        return nn.functional.dropout(output, self._settings["dropout"], self._dropping)

    @contextmanager
    def training(self, batches: Sequence[Integers], rng: np.random.Generator) -> Iterator[None]:
        self._module.train()
        self._dropping = True
        self._recipe.retune(self._optimiser, self.epoch + 1)
        self._batches = self._feed.epoch(batches, rng)
        self._losses: list[Tensor] = []
        with seeded(rng.spawn(1)[0], self._device):
            yield

    def forward(self) -> None:
        batch = next(self._batches)
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._mixed):
            logits = self._module(batch.inputs)
        losses = nn.functional.cross_entropy(logits.float(), batch.targets, reduction="none")
        self._last = losses if batch.weights is None else losses * batch.weights
        self._losses.append(self._last.detach())

    def batch_losses(self) -> Floats:
        return self._losses[-1].cpu().numpy()

    def update(self, rate: float, weights: Floats | None = None, decay: float = 1) -> None:
        for group in self._optimiser.param_groups:
            boost = group.get("boost", 1)
            group["lr"] = rate * boost
            group["weight_decay"] = decay * self._settings["weight_decay"] / boost
        losses = self._last if weights is None else self._last * upload(weights, self._device)
        self._optimiser.zero_grad()
        torch.autograd.backward(losses.mean())
        self._optimiser.step()

    def epoch_losses(self) -> Floats:
        return torch.cat(self._losses).cpu().numpy()

    def predict(self, features: Array, dropout: np.random.Generator | None = None) -> Floats:
        # In single precision: the three digits of bfloat16 would tie scores.
        self._module.eval()
        self._dropping = dropout is not None
        with torch.no_grad(), nullcontext() if dropout is None else seeded(dropout, self._device):
            logits = [
                self._module(self._feed.block(features, block))
                for block in blocks(len(features), max(self._settings["batch_size"], 64))
            ]
            return torch.cat(logits).log_softmax(dim=1).cpu().numpy()

    def input_gradients(
        self, features: Array, labels: Integers, of: Literal["logit", "loss"]
    ) -> Floats:
        self._module.eval()
        self._dropping = False
        inputs = upload(features, self._device).float().requires_grad_()
        logits = self._module(inputs)
        values = logits if of == "logit" else -logits.log_softmax(dim=1)
        chosen = values.gather(1, upload(labels.astype("i8"), self._device)[:, None])
        (gradients,) = torch.autograd.grad(chosen.sum(), inputs)
        return (gradients * self._module.scale).cpu().numpy()

    def weights(self) -> dict[str, Array]:
        return {name: _copied(values) for name, values in self._module.learnt_state().items()}

    def load(self, weights: Mapping[str, Array]) -> None:
        state = self._module.state_dict()
        for name, values in weights.items():
            if name not in state or state[name].shape != values.shape:
                raise GeldError(
                    f"the initial weights '{name}' do not fit {self._settings['kind']}."
                )
            state[name].copy_(torch.tensor(values))

    def momenta(self) -> dict[str, Array]:
        return {
            f"{number}.{name}": _copied(values)
            for number, state in self._optimiser.state_dict()["state"].items()
            for name, values in state.items()
            if values is not None
        }

    def load_momenta(self, momenta: Mapping[str, Array]) -> None:
        parameters = [each for group in self._optimiser.param_groups for each in group["params"]]
        state: dict[int, dict[str, Any]] = {}
        for key, values in momenta.items():
            number, name = key.split(".")
            tensor = torch.tensor(values)
            if tensor.ndim:  # A fused step needs the memory layout of the parameter.
                tensor = torch.empty_like(parameters[int(number)]).copy_(tensor)
            state.setdefault(int(number), {})[name] = tensor
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})


def _copied(values: Tensor) -> Array:
    return values.cpu().numpy().copy()
