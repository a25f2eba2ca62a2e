"""An epoch of the shared loop, against a DataLoader with torchvision's transforms."""

import os
import time
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import numpy as np
import torch
from PIL import Image
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms

from geld.base.arrays import Integers
from geld.base.hardware.devices import choose_device
from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.learners.base import TrainingSet
from geld.learners.neural.network import Callback, Network
from geld.learners.neural.pytorch import TorchLearner

EPOCHS = 4
"""The first warms up, and the median of the others counts."""


def compare_epochs(learner: TorchLearner, data: Examples) -> dict[str, float]:
    """The seconds of an epoch. The plain loop gets the better of two numbers of workers."""
    learner = learner.model_copy(update={"epochs": EPOCHS, "select": "last"})
    train_set = TrainingSet(
        data,
        np.arange(len(data)),
        ClassificationTarget.numbered(10),
        device="auto",
        threads=torch.get_num_threads(),
    )
    clock = _Clock()
    learner.fit(train_set, np.random.default_rng(0), clock)
    plain = (_plain(learner, train_set, workers) for workers in (0, min(os.cpu_count() or 1, 8)))
    return {"GELD's loop, s": _typical(clock.ends), "DataLoader, s": min(plain)}


class _Clock(Callback):
    def __init__(self) -> None:
        super().__init__()
        self.ends: list[float] = []

    def after_epoch(self, networks: Sequence[Network], order: Integers) -> None:
        self.ends.append(time.perf_counter())


class _Images(Dataset[tuple[torch.Tensor, int]]):
    def __init__(self, data: Examples, shift: int) -> None:
        self._data = data
        self._transform = transforms.Compose(
            [
                transforms.RandomCrop(32, padding=shift),
                transforms.RandomHorizontalFlip(),
                transforms.ToTensor(),
                transforms.Normalize(0.47, 0.25),
            ]
        )

    def __len__(self) -> int:
        return len(self._data)

    def __getitem__(self, row: int) -> tuple[torch.Tensor, int]:
        image = Image.fromarray(self._data.features[row])
        return self._transform(image), int(self._data.labels[row])


def _plain(learner: TorchLearner, train_set: TrainingSet, workers: int) -> float:
    device = choose_device("auto")
    module = learner.architecture((32, 32, 3), 10)
    module.adapt((train_set.data.features[:500] / 255 - 0.47) / 0.25, train_set.rows[:500])
    optimiser = torch.optim.SGD(module.to(device).parameters(), 0.01, 0.9, weight_decay=1e-4)
    loader = DataLoader(
        _Images(train_set.data, learner.shift),
        learner.batch_size,
        shuffle=True,
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=device.type == "cuda",
    )
    ends = []
    for _ in range(EPOCHS):
        for images, labels in loader:
            # The module permutes this view back, so it computes channels-first.
            logits = module(images.to(device, non_blocking=True).permute(0, 2, 3, 1))
            loss = torch.nn.functional.cross_entropy(logits, labels.to(device, non_blocking=True))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        loss.item()  # Waits for the device.
        ends.append(time.perf_counter())
    return _typical(ends)


def _typical(ends: list[float]) -> float:
    return median(later - earlier for earlier, later in pairwise(ends))
