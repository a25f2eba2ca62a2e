"""Training steps and prediction for every PyTorch architecture, on the CPU or a CUDA device."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from geld.arrays import Array, Floats, blocks
from geld.devices import choose_device
from geld.learners.base import Task
from geld.learners.epochs import Batch, Network
from geld.learners.scaling import mean_and_scale

if TYPE_CHECKING:
    from geld.learners.pytorch import TorchLearner

SHIFT = 4


def shift_and_mirror(images: Tensor, rng: np.random.Generator) -> Tensor:
    """A random crop of each black-padded, channels-last image, mirrored half of the time."""
    count, height, width, _ = images.shape
    top, left = rng.integers(0, 2 * SHIFT + 1, (2, count, 1))
    across = np.where(rng.random((count, 1)) < 0.5, np.arange(width)[::-1], np.arange(width))
    picks = (
        np.arange(count)[:, None, None],
        (top + np.arange(height))[:, :, None],
        (left + across)[:, None, :],
    )
    padded = torch.nn.functional.pad(images, (0, 0, SHIFT, SHIFT, SHIFT, SHIFT))
    return padded[tuple(torch.tensor(pick, device=images.device) for pick in picks)]


class TorchNetwork(Network):
    def __init__(self, settings: "TorchLearner", task: Task, rng: np.random.Generator) -> None:
        self._settings = settings
        self._device = choose_device(task.device)
        torch.set_num_threads(task.threads)
        # Layers draw their first weights from torch's global generator, which is put back.
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(rng.integers(2**63)))
            module = settings.architecture(task.data.features.shape[1:], task.n_classes)
        module.mean, module.scale = map(torch.tensor, mean_and_scale(task.data.features, task.rows))
        self._module = module.to(self._device)
        self._optimiser = torch.optim.SGD(
            self._module.parameters(),
            lr=settings.learning_rate,
            momentum=settings.momentum,
            weight_decay=settings.weight_decay,
        )

    def _tensor(self, values: Array) -> Tensor:
        return torch.from_numpy(values.astype(np.float32)).to(self._device)

    def train_epoch(self, batches: Iterable[Batch], rate: float, rng: np.random.Generator) -> float:
        self._module.train()
        for group in self._optimiser.param_groups:
            group["lr"] = rate
        # Dropout draws from torch's global generators, which are put back afterwards.
        with torch.random.fork_rng(devices=[self._device] if self._device.type == "cuda" else []):
            torch.manual_seed(int(rng.spawn(1)[0].integers(2**63)))
            return self._steps(batches, rng)

    def _steps(self, batches: Iterable[Batch], rng: np.random.Generator) -> float:
        losses = []
        for features, targets in batches:
            inputs = self._tensor(features)
            if self._settings.augment:
                inputs = shift_and_mirror(inputs, rng)
            loss = torch.nn.functional.cross_entropy(self._module(inputs), self._tensor(targets))
            self._optimiser.zero_grad()
            torch.autograd.backward(loss)
            self._optimiser.step()
            losses.append(loss.detach())
        return float(torch.stack(losses).mean())

    def log_probs(self, features: Array) -> Floats:
        self._module.eval()
        with torch.inference_mode():
            logits = [
                self._module(self._tensor(features[block]))
                for block in blocks(len(features), self._settings.batch_size)
            ]
            return torch.cat(logits).log_softmax(dim=1).cpu().numpy()

    def weights(self) -> dict[str, Array]:
        state = self._module.state_dict()
        return {name: values.cpu().numpy().copy() for name, values in state.items()}

    def load(self, weights: Mapping[str, Array]) -> None:
        self._module.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})
