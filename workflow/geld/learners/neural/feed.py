"""Batches on the device, augmented there, without a wait for the host inside an epoch."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from geld.base.arrays import Array, Integers
from geld.learners.base import TrainingSet

_GPU_SHARE = 0.2
"""The share of a GPU's free memory that the data may take, since jobs may share the GPU."""
_CPU_BYTES = 2**28
"""Larger data stays mapped, so that the jobs of a machine share its pages."""


@dataclass(frozen=True)
class DeviceBatch:
    inputs: Tensor
    targets: Tensor
    weights: Tensor | None


def room_for_data(device: torch.device) -> float:
    return _GPU_SHARE * torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else _CPU_BYTES


def upload(values: Array, device: torch.device) -> Tensor:
    """Copies an array to the device, through pinned memory so that the host need not wait."""
    # PyTorch indexes few unsigned types and only the machine's byte order.
    plain = values.dtype in (np.dtype(np.uint8), np.dtype(np.int64))
    tensor = torch.from_numpy(np.array(values, dtype=None if plain else np.float32))
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def crop(images: Tensor, shift: int, corners: Tensor, mirrored: Tensor) -> Tensor:
    """Windows of channels-last images that are padded with `shift` black pixels."""
    count, height, width, _ = images.shape
    each, down, across = (torch.arange(n, device=images.device) for n in (count, height, width))
    across = torch.where(mirrored[:, None] > 0, width - 1 - across, across)
    padded = torch.nn.functional.pad(images, (0, 0, shift, shift, shift, shift))
    rows, columns = corners[:, :1] + down, corners[:, 1:] + across
    return padded[each[:, None, None], rows[:, :, None], columns[:, None, :]]


class Feed:
    """Keeps the features on the device if they fit, and else streams them a batch ahead."""

    def __init__(self, train_set: TrainingSet, device: torch.device, shift: int | None) -> None:
        self._train_set, self._device, self._shift = train_set, device, shift
        features = train_set.data.features
        size = features.size * (1 if features.dtype == np.uint8 else 4)
        self._resident = upload(features, device) if size <= room_for_data(device) else None

    def epoch(self, batches: Sequence[Integers], rng: np.random.Generator) -> Iterator[DeviceBatch]:
        train_set, order = self._train_set, np.concatenate(batches)
        sizes = [len(rows) for rows in batches]

        def by_batch(values: Array) -> Sequence[Tensor]:
            return upload(values, self._device).split_with_sizes(sizes)

        targets = by_batch(train_set.data.labels[order].astype("i8"))
        weights = (
            None if train_set.sample_weights is None else by_batch(train_set.sample_weights[order])
        )
        if self._shift is not None:
            corners = by_batch(rng.integers(0, 2 * self._shift + 1, (len(order), 2)))
            mirrored = by_batch(rng.integers(0, 2, len(order)))
        if self._resident is None:
            stream = self._streamed(batches)
        else:
            stream = (self._resident[rows] for rows in by_batch(order.astype("i8")))
        for number, inputs in enumerate(stream):
            if self._shift is not None:
                inputs = crop(inputs, self._shift, corners[number], mirrored[number])
            yield DeviceBatch(inputs, targets[number], None if weights is None else weights[number])

    def block(self, features: Array, rows: slice) -> Tensor:
        """Consecutive rows of `features` on the device, for a prediction."""
        if self._resident is not None and features is self._train_set.data.features:
            return self._resident[rows]
        return upload(features[rows], self._device)

    def _streamed(self, batches: Sequence[Integers]) -> Iterator[Tensor]:
        read = self._train_set.data.features.__getitem__
        with ThreadPoolExecutor(1) as reader:
            ahead = reader.submit(read, batches[0])
            for following in batches[1:]:
                current, ahead = ahead.result(), reader.submit(read, following)
                yield upload(current, self._device)
            yield upload(ahead.result(), self._device)
