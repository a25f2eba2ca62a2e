"""Writes the folder that `geld score` writes, from a run in this process."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from geld.api.run.fitted import load_fitted
from geld.api.run.scoring import Predicted, predict_batch
from geld.api.run.stored_input import store
from geld.base.errors import GeldError
from geld.base.files import file_checksum, save_array
from geld.base.hardware.threads import available_cores
from geld.base.progress import report
from geld.base.settings import Device
from geld.core.prepared import save_extras, save_features
from geld.data.input_files import InputFiles, image_facts, read_shown
from geld.data.samples import Samples
from geld.data.settings import Options, Score
from geld.data.sources.files import read_samples
from geld.reviewing.results.folder import (
    check_folder,
    claimed,
    keep_private,
    make_way,
    read_summary,
)
from geld.reviewing.results.ignored import refuse_forgotten
from geld.reviewing.results.opening import Results, read_scores
from geld.reviewing.results.privacy import as_private_as
from geld.reviewing.results.scoring import write_scores
from geld.reviewing.results.sheet_edits import note_sheet
from geld.reviewing.web.offline import write_report
from geld.steps.stages import package_versions
from geld.steps.summary import input_facts

_COPY = "data-"
"""Starts the name of a call's copy of the data. Its checksum follows."""


@dataclass(frozen=True)
class FolderRun:
    folder: Path
    settings: Score
    facts: dict[str, Any]
    """What the summary says besides that of any run."""

    @classmethod
    @contextmanager
    def of(
        cls,
        out: str | os.PathLike[str],
        X: Any,
        y: Any,
        groups: Any,
        samples: Samples,
        options: Options,
        *,
        is_batch: bool,
    ) -> Iterator["FolderRun"]:
        """Claims the folder, and copies the data into it. Only the copy of its results stays."""
        folder = Path(out).expanduser().resolve()
        with tempfile.TemporaryDirectory() as scratch:
            file, form = store(X, y, groups, samples, Path(scratch, "data"))
            check_folder(folder, Score(input=file))
            refuse_forgotten(folder, options, lambda: samples)
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # The data was in memory alone.
            with claimed(folder):
                copy = folder / f"{_COPY}{file_checksum(file)[:10]}{file.suffix}"
                if not copy.exists():
                    file.chmod(0o600)
                    shutil.move(file, copy)
                roles = {
                    "label": tuple(form.label) or None,
                    "group": form.group or options.group,
                    "ignore": (*options.ignore, *form.index),
                }
                reference = copy if is_batch else None  # That lets a batch lack its labels.
                settings = Score(**options.model_dump() | roles, input=copy, reference=reference)
                try:
                    yield cls(folder, settings, {"python": asdict(form)})
                finally:
                    _remove_other_copies(folder)

    def write(self, predicted: Predicted, device: Device) -> tuple[pd.DataFrame, dict[str, Any]]:
        """Writes the results under the folder's decisions, and returns the scores and summary."""
        report("Scoring")
        folder, files = self.folder, InputFiles.of(self.settings)
        shown = read_shown(self.settings, files.checksums)
        images = shown.content if shown and isinstance(shown.content, list) else []
        if shown:
            predicted.manifest.source |= image_facts(shown)
        keep_private(folder, self.settings)
        make_way(folder)
        note_sheet(folder)
        execution = {"device": device, "threads": available_cores()}
        facts = input_facts(files, files.state(images), folder, predicted.method["seed"], execution)
        facts |= {"method": predicted.method, "packages": package_versions(), **self.facts}
        caches = folder / "work" / "in-process"
        earlier = list(caches.glob("*"))
        caches.mkdir(exist_ok=True)
        write_scores(folder, _cache(predicted, Path(tempfile.mkdtemp(dir=caches))), shown, facts)
        for cache in earlier:
            shutil.rmtree(cache, ignore_errors=True)
        with as_private_as([folder / "scores.parquet"], folder):
            write_report(folder / "report.html", folder / "report_pages", Results.open(folder))
        return read_scores(folder), read_summary(folder)


def score_with_saved_reference(
    settings: Score, folder: Path, device: Device, mu: float | None
) -> None:
    """What `geld score` does if its reference is a saved one, which leaves nothing to train."""
    assert settings.reference is not None
    for key in ("learner", "backbone", "text_backbone", "trusted"):
        if getattr(settings, key) is not None:
            raise GeldError(f"{key} cannot go with a saved reference, which is trained already.")
    fitted = load_fitted(settings.reference, device)
    theirs = fitted._options.model_dump(include={"task", "repeats", "folds", "mu", "variance"})
    settings = settings.model_copy(update=theirs | ({} if mu is None else {"mu": mu}))
    samples = read_samples(settings, settings.input)
    refuse_forgotten(folder, settings, lambda: samples)
    predicted = predict_batch(samples, fitted, settings)
    FolderRun(folder.resolve(), settings, {}).write(predicted, device)


def _cache(predicted: Predicted, folder: Path) -> dict[str, str]:
    """Writes the files from which a review fits its estimate again, and returns their paths."""
    files = {name: str(folder / name) for name in ("rows.npz", "features.npy", "terms.npz")}
    predicted.rows.save(files["rows.npz"])
    save_features(files["features.npy"], predicted.data.features)
    save_extras(files["terms.npz"], predicted.data)
    for prefix, part in (("", predicted), ("reference_", predicted.reference)):
        if part is not None:
            names = [prefix + name for name in ("manifest.parquet", "labels.npy", "means.npz")]
            manifest, labels, means = (files.setdefault(n, str(folder / n)) for n in names)
            part.manifest.save(manifest)
            save_array(labels, part.labels)
            part.means.save(means)
    return {name.partition(".")[0]: path for name, path in files.items()}


def _remove_other_copies(folder: Path) -> None:
    has_results = (folder / "summary.json").is_file()
    current = read_summary(folder)["input"]["name"] if has_results else None
    for suffix in (".parquet", ".npz"):
        for copy in folder.glob(_COPY + "[0-9a-f]" * 10 + suffix):
            if copy.name != current:
                copy.unlink()
