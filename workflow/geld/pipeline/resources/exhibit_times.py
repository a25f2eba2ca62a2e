"""How long each exhibit would take on its own, from an empty folder and without its downloads.

The processor's rates are those of one server core without a GPU, and rounded. They give the order
of magnitude.
"""

import math
from collections.abc import Iterable
from itertools import pairwise

from geld.learners.neural.epochs import EpochLearner
from geld.learners.neural.pytorch import ImageLearner
from geld.paper.datasets.base import ArrayDataset
from geld.paper.datasets.table import OwnTable
from geld.paper.experiments.claims import EVIDENCE
from geld.pipeline.planning.exhibits import exhibit_files
from geld.pipeline.planning.plan import Plan
from geld.pipeline.resources import gpu_time
from geld.pipeline.resources.fits import Fit, planned_fits

FLOPS = 40e9
STEP_SECONDS = 1.5e-4
"""What a perceptron's training step costs besides its arithmetic."""
ROW_SECONDS = 2e-4
"""What a learner without epochs takes for each row."""
JOB_SECONDS = 0.2
IMAGE_SECONDS, TEXT_SECONDS = 1 / 28, 1 / 150
"""What the default backbones take for each image and each text."""
EMBEDDING_WIDTH = 384
EXHIBIT_SECONDS = 10


def describe_exhibits(plan: Plan) -> list[str]:
    """The lines of a table of the exhibits' names and times."""
    rows: list[tuple[str, ...]] = [("Exhibit", "Processor", "GPU")]
    for name in exhibit_files(plan.config):
        rows.append((name, *map(_duration, projected_seconds(plan, _experiments_of(plan, name)))))
    rows.append(("(all)", *map(_duration, projected_seconds(plan, plan.experiments))))
    width = max(len(row[0]) for row in rows)
    return [
        *(f"{name:<{width}}  {processor:>11}  {gpu:>11}".rstrip() for name, processor, gpu in rows),
        "",
        "The times are projected, for one core and one H100, and each is for that exhibit alone.",
        "Exhibits share their models, so several take less than the sum.",
        *(f"{name} is left out. {how}" for name, how in plan.config.left_out().items()),
    ]


def projected_seconds(plan: Plan, experiments: Iterable[str]) -> tuple[float, float]:
    """The time that these experiments need of one core, and of one GPU."""
    experiments = list(experiments)
    on_gpu, processor = [], EXHIBIT_SECONDS * max(len(experiments), 1.0)
    for fit in planned_fits(plan, experiments):
        if isinstance(fit.learner, ImageLearner) and plan.config.device == "cuda":
            on_gpu.append(fit)
        else:
            processor += _processor_seconds(fit)
    datasets = {case.dataset for name in experiments for case in plan.cases(name)}
    processor += sum(_embedding_seconds(plan, name) for name in datasets)
    return processor, 3600 * gpu_time.hours(on_gpu, plan.config.jobs_per_gpu) if on_gpu else 0


def _experiments_of(plan: Plan, exhibit: str) -> list[str]:
    """The experiments whose models an exhibit needs. The theory's figures need none."""
    if exhibit not in plan.experiments:
        return []
    if plan.experiments[exhibit].kind == "claims":
        return [name for name in EVIDENCE if name in plan.experiments]
    return [exhibit]


def _processor_seconds(fit: Fit) -> float:
    extent = fit.extent
    rows = fit.share * extent.rows
    if not isinstance(fit.learner, EpochLearner):
        return JOB_SECONDS + ROW_SECONDS * rows
    seconds = JOB_SECONDS + fit.effort.passes * extent.rows * _operations(fit, fit.learner) / FLOPS
    for each in fit.effort.fits:
        passes = 3 * rows + extent.validation_rows  # A backward pass is twice a forward one.
        steps = math.ceil(rows / each.batch_size)
        seconds += each.epochs * (passes * _operations(fit, each) / FLOPS + steps * STEP_SECONDS)
    return seconds


def _operations(fit: Fit, learner: EpochLearner) -> int:
    """The operations of one row's forward pass."""
    dataset, size = fit.dataset, fit.extent.image_size
    if isinstance(learner, ImageLearner):
        return gpu_time.arithmetic(learner, size)[1]
    if dataset.learners_see_pixels:
        size = 3 * size**2
    elif dataset.has_pixels or isinstance(dataset, OwnTable):
        size = EMBEDDING_WIDTH
    widths = [size, *getattr(learner, "hidden", ()), 10]
    return 2 * sum(inputs * outputs for inputs, outputs in pairwise(widths))


def _embedding_seconds(plan: Plan, name: str) -> float:
    dataset = plan.config.datasets[name]
    if isinstance(dataset, ArrayDataset):
        if not dataset.backbone:
            return 0
        extent = dataset.extent()
        return IMAGE_SECONDS * (extent.rows + extent.validation_rows)
    survey = plan.tables[plan.add_data(name)].survey
    images = len(survey.images) if survey.backbone else 0
    return IMAGE_SECONDS * images + TEXT_SECONDS * len(survey.prose.texts)


def _duration(seconds: float) -> str:
    if not seconds:
        return ""
    if seconds < 60:
        return "under 1 min"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"
