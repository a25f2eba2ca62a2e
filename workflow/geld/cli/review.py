"""Check the scored rows in your browser. Every decision is saved in DIR as you make it."""

import signal
import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from geld.base.errors import NOTE
from geld.cli.options import add_results_folder, results_folder


def add_arguments(parser: ArgumentParser) -> None:
    add_results_folder(parser)
    add = parser.add_argument
    add(
        "--port",
        type=int,
        default=0,
        metavar="N",
        help="the port on 127.0.0.1 (default: any free one)",
    )
    add("--no-browser", action="store_true", help="only print the page's address")


def run(options: Namespace) -> None:
    from geld.reviewing.web.server import start_server

    # Or each of a request's many NumPy calls would wait 5 ms for a fit in the background.
    sys.setswitchinterval(0.0005)
    with start_server(results_folder(options), options.port) as server, suppress(KeyboardInterrupt):
        # A shell starts a background job with interrupts ignored, and `kill` should be clean too.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        lines = [f"Review at {server.address}", *(NOTE + notice for notice in server.notices)]
        print(*lines, "Decisions are saved as you make them. Ctrl+C stops.", sep="\n", flush=True)
        if not options.no_browser:
            threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
        server.wait()
    print(f"\nTo write the corrected data: {server.apply_command}")
