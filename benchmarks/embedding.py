"""The sentence vectors that `geld.score` makes, for the peers to learn from too."""

from collections.abc import Sequence

from geld.api.run.embedding import Backbones
from geld.base.arrays import Floats
from geld.data.backbones.prose import Prose
from geld.data.backbones.texts import DEFAULT_TEXT_BACKBONE
from geld.data.sources.python import from_arrays
from geld.steps.survey import Survey


def sentence_vectors(texts: Sequence[str]) -> Floats:
    samples = from_arrays(texts, [0] * len(texts))
    survey = Survey(Prose.of([samples], DEFAULT_TEXT_BACKBONE), may_use_words=False)
    return Backbones.fetch(survey, "auto").embed(survey)[1].of(samples.cells["text"])
