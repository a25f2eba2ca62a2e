"""The snippets of docs/how-to/python.md run as they are written, one after another."""

import re

import numpy as np
import pandas as pd
import torch

from samples import ROOT, blobs
from texts import sentences


def train(X, y):
    torch.manual_seed(0)
    network = torch.nn.Linear(X.shape[1], 3)
    optimiser = torch.optim.Adam(network.parameters(), 0.05)
    for _ in range(40):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(X), y).backward()
        optimiser.step()
    return network


def test_every_snippet_runs_and_puts_the_wrong_labels_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda address: None)
    features, true = blobs(90)
    given, names = (true + (np.arange(90) < 3)) % 3, np.array(["cedar", "ash", "birch"])
    frame = pd.DataFrame({"text": sentences(true), "size": features[:, 0], "label": names[given]})
    frame["comment"] = "none"
    variables = {
        "frame": frame,
        "batch": frame.assign(text=sentences(true, seed=1)),
        "train": train,
    }
    variables |= {"X": torch.tensor(features, dtype=torch.float32), "y": torch.tensor(given)}
    page = (ROOT / "docs/how-to/python.md").read_text(encoding="utf-8")
    for snippet in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(snippet, variables)
        assert sorted(variables["scores"].nlargest(3, "geld")["id"]) == [0, 1, 2], snippet
    assert len(variables["corrected"]) == 90
