"""Check the scored rows in your browser. Every decision is saved in DIR as you make it."""

import shlex
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from geld.base.errors import NOTE, GeldError
from geld.cli.options import add_results_folder, results_folder


def add_arguments(parser: ArgumentParser) -> None:
    add_results_folder(parser)
    add = parser.add_argument
    add("--port", type=int, default=0, metavar="N", help="on 127.0.0.1 (default: any free one)")
    add("--no-browser", action="store_true", help="only print the page's address")


def run(options: Namespace) -> None:
    from geld.review.web.server import serve

    folder = results_folder(options)
    if not 0 <= options.port < 2**16:
        raise GeldError(f"--port is {options.port}. Give a number up to 65535.")

    def announce(address: str, notices: list[str]) -> None:
        lines = [f"Review at {address}", *(NOTE + notice for notice in notices)]
        print(*lines, "Decisions are saved as you make them. Ctrl+C stops.", sep="\n", flush=True)
        if not options.no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with suppress(KeyboardInterrupt):
        serve(folder, options.port, announce)
    print(f"\nTo write the corrected data: geld apply {shlex.quote(str(folder))} --out PATH")
