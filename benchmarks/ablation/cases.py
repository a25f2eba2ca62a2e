"""The fold models' predictions for every case, which are trained once and then kept in a folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.battery.cases import cases as battery_cases
from benchmarks.battery.sets import HALVES, load
from benchmarks.checks.sets import DEVELOPMENT, HELD_OUT, load_run
from benchmarks.wrong_labels.cases import embedding_case
from benchmarks.wrong_labels.contenders import FOLDS, prepared_problem, trained

from geld.base.arrays import Integers, Mask
from geld.base.files import save_arrays
from geld.core.ensemble import Means
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays
from geld.detect.evidence import Evidence

_CIFAR = (
    "aggre",
    "random1",
    "worse",
    "symmetric-20",
    "pair-40",
    "pair-60-trusted",
    "cifar100-symmetric-40",
    "cifar100-pair-40",
    "clean",
)


@dataclass(frozen=True)
class Case:
    group: str
    """The tables give the mean of each group."""
    name: str
    evidence: Evidence
    wrong: Mask


def development(data: Path, cache: Path) -> Iterator[Case]:
    """The sets with real wrong labels on which the constants were chosen."""
    return _real(data, cache, "development", DEVELOPMENT)


def held_out(data: Path, cache: Path) -> Iterator[Case]:
    """The other sets with real wrong labels."""
    return _real(data, cache, "held out", HELD_OUT)


def battery(data: Path, cache: Path) -> Iterator[Case]:
    """The half of the battery that has few classes, with made-up noise."""
    return _battery(data, cache, HALVES["reported"], repeats=2)


def other_battery(data: Path, cache: Path) -> Iterator[Case]:
    """The other half, whose sets of 77 and 100 classes take most of the time."""
    return _battery(data, cache, HALVES["development"], repeats=1)


def cifar(data: Path, cache: Path) -> Iterator[Case]:
    for name in _CIFAR:
        if not (file := cache / f"noise/cifar~{name}.npz").exists():
            case = embedding_case(data, name)
            _save(file, trained(prepared_problem(case.problem)), case.wrong)
        yield _load(file, f"CIFAR {name}")


def grades(data: Path, cache: Path) -> Iterator[Case]:
    """Clean labels that the features predict only roughly: abalone's rings, and made-up grades."""
    abalone = pd.read_csv(data / "uci/abalone.data", header=None)
    rings = abalone.pop(abalone.columns[-1]).to_numpy()
    sets = {"rings": (pd.get_dummies(abalone).to_numpy(dtype=float), rings)}
    rng = np.random.default_rng(0)
    for steps in (5, 12):
        features = rng.standard_normal((2000, 4))
        merit = features[:, 0] + features[:, 1] / 2 + 0.6 * rng.standard_normal(2000)
        sets[f"{steps} grades"] = features, np.digitize(merit, np.linspace(-2, 2, steps - 1))
    for name, (features, labels) in sets.items():
        if not (file := cache / f"noise/grades~{name}.npz").exists():
            _save(file, _evidence(features, labels, 1), np.zeros(len(labels), dtype=bool))
        yield _load(file, "clean grades")


def _battery(data: Path, cache: Path, names: tuple[str, ...], repeats: int) -> Iterator[Case]:
    for name in names:
        pattern = f"noise/bat~{name}~*.npz"
        if not any(cache.glob(pattern)):
            cases = list(battery_cases(load(data, name), 0))
            found = [_evidence(case.data.features, case.labels, repeats) for case in cases]
            for case, evidence in zip(cases, found, strict=True):
                _save(
                    cache / f"noise/bat~{name}~{case.noise}~{case.shape}.npz", evidence, case.wrong
                )
        for file in sorted(cache.glob(pattern)):
            _, _, noise, shape = file.stem.split("~")
            if noise != "real" and shape != "rows of real":
                group = shape if shape == "few rows" else noise
                yield _load(file, "clean" if noise == "none" else group)


def _real(data: Path, cache: Path, group: str, names: tuple[str, ...]) -> Iterator[Case]:
    for name in names:
        for clean in (False, True):
            run = load_run(data, cache / "sets", name, clean=clean)
            wrong = run.evidence.labels != run.true
            yield Case(f"{group}, true labels" if clean else group, name, run.evidence, wrong)


def _evidence(features: Any, labels: Integers, repeats: int) -> Evidence:
    return trained(prepare(from_arrays(features, labels), None, FOLDS), repeats=repeats)


def _save(file: Path, evidence: Evidence, wrong: Mask) -> None:
    arrays = {
        "labels": evidence.labels,
        "trusted": evidence.trusted_labels,
        "mean": evidence.means.all_models.astype(np.float32),
        "oof": evidence.means.out_of_fold.astype(np.float32),
        "groups": evidence.groups,
        "regions": evidence.regions,
        "wrong": wrong,
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    save_arrays(file, {name: values for name, values in arrays.items() if values is not None})


def _load(file: Path, group: str) -> Case:
    with np.load(file) as kept:
        means = Means(kept["mean"].astype(float), kept["oof"].astype(float))
        parts = kept["labels"], kept["trusted"], means, kept.get("groups"), kept.get("regions")
        return Case(group, file.stem, Evidence(*parts), kept["wrong"])
