"""What every workflow script does around its work."""

import atexit
import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from geld.errors import GeldError

PREFIX = "geld: "
"""Starts the one line that gives the cause of a failure."""


def cause(error: BaseException) -> str:
    plain = isinstance(error, GeldError | OSError)
    return PREFIX + " ".join(
        (str(error) if plain else f"{type(error).__name__}: {error}").splitlines()
    )


@contextmanager
def logged(log: str) -> Iterator[None]:
    """Sends messages and tracebacks to the job's log, and a failure's cause to the terminal too."""
    # Collecting the libraries' objects on the way out would take a tenth of a short job.
    atexit.register(gc.freeze)
    logging.basicConfig(
        filename=log, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s", force=True
    )
    logging.captureWarnings(True)
    logger = logging.getLogger("geld")
    logger.setLevel(logging.INFO)
    try:
        yield
    except Exception as error:
        logger.exception("The job failed.\n%s", cause(error))
        sys.exit(cause(error))
