"""Runs of GELD whose fold models are trained once, and are then shared between the parts."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.registry import ROOT, Bench
from benchmarks.sets import DataSet
from joblib import Memory

import geld
from geld.api.run.arguments import Arguments
from geld.api.run.embedding import Backbones
from geld.api.run.inputs import read_rows
from geld.api.run.scoring import Predicted, predict_rows
from geld.api.run.training import Training
from geld.base.arrays import Array, Floats, Integers, log_softmax
from geld.base.files import digest, file_checksum
from geld.base.text import as_text
from geld.data.backbones.prose import Prose
from geld.data.backbones.texts import DEFAULT_TEXT_BACKBONE
from geld.data.sources.python import from_arrays
from geld.detect.assembly import assemble, evidence_of
from geld.detect.evidence import Evidence
from geld.steps.survey import Survey

NO_ROWS = np.arange(0)


@dataclass(frozen=True)
class Run:
    """What `geld.score` has in hand once the fold models of a set of classes are trained."""

    data: DataSet
    predicted: Predicted
    evidence: Evidence

    @property
    def probabilities(self) -> Floats:
        """The fold models' held-out probabilities, with a column for each class that is a label."""
        return np.exp(log_softmax(self.evidence.held_out))

    def scores(
        self, checked: Integers = NO_ROWS, answers: Array | None = None, seed: int = 0
    ) -> pd.DataFrame:
        """The scores once the `checked` rows have their `answers`. The seed draws the audit."""
        answers = self.data.true if answers is None else answers
        decided = dict(zip(checked.tolist(), as_text(pd.Series(answers[checked])), strict=True))
        run, method = self.predicted, self.predicted.method | {"seed": seed}
        scores, summary = assemble(
            run.manifest, run.rows.target, self.evidence, run.options, method, decided
        )
        scores.attrs = summary
        return scores


def train(data: DataSet, bench: Bench | None = None, **options: Any) -> Run:
    """Trains as `geld.score` does with those options. With a `bench`, its cache is used."""
    predict = _predict if bench is None else _memory(bench.out).cache(_predict)
    run = predict(data.features, data.labels, options)
    if not run.manifest.scored.all():
        raise ValueError("The benchmarks compare methods on all rows, but some were not scored.")
    return Run(data, run, evidence_of(run.manifest, run.labels, run.means, run.data))


def sentence_vectors(texts: Sequence[str], bench: Bench) -> Floats:
    """The vectors that `geld.score` makes of the texts, for the peers to learn from too."""
    return _memory(bench.out).cache(embed_texts)(list(texts))


def run_command(*arguments: object) -> None:
    """Runs the command `geld` in the root of the repository."""
    subprocess.run([sys.executable, "-m", "geld", *map(str, arguments)], cwd=ROOT, check=True)


def cache_folder(out: Path) -> Path:
    """It is named after the library's code, so that no other code's results can be reported."""
    return out / "cache" / library_key(Path(geld.__file__).parent)


@cache
def library_key(library: Path) -> str:
    files = {str(path.relative_to(library)): file_checksum(path) for path in library.rglob("*.py")}
    versions = sorted(f"{each.name} {each.version}" for each in distributions())
    return digest([files, versions])[:16]


@cache
def _memory(out: Path) -> Memory:
    return Memory(cache_folder(out), verbose=0)


def _predict(features: Any, labels: Array, options: dict[str, Any]) -> Predicted:
    arguments = Arguments(**options)
    settings = arguments.options(None)
    training = Training.of(read_rows(features, labels, settings), arguments, settings)
    return predict_rows(training, recall=False)


def embed_texts(texts: list[str]) -> Floats:
    """As `sentence_vectors`, without a cache."""
    samples = from_arrays(texts, [0] * len(texts))
    survey = Survey(Prose.of([samples], DEFAULT_TEXT_BACKBONE), may_use_words=False)
    return Backbones.fetch(survey, "auto").embed(survey)[1].of(samples.cells["text"])
