"""Run from the root of the repository: `python -m benchmarks.tasks --help`."""

from benchmarks.parts import run_parts
from benchmarks.tasks.given import probabilities, reference
from benchmarks.tasks.regression import regression
from benchmarks.tasks.tags import multilabel
from benchmarks.tasks.votes import votes

if __name__ == "__main__":
    parts = (regression, multilabel, votes, probabilities, reference)
    run_parts("Compares each task with cleanlab.", parts)
