"""Views of each row, and text that all rows share, planted in tables, texts and embeddings."""

import numpy as np
import pandas as pd
from benchmarks.hidden_errors.sets import Base
from benchmarks.hidden_errors.trials import Labelled, Plant, Trial, at_random, differs

_RATE = 0.1
_MOST_ORIGINALS = 600


def _originals(base: Base, rng: np.random.Generator) -> Labelled:
    labels = at_random(base, rng, _RATE)
    rows = slice(_MOST_ORIGINALS)
    return Labelled(base.frame[rows], labels[rows], differs(labels, base.true)[rows])


def _views(strength: float) -> Plant:
    """Three views of each row. Numbers get noise of that many deviations, and a text loses half
    that share of its words."""

    def plant(base: Base, rng: np.random.Generator) -> Trial:
        plain = _originals(base, rng)
        rows = rng.permutation(np.repeat(np.arange(len(plain.labels)), 3))
        views = plain.features.iloc[rows].reset_index(drop=True)
        if base.kind == "text":
            views["text"] = [_shortened(text, strength / 2, rng) for text in views["text"]]
        else:
            values = np.vstack(views["embedding"]) if base.kind == "images" else views.to_numpy()
            values = values + strength * values.std(axis=0) * rng.standard_normal(values.shape)
            columns = {"embedding": list(values)} if base.kind == "images" else values
            views = pd.DataFrame(columns, columns=views.columns)
        return Trial(plain, Labelled(views, plain.labels[rows], plain.wrong[rows]))

    return plant


def _shortened(text: str, share: float, rng: np.random.Generator) -> str:
    words = np.array(text.split())
    return " ".join(words[rng.random(len(words)) >= share]) or text


def with_boilerplate(texts: "pd.Series[str]", shared: str, *, around: bool) -> "pd.Series[str]":
    """Puts 6,000 characters of the `shared` text before each text, and perhaps 2,000 after it."""
    after = f"\n\n{shared[6000:8000]}" if around else ""
    return f"{shared[:6000]}\n\n" + texts + after


def _boilerplate(*, around: bool) -> Plant:
    """The shared text is made of other rows, so it has words of every class."""

    def plant(base: Base, rng: np.random.Generator) -> Trial | None:
        if base.kind != "text":
            return None
        plain = _originals(base, rng)
        shared = " ".join(base.frame["text"][::-1])
        texts = with_boilerplate(plain.features["text"], shared, around=around)
        return Trial(plain, Labelled(texts.to_frame(), plain.labels, plain.wrong))

    return plant


KINDS: dict[str, Plant] = {
    "near views": _views(0.1),
    "far views": _views(0.3),
    "long preamble": _boilerplate(around=False),
    "preamble and footer": _boilerplate(around=True),
}
