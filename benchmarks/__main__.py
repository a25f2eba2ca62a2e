"""Runs the benchmarks, and writes their tables and pictures into README.md and docs/results/."""

import argparse
import sys
import traceback
import warnings
from pathlib import Path

from benchmarks.pages import as_markdown, save_picture, write_tables
from benchmarks.records import Record, record_path
from benchmarks.registry import ON_REQUEST, PARTS, ROOT, Bench, load_part
from matplotlib.figure import Figure


def main(arguments: list[str] | None = None) -> int:
    usual = [name for name in PARTS if name not in ON_REQUEST]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    named = f"default: {', '.join(usual)}; only if named: {', '.join(sorted(ON_REQUEST))}"
    add("parts", nargs="*", metavar="PART", help=named)
    add("--data", type=Path, default=Path("data"), help="the folder of data sets (default: data)")
    add(
        "--out",
        type=Path,
        default=ROOT / "results/benchmarks",
        help="for measurements and models",
    )
    add("--quick", action="store_true", help="try a few small cases, and leave the docs alone")
    add("--rewrite", action="store_true", help="write the tables from the kept measurements")
    options = parser.parse_args(arguments)
    if unknown := sorted(set(options.parts) - set(PARTS)):
        parser.error(f"there is no part {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")

    bench = Bench(options.data.resolve(), options.out.resolve(), options.quick)
    failed = []
    for name in options.parts or usual:
        try:
            _run(name, bench, rewrite=options.rewrite)
        except Exception:  # The parts that follow are still worth their minutes.
            traceback.print_exc()
            failed.append(name)
    if failed:
        print(f"These parts failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def _run(name: str, bench: Bench, *, rewrite: bool) -> None:
    part, path = load_part(name), record_path(bench, name)
    if not rewrite:
        with warnings.catch_warnings(action="ignore"):  # They would bury the tables.
            Record.measure(name, part, bench).save(path)
    record = Record.load(path)
    tables = part.tables(record.rows)
    for title, table in tables.items():
        if isinstance(table, Figure):
            save_picture(table, path.with_name(f"{title}.png"))
        else:
            print(f"{title}\n\n{as_markdown(table)}\n")
    print(record.stamp, end="\n\n", flush=True)
    if not bench.quick:
        write_tables(ROOT, tables, record.stamp)


if __name__ == "__main__":
    sys.exit(main())
