"""A projection of the GPU time that a config's experiments take. None of its rates is measured."""

import math
from functools import cache

from geld.learners.neural.epochs import EpochLearner
from geld.learners.neural.pytorch import ImageLearner
from geld.pipeline.planning.plan import Plan
from geld.pipeline.resources.fits import Fit, planned_fits

TRAINING_FLOPS = 100e12
"""cifar10-airbench's published 3.83 s on an A100 come to 91e12. An H100 is faster, and our loop is
less tuned."""
PREDICTION_FLOPS = 50e12
"""Predictions are not in half precision."""
LAYER_SECONDS = 3e-4
"""What the host takes to launch one layer's share of a training step."""
START_SECONDS = 8
"""To import PyTorch, open the GPU and choose its kernels."""


def describe(plan: Plan) -> str:
    fits = [each for each in planned_fits(plan) if isinstance(each.learner, ImageLearner)]
    if not fits:
        return "Projected GPU time: none for training, since no network here learns from pixels."
    sharing = plan.config.jobs_per_gpu
    time = hours(fits, sharing)
    duration = f"{time:,.1f} hours" if time >= 1 else f"{60 * time:.0f} minutes"
    return (
        f"Projected GPU time, from an empty folder: {duration} of one H100 for "
        f"{sum(each.starts_job for each in fits):,} training jobs, {sharing} at a time. That is "
        "arithmetic over an assumed speed, and no measurement."
    )


def hours(fits: list[Fit], sharing: int) -> float:
    """While a job starts or waits for its host, the others that share the GPU can use it."""
    busy, whole = map(sum, zip(*map(_seconds, fits), strict=True))
    return float(max(busy, whole / sharing)) / 3600


def _seconds(job: Fit) -> tuple[float, float]:
    """How long it keeps the GPU busy, and how long it takes."""
    extent = job.extent
    assert isinstance(job.learner, ImageLearner)
    layers, training, prediction = arithmetic(job.learner, extent.image_size)

    def predicting(rows: float) -> float:
        return rows * prediction / PREDICTION_FLOPS

    def epoch(fit: EpochLearner) -> tuple[float, float]:
        rows = job.share * extent.rows
        steps = 3 * rows * training / TRAINING_FLOPS  # A backward pass is twice a forward one.
        launches = math.ceil(rows / fit.batch_size) * layers * LAYER_SECONDS
        checking = predicting(extent.validation_rows * (fit.select != "last"))
        return steps + checking, max(steps, launches) + checking

    busy = whole = predicting(job.effort.passes * extent.rows)
    for fit in job.effort.fits:
        on_gpu, in_all = epoch(fit)
        busy, whole = busy + fit.epochs * on_gpu, whole + fit.epochs * in_all
    return busy, whole + (START_SECONDS if job.starts_job else 0)


@cache
def arithmetic(learner: ImageLearner, side: int) -> tuple[int, int, int]:
    """Its layers, and the operations of one image's forward pass in training and in prediction."""
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    with torch.device("meta"):
        module = learner.architecture((side, side, 3), 10)
        counts = []
        for training in (True, False):
            with FlopCounterMode(display=False) as counter:
                module.train(training)(torch.zeros(2, side, side, 3))
            counts.append(counter.get_total_flops() // 2)
    layers = sum(isinstance(each, torch.nn.Conv2d | torch.nn.Linear) for each in module.modules())
    return layers, counts[0], counts[1]
