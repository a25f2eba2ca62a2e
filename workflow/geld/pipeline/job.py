"""A job as a workflow script sees it, and what every script does around its work."""

import atexit
import gc
import logging
import sys
from collections.abc import Callable, ItemsView, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from geld.base.errors import cause


class Items(list[Any]):
    """A job's inputs, outputs, parameters or the like, by position and by name."""

    @classmethod
    def of(cls, values: Any, convert: Callable[[Any], Any] = lambda value: value) -> Self:
        items = cls(map(convert, values))
        vars(items).update((name, convert(value)) for name, value in values.items())
        return items

    def get(self, name: str, default: Any = None) -> Any:
        return vars(self).get(name, default)

    def __getitem__(self, key: Any) -> Any:
        return vars(self)[key] if isinstance(key, str) else super().__getitem__(key)

    def items(self) -> ItemsView[str, Any]:
        return vars(self).items()


@dataclass(frozen=True)
class Job:
    """What our scripts use of the object `snakemake`, as plain values for a forked process."""

    rule: str
    input: Items
    output: Items
    log: Items
    params: Items
    wildcards: Items
    resources: Items
    threads: int
    benchmark: str | None

    @classmethod
    def of(cls, job: Any) -> Self:
        """From the job that Snakemake hands to an executor."""
        return cls(
            rule=job.rule.name,
            input=Items.of(job.input, _paths),
            output=Items.of(job.output, _paths),
            log=Items.of(job.log, _paths),
            params=Items.of(job.params),
            wildcards=Items.of(job.wildcards),
            resources=Items.of(job.resources),
            threads=job.threads,
            benchmark=str(job.benchmark) if job.benchmark else None,
        )


def _paths(files: Any) -> str | list[str]:
    return str(files) if isinstance(files, str) else list(map(str, files))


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
