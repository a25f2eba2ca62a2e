"""What the summary says of how the scores came about."""

from typing import Any

from geld.base.files import StrPath
from geld.base.vision.card import Card
from geld.core.settings import Splits
from geld.data.backbones.texts import text_facts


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
