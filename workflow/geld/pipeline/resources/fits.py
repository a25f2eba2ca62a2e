"""The fits that a config's experiments need, for the projections of their time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from geld.learners.base import Learner
from geld.learners.neural.epochs import EpochLearner
from geld.paper.datasets.base import Dataset, Extent
from geld.paper.experiments.retraining import Retraining
from geld.paper.methods.base import Baseline, Effort, FoldMethod, varied
from geld.paper.methods.geld import Geld
from geld.paper.weighting import needs_scores
from geld.pipeline.planning.plan import Case, Plan

_SEARCH_FOLDS = 5


@dataclass(frozen=True)
class Fit:
    """The training behind one predictions file, one baseline's record or one retrained model."""

    dataset: Dataset
    learner: Learner
    effort: Effort
    """Its epochs and predictions. A learner without epochs lists none."""
    share: float = 1
    """The share of the rows that it trains on."""
    starts_job: bool = True
    """False if it follows another fit in the same job."""

    @property
    def extent(self) -> Extent:
        return _extent(self.dataset)


def planned_fits(plan: Plan, experiments: Iterable[str] | None = None) -> list[Fit]:
    """The fits of these experiments, by default of all. One that they share counts once."""
    fits: dict[tuple[object, ...], Fit] = {}
    for name in plan.experiments if experiments is None else experiments:
        experiment = plan.experiments[name]
        for case in plan.cases(name):
            fits.update(_scoring(plan, case))
            if isinstance(experiment, Retraining):
                fits.update(_retraining(plan, case, experiment))
    return list(fits.values())


_Keyed = Iterator[tuple[tuple[object, ...], Fit]]


def _plain(*learners: Learner, passes: int = 0) -> Effort:
    return Effort([each for each in learners if isinstance(each, EpochLearner)], passes)


def _scoring(plan: Plan, case: Case) -> _Keyed:
    config, keys = plan.config, plan.wildcards(case)
    learner, method = config.learners[case.learner], config.methods[case.method]
    fit = Fit(config.datasets[case.dataset], learner, _plain(learner, passes=1))
    data, labels, model = keys["data"], keys["labels"], keys["model"]
    if candidates := list(learner.candidates()):
        effort = _plain(*candidates * _SEARCH_FOLDS)
        yield (data, labels, model), replace(fit, effort=effort, share=1 - 1 / _SEARCH_FOLDS)
    if isinstance(method, Baseline):
        if isinstance(learner, EpochLearner):
            yield (data, labels, model, keys["run"]), replace(fit, effort=method.effort(learner))
        return
    assert isinstance(method, FoldMethod)
    form = method if isinstance(method, Geld) else Geld()
    fold = replace(fit, share=form.subset * (1 - 1 / method.folds))
    if form.warm_start:
        assert isinstance(learner, EpochLearner)
        start = plan.clean_labels if form.warm_labels == "clean" else labels
        yield (data, start, model, keys["split"]), fit
        fold = replace(fold, effort=Effort([varied(learner, epochs=form.warm_epochs)], passes=1))
    is_batched = config.batch_folds and not form.reuses_weights
    for m in range(method.folds):
        each = replace(fold, starts_job=not (is_batched and m))
        if form.dropout:
            yield (data, labels, model, keys["split"], m), fold
            each = replace(fold, effort=Effort([], passes=1))
        for k in range(method.repeats):
            yield (data, labels, model, keys["split"], k, m), each


def _retraining(plan: Plan, case: Case, experiment: Retraining) -> _Keyed:
    name, keys = experiment.final_learner or case.learner, plan.wildcards(case)
    learner = plan.config.learners[name]
    fit = Fit(plan.config.datasets[case.dataset], learner, _plain(learner))
    key = (keys["data"], keys["labels"], plan.model_of(case, name), case.trial)
    for scheme in experiment.schemes(plan.config.methods[case.method]):
        yield (*key, scheme, case if needs_scores(scheme) else None), fit


@cache
def _extent(dataset: Dataset) -> Extent:
    return dataset.extent()
