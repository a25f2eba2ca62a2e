"""Run from the root of the repository: `python -m benchmarks.text --help`."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.text.cases import CASES, Case, load
from benchmarks.text.classifier import Classifier, best_classifier
from benchmarks.wrong_labels.measures import measures
from cleanlab.classification import CleanLearning

import geld
from geld.data.backbones.texts import DEFAULT_TEXT_BACKBONE

Result = tuple[str, str, float]
"""A measure, a method and a value."""


def _results(case: Case, repeats: int, seed: int) -> Iterator[Result]:
    words, scores = (
        geld.score(case.texts, case.classes[case.labels], repeats=repeats, seed=seed, backbone=name)
        for name in ("none", DEFAULT_TEXT_BACKBONE)
    )
    classifier = best_classifier(case, seed)
    print(f"The classifier is {classifier.model} on {classifier.features}.", flush=True)
    cleaning = CleanLearning(classifier.model, seed=seed, find_label_issues_kwargs={"n_jobs": 1})
    issues = cleaning.find_label_issues(labels=case.labels, pred_probs=classifier.probabilities)
    answers = {
        "default": (scores["flagged"], scores["error_probability"]),
        "words alone": (words["flagged"], words["error_probability"]),
        "cleanlab": (issues["is_label_issue"], 1 - issues["label_quality"]),
    }
    for method, (flagged, chance) in answers.items():
        found = measures(flagged.to_numpy(), chance.to_numpy(), 0, case.wrong)
        yield from ((measure, method, found[measure]) for measure in ("F1", "AUPRC", "flagged"))
    yield from _cleanings(case, classifier, scores)
    cleaning.fit(classifier.train, case.labels, label_issues=issues)
    tested = classifier.encode(tuple(case.test_texts))
    yield "accuracy", "CleanLearning", 100 * cleaning.score(tested, case.test_labels)


def _cleanings(case: Case, classifier: Classifier, scores: pd.DataFrame) -> Iterator[Result]:
    given, everything = case.labels, np.ones(len(case.labels), dtype=bool)
    flagged, sure = scores["flagged"].to_numpy(), scores["error_probability"].to_numpy() > 0.5
    suggested = pd.Index(case.classes).get_indexer(scores["suggested_label"])
    cleanings = {
        "no cleaning": (given, everything),
        "drop flagged": (given, ~flagged),
        "relabel flagged": (np.where(flagged, suggested, given), everything),
        "drop above 0.5": (given, ~sure),
        "relabel above 0.5": (np.where(sure, suggested, given), everything),
        "true labels for flagged": (np.where(flagged, case.true, given), everything),
        "true labels": (case.true, everything),
    }
    for name, (labels, kept) in cleanings.items():
        yield "accuracy", name, classifier.accuracy(case, labels, kept)


def main() -> None:
    parser = argparse.ArgumentParser(description="Finds wrong labels in text, and cleans them.")
    add = parser.add_argument
    add("names", nargs="*", help=f"some of {', '.join(CASES)} (default: all)")
    add("--data", type=Path, required=True, help="the folder of data sets")
    add("--out", type=Path, required=True, help="a CSV file for every figure")
    add("--repeats", type=int, default=5, help="K")
    add("--seed", type=int, default=0, help="of the noise and the folds")
    options = parser.parse_args()
    if unknown := set(options.names) - set(CASES):
        parser.error(f"unknown names: {', '.join(sorted(unknown))}")
    options.out.parent.mkdir(parents=True, exist_ok=True)
    rows = []
    for name in options.names or CASES:
        case = load(options.data, name, options.seed)
        rows += [(name, *each) for each in _results(case, options.repeats, options.seed)]
        table = pd.DataFrame(rows, columns=["case", "measure", "method", "value"])
        table.to_csv(options.out, index=False)
    wide = table.pivot_table("value", ["measure", "method"], "case", sort=False)
    print(wide.round(1).to_string())


if __name__ == "__main__":
    main()
