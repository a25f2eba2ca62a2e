"""A data set and a method of the user's, without the workflow."""

import numpy as np
import pandas as pd
import pytest

from geld.base.errors import GeldError
from geld.core.ensemble import Means
from geld.core.prepared import Examples, Rows
from geld.core.targets.classification.target import ClassificationTarget
from geld.data.backbones.prose import Sentences
from geld.data.sources.files import read_samples
from geld.paper.datasets.table import OwnTable
from geld.paper.methods.own import OwnMethod, Run
from geld.paper.noise import Given
from samples import blobs

FEATURES, TRUE = blobs(60)
WRONG = np.arange(60) % 7 == 0
GIVEN = (TRUE + WRONG) % 3
FRAME = pd.DataFrame(FEATURES).add_prefix("x").assign(label=GIVEN, truth=TRUE)


def prepared(path, **keys):
    dataset = OwnTable(path=path, true_label="truth", **keys)
    return dataset.prepare(read_samples(dataset.as_input(), path), None, Sentences())


def saved(folder, frame):
    frame.to_csv(folder / "t.csv", index=False)
    return folder / "t.csv"


WRITERS = {
    "floats.csv": lambda path: FRAME.astype({"truth": float}).to_csv(path, index=False, sep=";"),
    "t.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "t.xlsx": lambda path: FRAME.rename(columns=str.title).to_excel(path, index=False),
    "t.npz": lambda path: np.savez(path, X=FEATURES, y=GIVEN, truth=TRUE),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_form_gives_its_own_errors_and_keeps_the_truth_from_the_features(name, tmp_path):
    WRITERS[name](tmp_path / name)
    _, data, clean = prepared(tmp_path / name)
    given, truth = Given().inject(clean, 3, np.random.default_rng(0), [])
    assert data.features.shape == FEATURES.shape
    assert given.tolist() == GIVEN.tolist()
    assert (truth.labels.tolist(), truth.corrupted.tolist()) == (TRUE.tolist(), WRONG.tolist())


def test_ids_and_truth_follow_the_rows_that_are_kept(tmp_path):
    frame = FRAME.assign(name=[f"r{row}" for row in range(60)], label=FRAME["label"].iloc[5:])
    rows, _, truth = prepared(saved(tmp_path, frame), id="name", limit=30)
    kept = [int(name[1:]) for name in rows.ids]
    assert len(kept) == 30
    assert min(kept) >= 5
    assert (truth.labels.tolist(), truth.given.tolist()) == (list(TRUE[kept]), list(GIVEN[kept]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"wrong": np.where(WRONG, "yes", "no")}, "'wrong' gives away the wrong labels"),
        ({"name": np.array(["a", "b", "c"])[TRUE]}, "'name' gives away the true labels"),
        ({"truth": np.where(WRONG, TRUE, np.nan)}, "empty in 51 labelled rows, such as data row 2"),
        ({"truth": TRUE + 1}, "the true label '3' is not in the input"),
    ],
)
def test_a_truth_that_leaks_or_is_incomplete_is_refused(change, message, tmp_path):
    with pytest.raises(GeldError, match=message):
        prepared(saved(tmp_path, FRAME.assign(**change)))


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ("run.held_out", r"the shape \(60, 3\)"),
        ("None", r"the shape \(\)"),
        ("['a'] * 60", "not numbers"),
        ("[1.0] * 59 + [float('nan')]", "nan for row 59"),
    ],
)
def test_a_method_must_return_a_finite_score_for_each_row(returned, message, tmp_path):
    (tmp_path / "m.py").write_text(f"def f(run):\n    return {returned}\n")
    rows, means = Rows(np.arange(60), ClassificationTarget.numbered(3)), np.zeros((60, 3))
    run = Run(Examples(FEATURES, GIVEN), rows, Means(means, means), [], np.random.default_rng(0))
    with pytest.raises(GeldError, match=message):
        OwnMethod(function=f"{tmp_path}/m.py:f").run(run)
