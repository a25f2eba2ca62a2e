"""The theory's tables: the findings over several draws of the examples, exact and readable."""

from collections.abc import Mapping

import pandas as pd

from geld.base.seeds import Seeds
from geld.paper.evaluation.measures import over_trials
from geld.paper.tables import ExhibitTable, mean_and_deviation
from geld.paper.theory import findings
from geld.paper.theory.classifier import draw_wave
from geld.paper.theory.curves import Curves
from geld.paper.theory.examples import REGIONS, SCALINGS, Scaling, draw_example, in_paper_range

PUBLISHED_LEAST_ERRORS = (0.018, 0.022, 0.018, 0.025, 0.05)
"""The values in the paper's text on Figures 1 and 3, in the order of `findings.optima`."""

# The heading and the decimals of each measure.
_MEASURES = {
    "optima": {
        "log_penalty": ("Best ln(lambda)", 1),
        "log10_complexity": ("log10(c*)", 1),
        "turns_on_paper_grid": ("Turns within the paper's grid (% of trials)", 0),
        "least_error": ("Least error", 3),
    },
    "assumptions": {
        "bias_rises": ("Bias rises (%)", 0),
        "variance_falls": ("Variance falls (%)", 0),
        "second_dip": ("Error dips twice (%)", 0),
        "no_turn": ("Error least at an end (%)", 0),
        "error_shape": ("Either fault of the error (%)", 0),
        "any_clause": ("Breaks Assumption 2 (%)", 0),
        "assumption_1": ("Breaks Assumption 1 (% of trials)", 0),
    },
    "correlations": {
        "best_setting": ("Best ln(lambda) or steps", 1),
        "with_least_error": ("Spearman, LD and least error", 2),
        "with_common_error": ("Spearman, LD and error at c*", 2),
        "same_band": ("Same band (%)", 0),
    },
}
_OUTCOMES = {"as_predicted": "As predicted", "unmoved": "Unmoved", "contrary": "Contrary"}
_DIRECTIONS = {1: "grows", 0: "stays", -1: "shrinks"}
_HEADINGS = {
    "least_error": "Least error",
    "ld": "LD",
    "ldc": "LDC",
    "dichotomy": "Definition 4",
    "partition": "Definition 5",
    "training_error": "Training error (%)",
    "test_error": "Test error (%)",
    "bias": "Bias",
    "variance": "Variance",
    "complexity": "Complexity",
    "optimal_complexity": "c* of Example 2",
}


def summarise(scaling: Scaling, seed: int, trials: int) -> dict[str, ExhibitTable]:
    """The tables by name. `samples` is that of the first trial, which the figures show."""
    found = [_trial(scaling, Seeds(seed, trial)) for trial in range(1, trials + 1)]
    tables = {
        name: _averaged([trial[name] for trial in found], measures)
        for name, measures in _MEASURES.items()
    }
    tables["optima"].exact["published_least_error"] = PUBLISHED_LEAST_ERRORS
    tables["optima"].readable["Published"] = list(map(str, PUBLISHED_LEAST_ERRORS))
    return tables | {
        "propositions": _tallied(pd.concat([trial["moves"] for trial in found], ignore_index=True)),
        "samples": rounded(found[0]["samples"]),
    }


def rounded(exact: pd.DataFrame) -> ExhibitTable:
    readable = exact.map(lambda value: f"{value:.3g}" if isinstance(value, float) else str(value))
    return ExhibitTable(exact, readable.rename(columns=_HEADINGS))


def _trial(scaling: Scaling, seeds: Seeds) -> dict[str, pd.DataFrame]:
    examples = {number: draw_example(number, scaling, seeds) for number in REGIONS}
    first, second = (_both_grids(f"Example {n}", example.curves) for n, example in examples.items())
    rescaled = {
        f"Example 2, {other} x": draw_example(2, other, seeds).curves
        for other in SCALINGS
        if other != scaling
    }
    chosen = _both_grids(f"Example 2, {scaling} x", examples[2].curves)
    classifier = {"Classifier": draw_wave(seeds).curves()}
    return {
        "optima": findings.optima(examples),
        "assumptions": findings.assumptions(first | second | classifier),
        "correlations": findings.correlations(chosen | rescaled | classifier),
        "moves": findings.moves(second, seeds),
        "samples": findings.samples(examples[2]),
    }


def _both_grids(name: str, curves: Curves) -> dict[str, Curves]:
    return {name: curves, f"{name}, the paper's range": in_paper_range(curves)}


def _averaged(trials: list[pd.DataFrame], measures: Mapping[str, tuple[str, int]]) -> ExhibitTable:
    exact = over_trials([{"trial": trial} for trial in range(len(trials))], trials, measures)
    readable = exact[trials[0].columns.drop(list(measures))].astype(str)
    readable = readable.rename(columns=str.capitalize)
    for measure, (heading, decimals) in measures.items():
        # A share of the trials has no deviation over them.
        shown = exact.assign(**{f"{measure}_std": None}) if "of trials" in heading else exact
        readable[heading] = mean_and_deviation(shown, measure, decimals)
    return ExhibitTable(exact, readable)


def _tallied(moves: pd.DataFrame) -> ExhibitTable:
    counts = {outcome: moves["outcome"] == outcome for outcome in _OUTCOMES}
    groups = moves.assign(**counts).groupby(["curves", "statement", "weights"], sort=False)
    exact = groups[list(_OUTCOMES)].sum()
    exact["median_ratio"] = groups["ratio"].median()
    exact.insert(0, "predicted", groups["direction"].first().map(_DIRECTIONS))
    exact = exact.reset_index()
    # Its direction differs with each draw of its weights.
    exact.loc[exact["statement"] == "Proposition 1", "predicted"] = "follows the slope"
    headings = {
        "curves": "Curves",
        "statement": "Statement",
        "weights": "Weights",
        "predicted": "c* by the statement",
        "median_ratio": "Median new c* / old",
    }
    return ExhibitTable(exact, rounded(exact).readable.rename(columns=headings | _OUTCOMES))
