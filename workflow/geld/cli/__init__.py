"""The `geld` command. Each module here adds its arguments, and runs when it is chosen.

They import the library only then, so that `geld --help` answers at once.
"""

import argparse
import atexit
import gc
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from geld.base.errors import GeldError, cause
from geld.base.version import __version__
from geld.cli import apply, demo, export, reproduce, review, score, select

COMMANDS = {
    "score": score,
    "review": review,
    "apply": apply,
    "select": select,
    "export": export,
    "demo": demo,
    "reproduce": reproduce,
}


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # The process is ours.
        # Otherwise a fifth of a short command goes into searching the libraries for garbage.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    options = parse(list(sys.argv[1:] if argv is None else argv))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(options.run(options) or 0)
    except (GeldError, OSError) as error:
        print(cause(error), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("geld: interrupted. The same command goes on from here.", file=sys.stderr)
        return 130


def parse(words: list[str]) -> argparse.Namespace:
    cut = words.index("--") if "--" in words else len(words)
    parser = _parser(words[:cut])
    options, rest = parser.parse_known_args(words[:cut])
    options.passed_on = words[cut + 1 :]
    # Before Python 3.12, argparse leaves out the optional files or exhibits that follow a flag.
    has_flags = any(word.startswith("-") for word in rest)
    if options.run is apply.run and not has_flags:
        options.decisions = [*options.decisions, *map(Path, rest)]
    elif options.run is reproduce.run and not has_flags:
        options.exhibits = [*options.exhibits, *rest]
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return options


def _parser(words: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="geld", description="Find the hard and the mislabelled samples in a data set."
    )
    parser.add_argument("--version", action="version", version=f"geld {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        if name in words:
            module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser
