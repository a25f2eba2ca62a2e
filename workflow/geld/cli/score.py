"""Rank your own table, images or embeddings by difficulty, and flag the wrong labels."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from geld.cli.options import add_running_arguments, share
from geld.core.targets import TaskName


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "What follows -- goes to Snakemake: geld score INPUT --out DIR -- --dry-run"
    add = parser.add_argument
    add("input", metavar="INPUT", help="a table, an export, class folders or a .npz file")
    add("--out", type=Path, required=True, metavar="DIR", help="folder for results")
    add("--task", choices=get_args(TaskName), help="what a label is (default: classification)")
    add("--decisions", action="append", metavar="FILE", help="rows that people checked; repeatable")
    add(
        "--fail-above",
        type=share,
        metavar="RATE",
        help="exit with status 3 if a larger share of the rows is flagged, such as 0.05 or 5%%",
    )
    add("--missing-label", action="append", metavar="VALUE", help="means no label; repeatable")
    add = parser.add_argument_group("tables").add_argument
    add(
        "--label",
        action="append",
        metavar="COL",
        help="column of labels (default: the one named label); for multilabel and votes it may be "
        "repeated, or a pattern such as 'tag_*'",
    )
    add(
        "--annotator",
        metavar="COL",
        help="column of who cast each line's vote on --id, or lists of voters",
    )
    add("--id", metavar="COL", help="column of ids (default: the row's number, from 0)")
    add("--group", metavar="COL", help="column whose equal values keep rows in one fold")
    add("--image", metavar="COL", help="column of image paths or encoded images")
    add("--text", action="append", metavar="COL", help="column of text to embed; repeatable")
    add("--ignore", action="append", metavar="COL", help="column that is no feature; repeatable")
    add("--use", action="append", metavar="COL", help="column never to leave out; repeatable")
    add(
        "--no-header",
        dest="header",
        action="store_const",
        const=False,
        help="the table has no column names, so COL is a position, from 1",
    )
    add("--sheet", metavar="NAME", help="sheet of a workbook")
    add("--encoding", metavar="NAME", help="of text files, such as cp1252 (default: UTF-8)")
    add = parser.add_argument_group("models").add_argument
    add("--trusted", metavar="PATH", help="samples with verified labels, in the form of INPUT")
    add("--learner", metavar="NAME", help="a learner, or FILE.py:FACTORY (default: by the input)")
    add("--backbone", metavar="NAME", help="Hugging Face id or folder to embed images, or none")
    add("--text-backbone", metavar="NAME", help="the same for text (default: all-MiniLM-L6-v2)")
    add("--predictions", metavar="DIR", help="predictions files made elsewhere; trains nothing")
    add("--probabilities", metavar="FILE", help="one out-of-sample N x C matrix; trains nothing")
    add(
        "--reference",
        metavar="PATH",
        help="judge INPUT by models that learn from PATH alone, or that Python has saved there",
    )
    add("--device", choices=("auto", "cpu", "cuda"), help="for networks (default: a usable GPU)")
    add("--repeats", type=int, metavar="K", help="independent splits (default: 5)")
    add("--folds", type=int, metavar="M", help="folds in each split (default: 6)")
    add("--mu", type=float, help="weight of the variance (default: 1)")
    add("--seed", type=int, help="root of all random streams (default: 0)")
    add_running_arguments(parser, "further settings; flags override them")


def run(options: Namespace) -> int | None:
    from geld.pipeline.launch.engine import start_engine

    with start_engine() as engine:  # It makes its imports while this process makes its own.
        from geld.cli import scoring

        return scoring.run(options, engine)
