"""MentorNet's mentor: a small network that gives a sample's weight from its loss."""

import numpy as np
import torch
from torch import Tensor, nn

from geld.base.arrays import Array, Floats
from geld.learners.neural.torch_network import seeded

_BATCH = 32


class Mentor(nn.Module):
    """The mentor takes a loss, its excess over a running quantile, and the progress in %."""

    stages: Tensor

    def __init__(self) -> None:
        super().__init__()
        # A one-unit LSTM in each direction, over one time step. From a zero state its cell holds
        # just the input gate times the candidate, so the other gates need no weights.
        self.gates = nn.Linear(2, 4)
        self.label = nn.Parameter(torch.rand(2))  # Upstream shows its mentor one label only.
        self.register_buffer("stages", torch.rand(100, 5) - 0.5)
        self.dense = nn.Sequential(nn.Linear(9, 20), nn.Tanh(), nn.Linear(20, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        gates = self.gates(inputs[:, :2])
        cells = gates[:, :2].sigmoid() * gates[:, 2:].tanh()
        parts = cells, self.label.expand(len(inputs), 2), self.stages[inputs[:, 2].long()]
        logits: Tensor = self.dense(torch.cat(parts, dim=1))
        return logits[:, 0]

    def weigh(self, inputs: Array) -> Floats:
        with torch.no_grad():
            logits: Tensor = self(torch.tensor(inputs, dtype=torch.float32))
            return logits.double().sigmoid().numpy()


def fit_mentor(
    inputs: Array, targets: Array, steps: int, rng: np.random.Generator, *, squared: bool
) -> Mentor:
    """Adam on the squared error or the cross-entropy. Its rate falls by a tenth thirty times."""
    with seeded(rng, torch.device("cpu")):
        mentor = Mentor()
    given, wanted = (torch.tensor(each, dtype=torch.float32) for each in (inputs, targets))
    optimiser = torch.optim.Adam(mentor.parameters(), fused=True)
    for step, rows in enumerate(torch.tensor(rng.integers(len(inputs), size=(steps, _BATCH)))):
        logits = mentor(given[rows])
        if squared:
            loss = nn.functional.mse_loss(logits.sigmoid(), wanted[rows])
        else:
            loss = nn.functional.binary_cross_entropy_with_logits(logits, wanted[rows])
        optimiser.param_groups[0]["lr"] = 0.1 * 0.9 ** (30 * step // steps)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(mentor.parameters(), 5)
        optimiser.step()
    return mentor
