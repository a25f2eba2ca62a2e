"""What every workflow script does around its work."""

import atexit
import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from geld.base.errors import cause


@contextmanager
def running(script: dict[str, Any]) -> Iterator[Any]:
    """The job that Snakemake has put among a script's globals.

    Messages and tracebacks go to its log, and a failure's cause to the terminal too.
    """
    job = script["snakemake"]
    # Collecting the libraries' objects on the way out would take a tenth of a short job.
    atexit.register(gc.freeze)
    logging.basicConfig(
        filename=job.log[0],
        filemode="w",
        encoding="utf-8",
        format="%(asctime)s %(message)s",
        force=True,
    )
    logging.captureWarnings(True)
    logger = logging.getLogger("geld")
    logger.setLevel(logging.INFO)
    try:
        yield job
    except Exception as error:
        logger.exception("The job failed.\n%s", cause(error))
        sys.exit(cause(error))
