"""Prints the tables of docs/selection.md and docs/weighting.md."""

import argparse
import warnings
from pathlib import Path

import pandas as pd
from benchmarks.selection.cleaning import cleaning
from benchmarks.selection.subsets import scale, subsets

import geld

PARTS = {each.__name__: each for each in (subsets, cleaning, scale)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("part", choices=PARTS)
parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
parser.add_argument("--cache", type=Path, required=True, help="a folder for features and scores")
options = parser.parse_args()
warnings.simplefilter("ignore", geld.GeldWarning)
runs = pd.DataFrame(PARTS[options.part](options.data, options.cache))
print(runs.round(2).to_markdown(index=False), end="\n\n")
if "set" in runs:
    means = runs.drop(columns="set").groupby("kept" if "kept" in runs else lambda _: "mean").mean()
    print(means.round(2).to_markdown())
