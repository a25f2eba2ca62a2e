"""What a job asks of a scheduler. The figures err high, since a job that exceeds them is killed."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

from geld.base.files import StrPath, megabytes
from geld.base.hardware.gpu_slots import count_gpus
from geld.learners.base import Learner
from geld.learners.neural.pytorch import TorchLearner
from geld.paper.datasets.photos import Photos
from geld.pipeline.planning.plan import Plan

MOST_MINUTES = 48 * 60
"""Few partitions admit longer jobs."""
_MOST_DATA_MB = 56_000
"""Of a first attempt, so that it fits a node of 64 GB. Inputs that large are mapped or streamed."""

# Seconds for each epoch and megabyte of input.
_IMAGES_ON_GPU, _IMAGES_ON_CORE, _VECTORS = 0.3, 20.0, 0.1
_PHOTO_MINUTES = 11 * 60
"""The images of a collection of photographs are no inputs of a rule, and are decoded one by one."""


@dataclass(frozen=True)
class Cost:
    """A sort of step: a fixed part, and a part for each megabyte of its input."""

    memory_mb: int = 4000
    copies: float = 6
    """How many times its input it holds in memory."""
    minutes: int = 30
    seconds_per_mb: float = 1
    local: bool = False
    """Runs beside Snakemake, because it needs the internet or is shorter than a wait in a queue."""
    streams: bool = False
    """Holds one of its input files at a time."""
    reads_own_input: bool = False
    """Reads the user's table or predictions, which are keyed by content and no input of a rule."""
    reads_table: bool = False
    """The same for a data set of the kind `table`."""
    work: Literal["training", "embedding"] | None = None
    """Only these may ask for a GPU."""
    fits: int = 1
    """How many plain fits of its learner a training step is worth."""


ORDINARY = Cost()
"""That of a step which `COSTS` does not list."""
TINY = Cost(memory_mb=1000, copies=4, minutes=10, local=True, streams=True)
STREAMING = Cost(memory_mb=1000, copies=12, minutes=10, seconds_per_mb=0.1, streams=True)
DECODING = Cost(copies=12, seconds_per_mb=2)
EMBEDDING = Cost(memory_mb=6000, copies=2, minutes=60, work="embedding")
TRAINING = Cost(memory_mb=2000, copies=4, minutes=15, work="training")

_STEPS = {
    Cost(minutes=240, local=True): "download fetch_text_backbone fetch_backbone",
    DECODING: "prepare prepare_test",
    replace(DECODING, reads_table=True): "prepare_table",
    replace(
        DECODING, reads_own_input=True
    ): "prepare_own judge_batch aggregate_given score_own report_own",
    EMBEDDING: "embed_texts embed embed_data",
    replace(EMBEDDING, memory_mb=12000): "run_frozen",
    Cost(memory_mb=8000, copies=4): "precompute run_method",
    TRAINING: "train_fold train_kept retrain",
    replace(TRAINING, fits=3): "pretrain train_baseline",
    replace(TRAINING, fits=10): "train_repeat",
    replace(TRAINING, minutes=60, fits=60): "search",
    STREAMING: "aggregate",
    Cost(minutes=240): "measure_margins",
    Cost(memory_mb=12000, copies=12, minutes=240, seconds_per_mb=30): "score_made_input",
    TINY: "corrupt split score make_table make_figure evaluate_models report_experiments "
    "check_theory plot_theory judge_claims summarise check_flags",
}
COSTS = {step: cost for cost, steps in _STEPS.items() for step in steps.split()}


def is_local(step: str) -> bool:
    return COSTS.get(step, ORDINARY).local


