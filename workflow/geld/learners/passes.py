"""The forward and backward pass over a batch: run kernel by kernel, or replayed from a record."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from geld.learners.feed import Batch

_WARM_UPS = 2


class Passes:
    def __init__(self, module: nn.Module, *, mixed: bool) -> None:
        self._module, self._mixed = module, mixed
        self._parameters = list(module.parameters())

    def forward(self, batch: Batch) -> Tensor:
        """Each sample's loss."""
        kind = batch.inputs.device.type
        # A record must not hold on to the cached casts of weights that will change.
        with torch.autocast(kind, torch.bfloat16, enabled=self._mixed, cache_enabled=False):
            logits = self._module(batch.inputs)
        losses = nn.functional.cross_entropy(logits.float(), batch.targets, reduction="none")
        self._losses = losses if batch.weights is None else losses * batch.weights
        return self._losses.detach()

    def backward(self, weights: Tensor | None) -> None:
        """Sets the gradients of the mean of `weights` times those losses."""
        for parameter in self._parameters:
            parameter.grad = None
        torch.autograd.backward(
            (self._losses if weights is None else self._losses * weights).mean()
        )


@dataclass(frozen=True)
class _Record:
    """Two CUDA graphs, and the tensors that they read and write."""

    forward: torch.cuda.CUDAGraph
    backward: torch.cuda.CUDAGraph
    batch: Batch
    weights: Tensor
    losses: Tensor
    gradients: list[Tensor | None]


class ReplayedPasses(Passes):
    """On small batches a GPU finishes each kernel sooner than Python can launch the next.

    So the passes are recorded once for each size of batch, of which an epoch has two at most. The
    module must do the same whatever its input holds.
    """

    def __init__(self, module: nn.Module, *, mixed: bool) -> None:
        super().__init__(module, mixed=mixed)
        self._stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._records: dict[int, _Record] = {}

    def forward(self, batch: Batch) -> Tensor:
        size = len(batch.inputs)
        if size not in self._records:
            self._records[size] = self._recorded(batch)
        self._current = self._records[size]
        for name, values in vars(batch).items():
            if values is not None:
                getattr(self._current.batch, name).copy_(values)
        self._current.forward.replay()
        return self._current.losses.clone()

    def backward(self, weights: Tensor | None) -> None:
        if weights is None:
            self._current.weights.fill_(1)
        else:
            self._current.weights.copy_(weights)
        self._current.backward.replay()
        for parameter, gradient in zip(self._parameters, self._current.gradients, strict=True):
            parameter.grad = gradient

    def _recorded(self, like: Batch) -> _Record:
        own = None if like.weights is None else like.weights.clone()
        batch = Batch(like.inputs.clone(), like.targets.clone(), own)
        weights = torch.ones(len(batch.inputs), device=batch.inputs.device)
        self._warm_up(batch, weights)
        forward, backward = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
        with torch.cuda.graph(forward, stream=self._stream):
            losses = super().forward(batch)
        with torch.cuda.graph(backward, forward.pool(), self._stream):
            super().backward(weights)
        gradients = [parameter.grad for parameter in self._parameters]
        return _Record(forward, backward, batch, weights, losses, gradients)

    def _warm_up(self, batch: Batch, weights: Tensor) -> None:
        """Lets the libraries choose their kernels, and leaves no trace in statistics or dropout."""
        statistics = [buffer.clone() for buffer in self._module.buffers()]
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.random.fork_rng([weights.device]), torch.cuda.stream(self._stream):
            for _ in range(_WARM_UPS):
                super().forward(batch)
                super().backward(weights)
        torch.cuda.current_stream().wait_stream(self._stream)
        for buffer, values in zip(self._module.buffers(), statistics, strict=True):
            buffer.copy_(values)
