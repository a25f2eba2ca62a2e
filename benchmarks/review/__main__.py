"""Errors corrected against rows checked, in the page's order and in cleanlab's."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.battery.peer import probabilities
from benchmarks.battery.sets import Data
from benchmarks.review.reviewer import rows_checked
from benchmarks.wrong_labels.cases import embedding_case
from cleanlab.rank import get_label_quality_scores
from matplotlib.figure import Figure

from geld.base.arrays import Integers
from geld.base.theme import GUIDE, save_figure, theme
from geld.cli import main as geld

CASES = {"ag-news": "NoisyAG-News", "aggre": "CIFAR-10N, aggre", "worse": "CIFAR-10N, worse"}
SHARES = (0.1, 0.25)


def _case(data: Path, name: str, out: Path) -> tuple[Path, Data]:
    """The file that a user would score, and what evaluation knows."""
    if name == "ag-news":
        table = pd.read_parquet(data / "text/noisy-ag-news.parquet")
        names = np.unique(table["label"])
        true, given = (np.searchsorted(names, table[key]) for key in ("true_label", "label"))
        table[["text"]].assign(label=given).to_csv(path := out / f"{name}.csv", index=False)
        return path, Data("text", table["text"].to_numpy(), true, given)
    problem = embedding_case(data, name).problem
    np.savez(path := out / f"{name}.npz", X=problem.data.features, y=problem.labels)
    true = np.load(data / "cifar10/dinov2-small.npz")["train_labels"]
    return path, Data("embeddings", problem.data.features, true, problem.labels)


def _orders(path: Path, case: Data, seed: int, cores: str) -> dict[str, Integers]:
    folder, count = path.with_name(f"{path.stem}-{seed}"), round(max(SHARES) * len(case.true))
    (folder / "decisions.sqlite").unlink(missing_ok=True)
    flags = ["--seed", str(seed), "--cores", cores, "--text-backbone", "none"]  # As the peer.
    if geld(["score", str(path), "--out", str(folder), *flags]):
        raise SystemExit(1)
    orders = {"geld review": rows_checked(folder, case.true, count)}
    probs = probabilities(case, case.real, seed)
    for method in ("self_confidence", "normalized_margin"):
        quality = get_label_quality_scores(case.real, probs, method=method)
        orders[f"cleanlab, {method}"] = np.argsort(quality, kind="stable")[:count]
    return orders


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(CASES)}")
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--out", type=Path, required=True, help="a folder for runs and the plot")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cores", default="all")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    names, lines = options.names or list(CASES), []
    with theme():
        figure = Figure(figsize=(3.6 * len(names), 3.2))
        for name, axes in zip(names, figure.subplots(1, len(names), squeeze=False)[0], strict=True):
            path, case = _case(options.data, name, options.out)
            wrong = case.real != case.true
            for method, order in _orders(path, case, options.seed, options.cores).items():
                found = np.cumsum(wrong[order])
                axes.plot(np.arange(1, len(found) + 1), found, label=method)
                at = {f"{share:.0%}": found[round(share * len(wrong)) - 1] for share in SHARES}
                lines.append({"data": CASES[name], "errors": wrong.sum(), "order": method} | at)
            axes.axvline(SHARES[0] * len(wrong), color=GUIDE, linestyle="--", linewidth=1)
            axes.set(title=CASES[name], xlabel="Rows checked", ylabel="Errors corrected")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
        save_figure(figure, [options.out / "corrected.png"])
    print(pd.DataFrame(lines).to_markdown(index=False))


if __name__ == "__main__":
    main()
