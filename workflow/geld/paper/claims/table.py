"""The table of the claims, each with its verdict on this run."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from geld.paper.claims.statements import CLAIMS, Claim, TrialMean
from geld.paper.exhibits import make_table
from geld.paper.exhibits.study import Study
from geld.paper.tables import ExhibitTable

_METHOD_SETTINGS = ("kind", "mu", "subset", "dropout")

Trials = Sequence[pd.DataFrame]
"""An experiment's exact table for each trial alone. They have the same rows."""


def claims_table(
    studies: Mapping[str, Study[Any]], *, measured_only: bool = False, fewer_datasets: bool = False
) -> ExhibitTable:
    results = {name: by_trial(study) for name, study in studies.items()}
    claims = [claim.among(results) for claim in CLAIMS] if fewer_datasets else CLAIMS
    estimates = [(claim, estimate(claim, results)) for claim in claims]
    measured = [(claim, ours) for claim, ours in estimates if ours.trials]
    rows = [_row(*each) for each in (measured if measured_only and measured else estimates)]
    exact, readable = map(pd.DataFrame, zip(*rows, strict=True))
    return ExhibitTable(exact, readable)


def by_trial(study: Study[Any]) -> Trials:
    methods = {each.names["method"]: each.method for each in study.entries}
    noises = {each.names["noise"]: each.noise for each in study.entries}
    settings = pd.DataFrame.from_dict(methods, orient="index").reindex(columns=_METHOD_SETTINGS)
    noise = pd.DataFrame.from_dict(noises, orient="index").reindex(columns=["kind", "rate"])
    noise = noise.rename(columns={"kind": "noise_kind"})

    def table(trial: int) -> pd.DataFrame:
        entries = [each for each in study.entries if each.names["trial"] == trial]
        exact = make_table(Study(study.experiment, entries)).exact
        return exact.join(settings, on="method").join(noise, on="noise")

    return [table(trial) for trial in range(1, study.experiment.trials + 1)]


def estimate(claim: Claim, results: Mapping[str, Trials]) -> TrialMean:
    """Measures the claim's figure over as many trials as all of its experiments have."""
    needed = [results.get(name, ()) for name in claim.experiments.split()]
    trials = [pd.concat(tables, ignore_index=True) for tables in zip(*needed, strict=False)]
    if not trials or math.isnan(value := claim.measure(_mean(trials))):
        return TrialMean()
    if len(trials) == 1:
        return TrialMean(value, trials=1)
    rests = (trials[:place] + trials[place + 1 :] for place in range(len(trials)))
    return TrialMean.jackknife(value, [claim.measure(_mean(rest)) for rest in rests])


def _mean(trials: Trials) -> pd.DataFrame:
    means = pd.concat(each.filter(like="_mean") for each in trials).groupby(level=0).mean()
    return trials[0].assign(**{name: means[name] for name in means.columns})


def _row(claim: Claim, ours: TrialMean) -> tuple[dict[str, Any], dict[str, str]]:
    (low, high), verdict = ours.interval(), claim.condition.verdict(ours)
    exact = {
        "claim": claim.text,
        "experiments": claim.experiments,
        "figure": claim.figure,
        "condition": str(claim.condition),
        "published": claim.published,
        **vars(ours),
        "low": low,
        "high": high,
        "verdict": verdict,
    }
    numbers = (each for each in (ours.value, ours.deviation) if not math.isnan(each))
    readable = {
        "Claim": claim.text,
        "From": ", ".join(claim.experiments.split()),
        "Figure": claim.figure,
        "Holds if": str(claim.condition),
        "Paper": claim.published,
        "Here": " ± ".join(f"{each:z.{claim.decimals}f}" for each in numbers) or "not measured",
        "Trials": str(ours.trials),
        "Verdict": verdict,
    }
    return exact, readable
