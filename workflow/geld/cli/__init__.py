"""The `geld` command. Each module here adds its arguments, and runs when it is chosen."""

import argparse
import io
import sys
from collections.abc import Sequence

from geld.base.errors import GeldError, cause
from geld.base.version import __version__
from geld.cli import apply, demo, reproduce, score


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    cut = words.index("--") if "--" in words else len(words)
    options = _parser().parse_args(words[:cut])
    options.passed_on = words[cut + 1 :]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options.run(options)
    except (GeldError, OSError) as error:
        print(cause(error), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("geld: interrupted. The same command goes on from here.", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="geld", description="Find the hard and the mislabelled samples in a data set."
    )
    parser.add_argument("--version", action="version", version=f"geld {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in {
        "score": score,
        "apply": apply,
        "demo": demo,
        "reproduce": reproduce,
    }.items():
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser
