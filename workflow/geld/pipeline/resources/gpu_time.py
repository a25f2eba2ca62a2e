"""A projection of the GPU time that a config's experiments take. None of its rates is measured."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from geld.learners.neural.epochs import EpochLearner
from geld.learners.neural.pytorch import ImageLearner
from geld.paper.datasets.base import Dataset, Extent
from geld.paper.experiments.retraining import Retraining
from geld.paper.methods.base import Baseline, Effort, FoldMethod, varied
from geld.paper.methods.geld import Geld
from geld.paper.weighting import needs_scores
from geld.pipeline.planning.plan import Case, Plan

TRAINING_FLOPS = 100e12
"""cifar10-airbench's published 3.83 s on an A100 come to 91e12. An H100 is faster, and our loop is
less tuned."""
PREDICTION_FLOPS = 50e12
"""Predictions are not in half precision."""
LAYER_SECONDS = 3e-4
"""What the host takes to launch one layer's share of a training step."""
START_SECONDS = 8
"""To import PyTorch, open the GPU and choose its kernels."""


@dataclass(frozen=True)
class Job:
    dataset: Dataset
    learner: ImageLearner
    effort: Effort
    share: float = 1
    """Of the rows, that it trains on."""


def describe(plan: Plan) -> str:
    jobs = training_jobs(plan)
    if not jobs:
        return "Projected GPU time: none for training, since no network here learns from pixels."
    sharing = plan.config.jobs_per_gpu
    return (
        f"Projected GPU time, from an empty folder: {hours(jobs, sharing):,.1f} hours of one H100 "
        f"for {len(jobs):,} training jobs, {sharing} at a time. That is arithmetic over an assumed "
        "speed, and no measurement."
    )


def hours(jobs: list[Job], sharing: int) -> float:
    """While a job starts or waits for its host, the others that share the GPU can use it."""
    busy, whole = map(sum, zip(*map(_seconds, jobs), strict=True))
    return float(max(busy, whole / sharing)) / 3600


def training_jobs(plan: Plan) -> list[Job]:
    """Those of networks on pixels. One that experiments share counts once."""
    jobs: dict[tuple[object, ...], Job] = {}
    for name, experiment in plan.experiments.items():
        for case in plan.cases(name):
            jobs.update(_scoring(plan, case))
            if isinstance(experiment, Retraining):
                jobs.update(_retraining(plan, case, experiment))
    return list(jobs.values())


_Keyed = Iterator[tuple[tuple[object, ...], Job]]


def _scoring(plan: Plan, case: Case) -> _Keyed:
    config, keys = plan.config, plan.wildcards(case)
    learner, method = config.learners[case.learner], config.methods[case.method]
    if not isinstance(learner, ImageLearner):
        return
    job = Job(config.datasets[case.dataset], learner, Effort([learner], passes=1))
    data, labels, model = keys["data"], keys["labels"], keys["model"]
    if isinstance(method, Baseline):
        yield (data, labels, model, keys["run"]), replace(job, effort=method.effort(learner))
        return
    assert isinstance(method, FoldMethod)
    form = method if isinstance(method, Geld) else Geld()
    fold = replace(job, share=form.subset * (1 - 1 / method.folds))
    if form.warm_start:
        start = plan.clean_labels if form.warm_labels == "clean" else labels
        yield (data, start, model, keys["split"]), job
        fold = replace(fold, effort=Effort([varied(learner, epochs=form.warm_epochs)], passes=1))
    for m in range(method.folds):
        if form.dropout:
            yield (data, labels, model, keys["split"], m), fold
        each = replace(fold, effort=Effort([], passes=1)) if form.dropout else fold
        for k in range(method.repeats):
            yield (data, labels, model, keys["split"], k, m), each


def _retraining(plan: Plan, case: Case, experiment: Retraining) -> _Keyed:
    name, keys = experiment.final_learner or case.learner, plan.wildcards(case)
    if isinstance(learner := plan.config.learners[name], ImageLearner):
        for scheme in experiment.schemes(plan.config.methods[case.method]):
            scores = case if needs_scores(scheme) else None
            key = (keys["data"], keys["labels"], plan.model_of(case, name), case.trial)
            job = Job(plan.config.datasets[case.dataset], learner, Effort([learner]))
            yield (*key, scheme, scores), job


def _seconds(job: Job) -> tuple[float, float]:
    """How long it keeps the GPU busy, and how long it takes."""
    extent = _extent(job.dataset)
    layers, training, prediction = _arithmetic(job.learner, extent.image_size)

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
    return busy, whole + START_SECONDS


@cache
def _extent(dataset: Dataset) -> Extent:
    return dataset.extent()


@cache
def _arithmetic(learner: ImageLearner, side: int) -> tuple[int, int, int]:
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
