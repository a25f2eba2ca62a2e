"""Tables and figures, from score files whose right results are known."""

import numpy as np
import pytest

from geld.base.settings import kinds_of
from geld.base.theme import save_figure, theme
from geld.core.prepared import Rows
from geld.core.scores import write_scores
from geld.core.targets.classification.target import ClassificationTarget
from geld.paper.evaluation.truth import Truth
from geld.paper.exhibits import make_table
from geld.paper.exhibits.study import Entry, Study
from geld.paper.exhibits.timing import makespan
from geld.paper.experiments import (
    Cleaning,
    Detection,
    Extremes,
    F1Table,
    Leaderboard,
    LongTail,
    Regime,
    Timing,
)
from geld.paper.figures.exhibits import make_figure
from geld.paper.figures.panels import method_styles
from geld.paper.methods import AnyMethod

GRID = {"datasets": "d", "noises": "n", "learners": "l", "methods": "m"}
LABELS = np.repeat(np.arange(12), np.arange(1, 13))
N = len(LABELS)
ROWS = Rows(np.arange(N), ClassificationTarget.numbered(12))


@pytest.fixture
def entry(tmp_path):
    """Makes a case. The first 20 samples are corrupted, and people disagree most on the last."""
    ROWS.save(tmp_path / "rows.npz")
    Truth(LABELS, np.arange(N) < 20, np.arange(N), np.arange(N) / N).save(tmp_path / "truth.npz")
    np.save(tmp_path / "labels.npy", LABELS)
    np.save(tmp_path / "features.npy", np.arange(N, dtype=np.uint8).repeat(12).reshape(N, 2, 2, 3))
    shared = {file.stem: file for file in tmp_path.iterdir()}

    def make(title, kind="geld", first=0, dataset="CIFAR-10", learner="l", own=False, **files):
        """Its scores fall from the sample `first` on."""
        scores = tmp_path / f"{first}.parquet"
        write_scores(scores, np.roll(-np.arange(N), first), ROWS, LABELS)
        names = {"dataset": dataset, "noise": "n", "learner": learner, "method": title, "trial": 1}
        titles = {"dataset": dataset, "noise": "Pair-flip 20%", "method": title}
        return Entry(names, titles, shared | {"scores": scores} | files, {"kind": kind}, own)

    return make


def test_published_values_stand_beside_the_measured_ones(entry):
    experiment = F1Table(**GRID, published="table_5", stands_for={"Small": "GELD (AlexNet)"})
    entries = [entry("GELD"), entry("Small", first=5), entry("Mine", first=10, dataset="Other")]
    exact, readable = make_table(Study(experiment, entries))
    assert exact[["f1_mean", "published"]].values.tolist() == [
        [100, "97.51"],
        [75, "82.58"],
        [50, ""],
    ]
    assert readable.columns[1:].tolist() == ["CIFAR-10, Pair-flip 20%", "Other, Pair-flip 20%"]
    assert readable.values.tolist()[:4] == [
        ["GELD", "100.00 [97.51]", ""],
        ["Small", "75.00 [82.58]", ""],
        ["Mine", "", "50.00"],
        ["O2U-Net", "n/a [92.31]", ""],
    ]
    assert "as published in the paper's Table 5" in experiment.full_caption()


def test_a_method_with_two_learners_has_two_rows(entry):
    entries = [entry("GELD", learner="a"), entry("GELD", first=5, learner="b")]
    readable = make_table(Study(F1Table(**GRID), entries)).readable
    assert readable.values.tolist() == [["GELD (a)", "100.00"], ["GELD (b)", "75.00"]]


def test_a_method_with_its_own_learner_is_drawn_in_the_same_panel(entry):
    entries = [entry("GELD", first=5), entry("$Co$", "co_teaching", learner="cnn9", own=True)]
    (axes,) = make_figure(Study(Detection(**GRID, r=1), entries)).axes
    drawn = [(line.get_label(), line[0].get_xydata().tolist()) for line in axes.containers]
    assert drawn == [("GELD", [[1, 75]]), (r"\$Co\$", [[1, 100]])]


def test_the_legend_stands_between_the_panels_and_the_caption(entry, tmp_path):
    entries = [entry(f"A long title, number {n}", first=n) for n in range(6)]
    with theme():
        figure = make_figure(Study(Detection(**GRID), entries))
        save_figure(figure, [tmp_path / "figure.png"], "A caption.")
        figure.draw_without_rendering()
    panel, legend, caption = (
        each.get_tightbbox() for each in figure.axes + figure.legends + figure.texts
    )
    assert panel.y0 >= legend.y1 > legend.y0 >= caption.y1
    assert legend.width <= figure.bbox.width


def test_each_method_has_its_own_colour_whatever_it_is_drawn_with():
    built_in = {kind: method for kind, method in kinds_of(AnyMethod).items() if kind != "python"}
    variants = {kind: method().variant for kind, method in built_in.items()}
    together = method_styles(variants | {"second": "geld"})
    assert len({style["color"] for style in together.values()}) == len(together)
    for name, variant in variants.items():
        assert method_styles({"alone": variant})["alone"] == together[name]


