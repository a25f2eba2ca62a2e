from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support

from geld.base.errors import GeldError
from geld.core.scores import ranks
from geld.paper.evaluation.measures import (
    DETECTION_MEASURES,
    detection,
    expected_hits,
    f1_ceiling,
    over_trials,
    overlap,
)
from geld.paper.tables import ExhibitTable, detection_layout

R = [0.8, 0.9, 1, 1.1, 1.2]
CORRUPTED = np.arange(500) < 100


def test_precision_recall_and_f1_match_scikit_learn():
    scores = np.random.default_rng(0).normal(CORRUPTED)
    for row, count in zip(
        detection(scores, CORRUPTED, R).itertuples(), range(80, 130, 10), strict=True
    ):
        expected = precision_recall_fscore_support(
            CORRUPTED, ranks(scores) <= count, average="binary"
        )
        assert [row.precision, row.recall, row.f1] == pytest.approx(100 * np.array(expected[:3]))


def test_a_perfect_ranking_reaches_the_ceiling():
    assert np.allclose(detection(CORRUPTED * 1.0, CORRUPTED, R)["f1"], f1_ceiling(np.array(R)))


def test_ties_count_as_the_mean_over_all_row_orders():
    scores, corrupted = np.array([2.0, 1, 1, 1, 0]), np.array([False, True, True, False, True])
    orders = map(list, permutations(range(5)))
    hits = [corrupted[order][ranks(scores[order]) <= 3].sum() for order in orders]
    assert expected_hits(scores, corrupted, 3) == pytest.approx(np.mean(hits))


def test_nothing_to_find_is_an_error():
    with pytest.raises(GeldError, match="corrupted no sample"):
        detection(np.ones(3), np.zeros(3, bool), R)


@pytest.fixture
def summary():
    names = {"dataset": "NA", "noise": "0.20", "learner": "my_net", "method": "geld"}
    results = [pd.DataFrame({"r": [1.0], "f1": f1, "precision": 1, "recall": 2}) for f1 in (80, 90)]
    return over_trials([names | {"trial": t} for t in (1, 2)], results, DETECTION_MEASURES)


def test_tables_give_mean_and_sample_deviation_and_keep_names_as_text(summary, tmp_path):
    files = SimpleNamespace(**{suffix: tmp_path / f"t.{suffix}" for suffix in ("csv", "md", "tex")})
    ExhibitTable(summary, detection_layout(summary, {"geld": "GELD"})).write(**vars(files))
    first = pd.read_csv(files.csv, dtype={"noise": str}, keep_default_na=False).iloc[0]
    assert first[["dataset", "noise", "trials", "f1_mean"]].tolist() == ["NA", "0.20", 2, 85]
    cells = [cell.strip() for cell in files.md.read_text("utf-8").splitlines()[2].split("|")[1:-1]]
    assert cells == ["F1", "NA", "0.20", "my_net", "GELD", "85.00 ± 7.07"]
    assert r"F1 & NA & 0.20 & my\_net & GELD & 85.00 $\pm$ 7.07" in files.tex.read_text()


def test_titles_and_captions_stay_text(tmp_path):
    files = SimpleNamespace(**{suffix: tmp_path / f"t.{suffix}" for suffix in ("csv", "md", "tex")})
    table = pd.DataFrame({"a|b": [r"<b>\input{x} 5% [a](b)"]})
    ExhibitTable(table, table).write(**vars(files), caption="$1 & *two* _a_b")
    markdown, latex = files.md.read_text(), files.tex.read_text()
    assert all(
        part in markdown for part in (r"a\|b", r"\<b>\\input", r"]\(b)", r"\& \*two\* \_a_b")
    )
    assert r"\textgreater{}\textbackslash{}input\{x\} 5\% {[}a](b)" in latex
    assert r"\caption{\$1 \& *two* \_a\_b}" in latex


def test_ties_in_the_truth_share_their_places_too():
    scores = np.arange(10.0)
    assert overlap(scores, scores, 0.4) == 100
    assert overlap(scores, -scores, 0.6) == pytest.approx(100 * 2 / 6)
    # Two samples stand out, and the other eight share the two places left.
    assert overlap(scores, 1.0 * (scores > 7), 0.4) == pytest.approx(100 * (2 + 2 / 4) / 4)
