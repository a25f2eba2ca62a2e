"""What the summary says of how the scores came about."""

import os
from pathlib import Path
from typing import Any

from geld.base.files import StrPath, file_checksum
from geld.base.vision.card import Card
from geld.core.settings import Splits
from geld.data.backbones.texts import text_facts
from geld.data.input_files import InputFiles


def method_facts(
    learner: str | None,
    splits: Splits,
    seed: int,
    *,
    one_model: bool,
    backbone: StrPath | None,
    text_backbone: StrPath | None,
) -> dict[str, Any]:
    """The summary's `method`. Without a `learner` the user brought the predictions.

    `one_model` says that they are a single matrix. The backbones are their fetched folders.
    """
    return {
        "learner": learner or ("given probabilities" if one_model else "given predictions"),
        **(Card.load(backbone).facts() if backbone else {"backbone": None}),
        **text_facts(text_backbone),
        "repeats": splits.repeats if learner else None,
        "folds": splits.folds if learner else None,
        "seed": seed,
    }


def input_facts(
    files: InputFiles, state: str, folder: Path, seed: int, execution: dict[str, Any]
) -> dict[str, Any]:
    """What a results folder's summary says of the input and the settings."""
    settings = files.settings
    checksums: dict[str, Any] = dict(zip(("input", "trusted"), files.checksums, strict=False))
    if files.predictions:
        checksums["predictions"] = list(files.predictions.values())
    if settings.probabilities:
        checksums["probabilities"] = file_checksum(settings.probabilities)
    if settings.decisions:
        checksums["decisions"] = list(map(file_checksum, settings.decisions))
    return {
        "run_id": files.run_id,
        "input": {
            "name": settings.input.name,
            "sha256": files.checksums[0],
            "state": state,
            "relative_path": os.path.relpath(settings.input, folder.resolve()),
        },
        "config": settings.model_dump(mode="json", exclude={"fail_above"}),
        "seeds": {"seed": seed, "trials": [1]},
        "checksums": checksums,
        "execution": execution,
    }
