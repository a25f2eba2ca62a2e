"""What every workflow script does around its work."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from geld.errors import GeldError


@contextmanager
def logged(log: str) -> Iterator[None]:
    """Sends messages and tracebacks to the job's log, and a user's error to the terminal too."""
    logging.basicConfig(filename=log, filemode="w", format="%(asctime)s %(message)s", force=True)
    logging.captureWarnings(True)
    logger = logging.getLogger("geld")
    logger.setLevel(logging.INFO)
    try:
        yield
    except Exception as error:
        logger.exception("The job failed.")
        if isinstance(error, GeldError | OSError):
            sys.exit(f"geld: {error}")
        raise