def test_the_long_tail_counts_the_hard_samples_at_both_ends(entry):
    study = Study(LongTail(**GRID, share=8 / N), [entry("GELD")])
    readable = make_table(study).readable
    assert readable["Class"].tolist() == ["11", "10", "9", "8", "7", "4", "3", "2", "1", "0"]
    assert readable["GELD"].tolist() == list("0000002321")
    (bars,) = make_figure(study).axes[0].containers
    assert bars.datavalues.tolist() == [0, 0, 0, 0, 0, 0, 2, 3, 2, 1]


@pytest.mark.parametrize(
    ("end", "expected"),
    [
        ("highest", [77, 76, 75, 74, 73, 9, 10, 11, 12, 13]),
        ("lowest", [0, 1, 2, 3, 4, 8, 7, 6, 5, 4]),
    ],
)
def test_the_extremes_are_those_of_people_and_of_the_method(entry, end, expected):
    figure = make_figure(Study(Extremes(**GRID, end=end), [entry("GELD", first=9)]))
    assert [axes.images[0].get_array()[0, 0, 0] for axes in figure.axes] == expected


def test_one_worker_is_measured_and_more_are_projected(entry, tmp_path):
    def job(name, seconds):
        (tmp_path / name).write_text(f"{seconds}\n")
        return tmp_path / name

    folds = [job("a", 3600), job("b", 3600), job("c", 1800)]
    entries = [entry("GELD", times=[[job("first", 900)], folds])]
    entries += [entry("O2U-Net", "o2u_net", times=[[], [job("d", 7200)]])]
    experiment = Timing(**GRID, workers=(1, 2, 3), published="table_6")
    readable = make_table(Study(experiment, entries)).readable
    assert readable[["Workers", "Hours", "Basis"]].values.tolist() == [
        ["1", "2.750 [11.11]", "measured"],
        ["2", "1.750 [5.67]", "projected"],
        ["3", "1.250 [3.71]", "projected"],
        ["1", "2.000 [7.95]", "measured"],
    ]
    assert makespan([5, 1, 1, 1], 2) == 5


def test_the_leaderboard_ranks_the_methods_by_their_mean_over_the_data_sets(entry):
    """A ranking that starts at sample 10 finds 10 of the 20 corrupted ones, and the rest last."""
    starts = {("Late", "A"): 10, ("Late", "B"): 10, ("Best", "A"): 0, ("Best", "B"): 10}
    entries = [entry(name, first=first, dataset=data) for (name, data), first in starts.items()]
    readable = make_table(Study(Leaderboard(**GRID), entries)).readable
    late = 100 * (10 + sum((10 + n) / (N - 10 + n) for n in range(1, 11))) / 20
    assert readable.columns.tolist() == ["Method", "Mean F1", "Mean AP", "A", "B"]
    assert readable.values.tolist() == [
        ["Best", "75.0", f"{(100 + late) / 2:.1f}", "100.0", "50.0"],
        ["Late", "50.0", f"{late:.1f}", "50.0", "50.0"],
    ]


def test_the_regime_counts_the_wrong_labels_that_are_predicted(entry, tmp_path):
    given = np.where(np.arange(N) < 10, 11, LABELS)
    margins = np.where(np.arange(N) < np.array([[0], [2], [9]]), 1.0, -1.0)
    np.savez(tmp_path / "record.npz", margins=margins, best_epoch=2)
    for name, values in {"given": given, "test": [0, 1, 2, 3], "guess": [0, 1, 2, 2]}.items():
        np.save(tmp_path / f"{name}.npy", values)
    files = {"labels": tmp_path / "given.npy", "test_labels": tmp_path / "test.npy"}
    files |= {"record": tmp_path / "record.npz", "predictions": [tmp_path / "guess.npy"]}
    readable = make_table(Study(Regime(**GRID), [entry("Loss", "loss", **files)])).readable
    assert readable.iloc[0, 3:].tolist() == ["75.0", "2.0", "20.0", "90.0"]


def test_cleaning_has_one_row_for_no_cleaning(entry, tmp_path):
    def predicted(n_right):
        np.save(tmp_path / f"{n_right}.npy", np.arange(10) >= n_right)
        return tmp_path / f"{n_right}.npy"

    entries = [
        entry(title, predictions=[predicted(5), predicted(n)], test_labels=predicted(10))
        for title, n in [("Random", 4), ("GELD", 9)]
    ]
    experiment = Cleaning(**GRID, published="table_7", stands_for={"CIFAR-10": "Clothing1M"})
    assert make_table(Study(experiment, entries)).readable.values.tolist()[:3] == [
        ["No cleaning", "50.00"],
        ["Random", "40.00"],
        ["GELD", "90.00 [82.94]"],
    ]
