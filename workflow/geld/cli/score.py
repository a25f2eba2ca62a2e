"""Rank your own table, images or embeddings by difficulty, and flag the wrong labels."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from geld.cli.options import add_running_arguments, share
from geld.core.targets import TaskName


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "What follows -- goes to Snakemake: geld score INPUT --out DIR -- --dry-run"
    add = parser.add_argument
    add(
        "input",
        metavar="INPUT",
        help="a table, a labelling tool's export, a folder of classes, or a .npz file",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    add(
        "--task",
        choices=get_args(TaskName),
        help="what kind of thing a label is (default: classification)",
    )
    add(
        "--decisions",
        action="append",
        metavar="FILE",
        help="a file of reviewers' decisions to take into account; repeatable",
    )
    add(
        "--fail-above",
        type=share,
        metavar="RATE",
        help="exit with status 3 if more than this share of the rows is flagged, such as 5%%",
    )
    add(
        "--missing-label",
        action="append",
        metavar="VALUE",
        help="a value that means that a row has no label; repeatable",
    )
    add = parser.add_argument_group("tables").add_argument
    add(
        "--label",
        action="append",
        metavar="COL",
        help="the column of labels (default: the one named label); for tags and votes it may be "
        "repeated, or a pattern such as 'tag_*'",
    )
    add(
        "--annotator",
        metavar="COL",
        help="for votes: the column that says who voted",
    )
    add("--id", metavar="COL", help="the column of ids (default: the row's number, from 0)")
    add(
        "--group",
        metavar="COL",
        help="a column that says which rows belong together, and so stay in one fold",
    )
    add("--image", metavar="COL", help="the column that holds images or their paths")
    add("--text", action="append", metavar="COL", help="a column of text to embed; repeatable")
    add(
        "--ignore",
        action="append",
        metavar="COL",
        help="a column that is not to be used as a feature; repeatable",
    )
    add(
        "--use",
        action="append",
        metavar="COL",
        help="a column to use as a feature even if GELD would leave it out; repeatable",
    )
    add(
        "--no-header",
        dest="header",
        action="store_const",
        const=False,
        help="the table has no column names, so COL is a position, from 1",
    )
    add("--sheet", metavar="NAME", help="the sheet of a workbook to read")
    add(
        "--encoding",
        metavar="NAME",
        help="the encoding of text files, such as cp1252 (default: UTF-8)",
    )
    add = parser.add_argument_group("models").add_argument
    add(
        "--trusted",
        metavar="PATH",
        help="further samples whose labels are known to be right, in the format of INPUT",
    )
    add(
        "--learner",
        metavar="NAME",
        help="the kind of model, or FILE.py:FUNCTION for your own (default: one that suits INPUT)",
    )
    add(
        "--backbone",
        metavar="NAME",
        help="the network that embeds images: a Hugging Face id, a folder, or none",
    )
    add("--text-backbone", metavar="NAME", help="the same for text (default: all-MiniLM-L6-v2)")
    add(
        "--predictions",
        metavar="DIR",
        help="a folder with your own models' predictions, to use in place of training",
    )
    add(
        "--probabilities",
        metavar="FILE",
        help="one matrix of out-of-sample probabilities, to use in place of training",
    )
    add(
        "--reference",
        metavar="PATH",
        help="train on this data set in place of INPUT, or use the models saved in this file",
    )
    add(
        "--device",
        choices=("auto", "cpu", "cuda"),
        help="where neural networks run (default: a GPU if one works)",
    )
    add(
        "--repeats",
        type=int,
        metavar="K",
        help="how often the rows are split into folds (default: 5)",
    )
    add("--folds", type=int, metavar="M", help="the number of folds in each split (default: 6)")
    add("--mu", type=float, help="the weight of the variance in the score (default: 1)")
    add("--seed", type=int, help="the seed of all random numbers (default: 0)")
    add_running_arguments(parser, "a YAML file of further settings, which flags override")


def run(options: Namespace) -> int | None:
    from geld.pipeline.launch.engine import start_engine

    with start_engine() as engine:  # It makes its imports while this process makes its own.
        from geld.cli import scoring

        return scoring.run(options, engine)
