"""Threads for NumPy work, of which BLAS by itself shares out only the large products."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 8
"""Each holds its own temporary arrays, and more would mostly wait for the interpreter's lock."""

_allowance = threading.local()
"""Its attribute `cores` is set in a thread that may use only a part of the machine."""


def in_parallel(
    function: Callable[[Item], Result], items: Iterable[Item], cores: int | None = None
) -> Iterator[Result]:
    """`map`, in order, by default on `available_cores`.

    It works only a few items ahead of its reader, so memory does not grow with their number.
    """
    cores = cores or available_cores()
    workers = min(cores, _MOST_WORKERS)
    if workers == 1:
        yield from map(function, items)
        return
    share, items = cores // workers, iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:  # Starting a thread would take longer than many a single item.
        with _blas().limit(limits=share):
            results = list(map(function, first))
        yield from results
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers, initializer=setattr, initargs=(_allowance, "cores", share))
    with _blas().limit(limits=share), pool:
        for item in chain(first, items):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def for_each(action: Callable[[Item], object], items: Iterable[Item]) -> None:
    """`in_parallel`, for actions that each fill their own part of an array."""
    deque(in_parallel(action, items), maxlen=0)


@contextmanager
def serial_blas() -> Iterator[int]:
    """Keeps the number of cores out of the last digits, and yields it for `in_parallel`.

    It reaches only the libraries that are already imported, and SciPy brings its own BLAS.
    """
    cores = available_cores()
    with _blas_after(len(sys.modules)).limit(limits=1):
        yield cores


@contextmanager
def limited_to(cores: int) -> Iterator[None]:
    """Keeps this thread's work, and that of the libraries already imported, to so many cores."""
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

    before = getattr(_allowance, "cores", sys.maxsize)
    _allowance.cores = cores
    try:
        with threadpool_limits(cores):
            yield
    finally:
        _allowance.cores = before


def available_cores() -> int:
    """As many as BLAS may use, which is a job's `threads` or else all.

    Apple's BLAS cannot be asked, so there the variable that limits it tells the number.
    """
    counts = [int(library["num_threads"]) for library in _blas().info()]
    if not counts:
        counts = [int(os.environ.get("VECLIB_MAXIMUM_THREADS") or os.cpu_count() or 1)]
    return min(*counts, getattr(_allowance, "cores", counts[0]))


@cache
def _blas() -> Any:
    return _blas_after(len(sys.modules))


@lru_cache(maxsize=1)
def _blas_after(n_modules: int) -> Any:
    """The search for the loaded libraries is slow, and only an import can have added one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
