"""A reference with its fold models, and the file in which they are saved."""

import json
import os
import tempfile
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from geld.api.run.arguments import Arguments
from geld.api.run.embedding import Backbones
from geld.api.run.training import Training
from geld.base.errors import GeldError
from geld.base.files import atomic, map_array, reading, save_array
from geld.base.hardware.threads import available_cores
from geld.base.home import lasting_scratch
from geld.base.objects import load_object, save_object
from geld.base.settings import Device
from geld.core.ensemble import Means
from geld.core.prepared import Examples, Rows
from geld.data.manifest import Manifest
from geld.data.reference.batches import Batch
from geld.data.samples import Samples
from geld.data.settings import Options
from geld.detect.tasks import likeliest
from geld.learners.base import Model
from geld.learners.choice import restore_learner
from geld.learners.own import Estimator, Python
from geld.learners.storage import keep_model, load_model
from geld.learners.training import KeptModels, training_set_of, with_shared
from geld.steps.reference import TrainedReference
from geld.steps.saved_reference import SAVED_FACTS, is_saved_reference
from geld.steps.stages import STAGES
from geld.steps.summary import method_facts
from geld.steps.survey import Survey

_STAGES = ("prepare", "embed", "backbone", "text", "train", "aggregate")
"""A saved reference is what these stages made, so it suits only code with the same numbers."""


