"""Run from the root of the repository: `python -m benchmarks.speed --help`."""

import argparse
import compileall
import sys
import tempfile
import time
import traceback
from pathlib import Path

from benchmarks.speed.cases import CASES, TARGETS
from benchmarks.speed.runs import Harness
from benchmarks.wrong_labels.cases import EMBEDDING_CASES

from geld.pipeline.installation import LIBRARY


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Measures time and memory against the targets.")
    add = parser.add_argument
    add("names", nargs="*", metavar="CASE", help=f"{', '.join(CASES)} (default: up to start)")
    add("--earlier", type=Path, metavar="DIR", help="a checkout of c6b8ceb, to compare with")
    add("--data", type=Path, default=Path("data"), help="the folder of data sets")
    add("--scale", type=float, default=1, help="the share of the rows, such as 0.02 for a trial")
    add("--runs", type=int, default=3, help="of `linear` and `default`; the median counts")
    add("--labels", choices=EMBEDDING_CASES, default="random1", metavar="NAME", help="of CIFAR")
    add("--seed", type=int, default=0, help="of the synthetic inputs")
    add("--learner", help="for the tables and `classes`, in place of the default")
    options = parser.parse_args()
    if unknown := set(options.names) - set(CASES):
        parser.error(f"unknown cases: {', '.join(sorted(unknown))}")
    if not 0.02 <= options.scale <= 1 or options.runs < 1:
        parser.error("--scale goes from 0.02 to 1, and --runs from 1")
    if options.earlier:
        options.earlier = options.earlier.resolve()
        if not (options.earlier / "workflow" / "geld").is_dir():
            parser.error(f"{options.earlier} is no checkout: git worktree add DIR c6b8ceb")
    return options


def main() -> int:
    options, failed = vars(_options()), False
    names = options.pop("names") or TARGETS
    # As pip leaves a package. Otherwise each process might compile all that it imports.
    for library in filter(
        None, (LIBRARY, options["earlier"] and options["earlier"] / "workflow/geld")
    ):
        compileall.compile_dir(library, quiet=1)
    with tempfile.TemporaryDirectory(prefix="geld-speed-") as scratch:
        bench = Harness(scratch=Path(scratch), **options)
        if bench.scale < 1:
            print(f"At {bench.scale:g} of the size. The targets are for the full size.")
        for name in names:
            print(f"\n{name}", flush=True)
            start = time.perf_counter()
            try:
                for line in CASES[name](bench):
                    print(f"  {line}", flush=True)
            except Exception:  # The cases that follow are still worth their minutes.
                traceback.print_exc()
                failed = True
            print(f"  (the case took {time.perf_counter() - start:.0f} s)", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
