"""Write the scored data again, with reviewers' decisions applied."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from geld.base.errors import GeldError
from geld.cli.options import add_results_folder, results_folder


def add_arguments(parser: ArgumentParser) -> None:
    add_results_folder(parser)
    add = parser.add_argument
    add(
        "decisions",
        type=Path,
        nargs="*",
        metavar="DECISIONS.csv",
        help="files of decisions: exports of the report or of Label Studio, or copies of "
        "scores.csv that are filled in. Decisions from `geld review` need no file",
    )
    add("--out", type=Path, required=True, metavar="PATH", help="the new file or folder to write")
    add(
        "--new-class",
        action="append",
        default=[],
        metavar="NAME",
        help="allow a class or tag that the data does not have yet; repeatable",
    )
    automatic = parser.add_mutually_exclusive_group().add_argument
    automatic(
        "--best-labels",
        action="store_true",
        help="also change the unchecked labels for which there is good evidence",
    )
    automatic(
        "--drop-flagged",
        action="store_true",
        help="also drop the flagged rows that nobody has checked",
    )
    add(
        "--per-sample",
        action="store_true",
        help="for votes: write one line for each sample, with its consensus in place of the votes",
    )
    add(
        "--links",
        action="store_true",
        help="for a folder of images: link to the original images, which must then be kept",
    )
    add("--encoding", metavar="NAME", help="the encoding of those files (default: UTF-8)")


def run(options: Namespace) -> None:
    from geld.data.settings import known_encoding
    from geld.reviewing.writers.corrected import Options, apply_decisions

    try:
        encoding = options.encoding and known_encoding(options.encoding)
    except ValueError as error:
        raise GeldError(f"--encoding: {error}") from None
    folder, out = results_folder(options), options.out.expanduser()
    wanted = Options(
        decisions=options.decisions,
        new_classes=options.new_class,
        encoding=encoding,
        best_labels=options.best_labels,
        drop_flagged=options.drop_flagged,
        per_sample=options.per_sample,
        links=options.links,
    )
    done, warnings = apply_decisions(folder, out, wanted)
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(done)
