"""Run from the root of the repository: `python -m benchmarks.outliers --help`."""

from benchmarks.outliers.parts import batches, clean, growth, planted
from benchmarks.parts import run_parts

if __name__ == "__main__":
    run_parts("Compares the outliers with cleanlab's.", (planted, clean, batches, growth))
