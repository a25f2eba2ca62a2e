"""Views of each row, and text that all rows share, planted in tables, texts and embeddings."""

from dataclasses import replace

import numpy as np
from benchmarks.hidden_errors.trials import Plant, Trial
from benchmarks.sets import DataSet

from geld.base.arrays import Array

_RATE = 0.1
_MOST_ORIGINALS = 600


def _originals(base: DataSet, rng: np.random.Generator) -> DataSet:
    return base.with_random_errors(_RATE, rng).take(slice(_MOST_ORIGINALS))


def _views(strength: float) -> Plant:
    """Each row is replaced by three views. Numbers get noise of `strength` standard deviations,
    and a text loses half that share of its words."""

    def plant(base: DataSet, rng: np.random.Generator) -> Trial:
        plain = _originals(base, rng)
        views = plain.take(rng.permutation(np.repeat(np.arange(len(plain)), 3)))
        if base.kind == "text":
            changed = np.array([_shortened(t, strength / 2, rng) for t in views.features], object)
        else:
            spread = np.asarray(views.features).std(axis=0)
            changed = views.features + strength * spread * rng.standard_normal(views.features.shape)
        return Trial(plain, replace(views, features=changed))

    return plant


def _shortened(text: str, share: float, rng: np.random.Generator) -> str:
    words = np.array(text.split())
    return " ".join(words[rng.random(len(words)) >= share]) or text


def with_boilerplate(texts: Array, shared: str, *, around: bool) -> Array:
    """Puts 6,000 characters of the `shared` text before each text, and perhaps 2,000 after it."""
    after = f"\n\n{shared[6000:8000]}" if around else ""
    return f"{shared[:6000]}\n\n" + texts + after


def _boilerplate(base: DataSet, rng: np.random.Generator) -> Trial | None:
    """The shared text is made of other rows, so it has words of every class."""
    if base.kind != "text":
        return None
    plain = _originals(base, rng)
    texts = with_boilerplate(plain.features, " ".join(base.features[::-1]), around=True)
    return Trial(plain, replace(plain, features=texts))


KINDS: dict[str, Plant] = {
    "Near views": _views(0.1),
    "Far views": _views(0.3),
    "Preamble and footer": _boilerplate,
}
