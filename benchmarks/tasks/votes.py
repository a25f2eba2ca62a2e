"""CIFAR-10N's three votes, and made-up annotators of uneven skill, on the first images.

The method was chosen on the last 15,000 images, and on CIFAR-100, digits and Abalone.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.battery.peer import probabilities
from benchmarks.battery.sets import Data, load
from benchmarks.parts import Runs
from benchmarks.wrong_labels.cases import embedding_case

import geld
from geld.base.arrays import Floats, Integers

_ANNOTATORS, _DRAWS = 30, 2


def votes(folder: Path, repeats: int) -> Runs:
    images = load(folder, "cifar10")
    real = [embedding_case(folder, f"random{n}").problem.labels[:20_000] for n in (1, 2, 3)]
    found = _compared(images.take(np.arange(20_000)), np.column_stack(real), repeats)
    yield {"case": "CIFAR-10N", **found}
    sets = {"CIFAR-10": images.take(np.arange(5000))}
    sets |= {name: load(folder, name) for name in ("air-quality", "yeast")}
    for name, data in sets.items():
        for draw in range(_DRAWS):
            found = _compared(data, _sparse(data.true, np.random.default_rng(draw)), repeats)
            yield {"case": f"{name}, sparse", **found}


def _sparse(true: Integers, rng: np.random.Generator) -> Floats:
    """Two votes a row on average. Each annotator is right 35% to 95% of the time by skill, and
    otherwise guesses among the other classes. Some are far busier than others."""
    n_classes, shape = true.max() + 1, (len(true), _ANNOTATORS)
    skills = rng.uniform(max(0.35, 1 / n_classes), 0.95, _ANNOTATORS)
    turns = np.log(rng.dirichlet(np.full(_ANNOTATORS, 1.5))) + rng.gumbel(size=shape)
    asked = (-turns).argsort(axis=1).argsort(axis=1) <= rng.poisson(1, (len(true), 1))
    slips = (rng.random(shape) > skills) * rng.integers(1, n_classes, shape)
    return np.where(asked, (true[:, None] + slips) % n_classes, np.nan)


def _compared(data: Data, table: Floats, repeats: int) -> dict[str, float]:
    from cleanlab import multiannotator

    frame = pd.DataFrame(table).dropna(axis=1, how="all").astype("Int64").rename(columns=str)
    scores = geld.score(data.features, frame, task="votes", repeats=repeats)
    majority = multiannotator.get_majority_vote_label(frame, verbose=False)
    theirs = multiannotator.get_label_quality_multiannotator(
        frame, probabilities(data, majority, 0), verbose=False
    )
    real = (frame.eq(data.true, axis=0).sum() / frame.count()).astype(float)
    stated = pd.DataFrame(scores.attrs["annotators"]).set_index("name")["accuracy"]
    quality = theirs["annotator_stats"]["annotator_quality"]
    return {
        "majority": 100 * np.mean(majority == data.true),
        "CROWDLAB": 100 * np.mean(theirs["label_quality"]["consensus_label"] == data.true),
        "GELD": 100 * np.mean(scores["consensus_label"] == data.true),
        "GELD accuracies, mean error": 100 * (stated - real).abs().mean(),
        "GELD correlation": stated.corr(real),
        "CROWDLAB correlation": quality.corr(real),
    }