@dataclass(frozen=True, repr=False, eq=False)
class Fitted:
    """Models that have learnt from a reference. `geld.fit` and `geld.load` return one.

    Pass it to `geld.score` as ``reference=`` to judge new rows without training.
    """

    _arguments: Arguments
    _options: Options
    _backbones: Backbones
    _reference: TrainedReference
    _models: list[Model]
    _method: dict[str, Any]

    def __repr__(self) -> str:
        rows = self._reference.rows.n_scored
        return f"<{len(self._models)} models, fitted to a reference of {rows:,} rows>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one file, for `geld.load` or the command's ``--reference``. Nothing is pickled.

        The file holds the reference's features, labels and texts, so it is as private as they are.
        A backbone is not in it, and is fetched again at the same revision.

        Raises:
            GeldError: If the learner is code of your own, or a model from outside scikit-learn.
        """
        if isinstance(self._reference.learner, Python):
            raise GeldError("a learner from a file of your own cannot be saved. Fit it again.")
        with tempfile.TemporaryDirectory() as scratch, atomic(Path(path).expanduser()) as file:
            _write_parts(self, folder := Path(scratch))
            with zipfile.ZipFile(file, "w") as archive:
                for part in sorted(folder.rglob("*.*")):
                    archive.write(part, part.relative_to(folder))

    @classmethod
    def _trained(cls, training: Training) -> Self:
        kept, prepared = KeptModels(), training.prepared
        means = training.train(kept)
        assert prepared.encoding is not None
        reference = TrainedReference(
            prepared.rows,
            prepared.manifest,
            # The caller may go on to change the array, and a batch would be compared with that.
            prepared.data.features.copy(),
            prepared.data.labels,
            means,
            prepared.encoding,
            training.learner,
            kept.shared,
            training.raw,
        )
        # What all batches share is worked out here, so that the first is as quick as the others.
        likeliest(prepared.rows.target, reference.comparison.background, means.all_models[:1])
        _ = reference.comparison.usual
        models = [kept.models[key] for key in sorted(kept.models)]
        backbones, method = training.backbones, training.method()
        return cls(training.arguments, training.options, backbones, reference, models, method)

    def _judge(self, samples: Samples) -> tuple[Batch, Means]:
        self._reference.encoding.check(samples)
        decoded, sentences = self._backbones.embed(self._backbones.survey.for_batch(samples))
        return self._reference.judge(samples, decoded, sentences, self._models)


def _stage_numbers() -> dict[str, int]:
    return {name: STAGES[name][0] for name in _STAGES}


def _write_parts(fitted: Fitted, folder: Path) -> None:
    reference, survey = fitted._reference, fitted._backbones.survey
    for number, model in enumerate(fitted._models):
        keep_model(model, file := folder / "models" / f"{number}.skops")
        if number == 0:
            _check_loadable(file)
    save_object(folder / "encoding.skops", (reference.encoding, reference.raw))
    _check_loadable(folder / "encoding.skops")
    reference.rows.save(folder / "rows.npz")
    reference.manifest.save(folder / "manifest.parquet")
    reference.means.save(folder / "means.npz")
    save_array(folder / "features.npy", reference.features)
    save_array(folder / "labels.npy", reference.labels)
    for name, array in reference.shared.items():
        save_array(folder / "shared" / f"{name}.npy", array)
    is_own = isinstance(reference.learner, Estimator)
    facts = {
        "stages": _stage_numbers(),
        "learner": None if is_own else reference.learner.dump(),
        "models": len(fitted._models),
        "options": fitted._options.model_dump(mode="json"),
        "method": fitted._method,
        "survey": replace(survey, prose=replace(survey.prose, texts=[])).as_json(),
    }
    (folder / SAVED_FACTS).write_text(json.dumps(facts))


def _check_loadable(file: Path) -> None:
    try:
        load_object(file)
    except GeldError as error:
        cause = str(error).removeprefix(str(file)).lstrip(": ")
        raise GeldError(
            f"only geld's and scikit-learn's models can be saved, but this {cause}"
        ) from None


def load_fitted(path: Path, device: Device) -> Fitted:
    with reading(path, "a saved reference"):
        if not is_saved_reference(path):
            raise GeldError("was not written by the method save of what geld.fit returns.")
        with zipfile.ZipFile(path) as archive:
            facts = json.loads(archive.read(SAVED_FACTS))
            if facts["stages"] != _stage_numbers():
                raise GeldError(
                    "is from a version of geld that encodes or trains otherwise. Fit again."
                )
            archive.extractall(folder := lasting_scratch())
    learner = restore_learner(facts["learner"]) if facts["learner"] else Estimator(estimator=None)
    if isinstance(learner, Python):
        raise GeldError(f"{path} names a file of code, which no saved reference does.")
    encoding, raw = load_object(folder / "encoding.skops")
    reference = TrainedReference(
        Rows.load(folder / "rows.npz"),
        Manifest.load(folder / "manifest.parquet"),
        map_array(folder / "features.npy"),
        map_array(folder / "labels.npy"),
        Means.load(folder / "means.npz"),
        encoding,
        learner,
        {file.stem: map_array(file) for file in folder.glob("shared/*.npy")},
        raw,
    )
    data = Examples(reference.features, reference.labels)
    train_set = training_set_of(data, reference.rows, None, device, available_cores())
    train_set = with_shared(train_set, learner, reference.shared)
    files = (folder / "models" / f"{number}.skops" for number in range(facts["models"]))
    models = [load_model(file, learner, train_set) for file in files]
    options, method = Options(**facts["options"]), facts["method"]
    backbones = _same_backbones(Survey.from_json(facts["survey"]), device, options, method)
    arguments = Arguments(
        repeats=options.repeats,
        folds=options.folds,
        seed=method["seed"],
        task=options.task,
        device=device,
    )
    return Fitted(arguments, options, backbones, reference, models, method)


def _same_backbones(
    survey: Survey, device: Device, options: Options, method: dict[str, Any]
) -> Backbones:
    backbones = Backbones.fetch(replace(survey, may_use_words=False), device, method)
    folders = {"backbone": backbones.image_folder, "text_backbone": backbones.text_folder}
    found = method_facts(None, options, 0, one_model=False, **folders)
    for key in folders:
        if found.get(f"{key}_revision") != method.get(f"{key}_revision"):
            raise GeldError(f"the backbone {method[key]} has changed since the fit. Fit again.")
    return backbones
