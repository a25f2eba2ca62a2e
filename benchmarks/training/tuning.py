"""A fine-tuned backbone against the same one frozen, on CIFAR-10N's crowd labels."""

import pandas as pd
import torch
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.training.images import load_images, timed_score

_LEARNERS = {"Frozen": None, "Last two blocks tuned": {"kind": "fine_tune"}}
_WHOLE_NETWORK = {"All blocks tuned": {"kind": "fine_tune", "blocks": "all", "augment": True}}


def measure(bench: Bench) -> Rows:
    """A CPU takes 4,000 images, and leaves out the tuning of the whole network."""
    on_gpu = torch.cuda.is_available() and not bench.quick
    count = 60 if bench.quick else 4000
    data = load_images(bench.data, "random_label1", None if on_gpu else count)
    for title, learner in (_LEARNERS | _WHOLE_NETWORK if on_gpu else _LEARNERS).items():
        yield {"Backbone": title, **timed_score(data, learner, repeats=1, folds=3)}


def tables(rows: pd.DataFrame) -> Tables:
    return {"fine-tuning": rows}