class Estimates:
    """Each estimate doubles with each attempt, in case the last one was killed for exceeding it."""

    def __init__(self, plan: Plan, *, gpus: bool) -> None:
        self._plan, self._gpus, self._own = plan, gpus, plan.config.score

    def resources(self, step: str) -> dict[str, Any]:
        """As a rule declares them. Snakemake passes `wildcards`, `input` and `attempt` by name."""
        cost, config = COSTS.get(step, ORDINARY), self._plan.config
        resources: dict[str, Any] = {
            "device": config.device,
            "mem_mb": partial(self.memory_mb, cost),
            "runtime": partial(self.minutes, cost),
        }
        if cost.local:
            # Snakemake accepts --local-cores but does not act on it, so a profile limits this.
            resources["local_jobs"] = 1
        if cost.work == "training":
            resources["checkpoint_seconds"] = config.checkpoint_seconds
        if cost.work:
            resources["gpu"] = partial(self.gpus, cost)
        return resources

    def gpus(self, cost: Cost, wildcards: Mapping[str, str]) -> int:
        if not (self._gpus and self._runs_torch(cost, wildcards)):
            return 0
        keyed_by_device = cost.work == "embedding" and cost is not COSTS["run_frozen"]
        if not (keyed_by_device or count_gpus()):
            return 1  # A cluster's nodes may have the GPUs that its login node lacks.
        return int(self._plan.pinned.device == "cuda")

    def memory_mb(
        self, cost: Cost, wildcards: Mapping[str, str], input: Iterable[StrPath], attempt: int
    ) -> int:
        sizes, fixed = self._sizes(cost, wildcards, input), cost.memory_mb
        held = cost.copies * (max(sizes, default=0) if cost.streams else sum(sizes))
        if cost.work == "training":
            fixed += 4000 * self._runs_torch(cost, wildcards)
        return math.ceil(fixed + min(held, _MOST_DATA_MB)) << (attempt - 1)

    def minutes(
        self, cost: Cost, wildcards: Mapping[str, str], input: Iterable[StrPath], attempt: int
    ) -> int:
        rate = cost.seconds_per_mb
        if cost.work == "training":
            rate += cost.fits * self._training_rate(wildcards)
        elif self._runs_torch(cost, wildcards):
            # A backbone sees small images enlarged.
            rate += 5 * (_IMAGES_ON_GPU if self._gpus else _IMAGES_ON_CORE)
        minutes = math.ceil(cost.minutes + rate * sum(self._sizes(cost, wildcards, input)) / 60)
        if cost is DECODING and isinstance(self._plan.component(wildcards["data"]), Photos):
            minutes += _PHOTO_MINUTES
        return min(minutes << (attempt - 1), MOST_MINUTES)

    def _sizes(
        self, cost: Cost, wildcards: Mapping[str, str], files: Iterable[StrPath]
    ) -> list[float]:
        if cost.reads_table:
            files = [*files, *self._plan.local_files(wildcards["data"])]
        return [*map(megabytes, files), self._own_mb if cost.reads_own_input else 0]

    @cached_property
    def _own_mb(self) -> float:
        """The user's tables, and one predictions file. A folder of images counts by its shards."""
        from geld.data.readers.arrow import shards
        from geld.data.readers.parquet import parts

        if self._own is None:
            return 0
        tables = filter(None, (self._own.input, self._own.trusted, self._own.reference))
        files = [file for path in tables for file in shards(path) or parts(path)]
        files += parts(self._own.predictions)[:1] if self._own.predictions else []
        return sum(map(megabytes, files))

    def _runs_torch(self, cost: Cost, wildcards: Mapping[str, str]) -> bool:
        if cost.work == "embedding":
            shard = wildcards.get("shard")
            return not shard or bool(self._plan.values(shard)["backbone"])
        return cost.work == "training" and isinstance(self._learner(wildcards), TorchLearner)

    def _learner(self, wildcards: Mapping[str, str]) -> Learner | None:
        """None if a job is to choose one, which is never a network."""
        component = self._plan.component(wildcards["model"])
        return component if isinstance(component, Learner) else None

    def _training_rate(self, wildcards: Mapping[str, str]) -> float:
        """Told from what every learner declares, so a new kind needs no entry here."""
        if (learner := self._learner(wildcards)) is None:
            return _VECTORS
        images = _IMAGES_ON_GPU if self._gpus else _IMAGES_ON_CORE
        epochs: int = getattr(learner, "epochs", 10)
        return epochs * (images if learner.needs_images else _VECTORS)
