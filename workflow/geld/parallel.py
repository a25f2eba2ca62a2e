"""Threads for NumPy work, of which BLAS by itself shares out only the large products."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 8
"""Each holds its own temporary arrays, and more would mostly wait for the interpreter's lock."""


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, in order, on the cores that BLAS has: a job's `threads`, or `OMP_NUM_THREADS`.

    It works only a few items ahead of its reader, so memory does not grow with their number.
    """
    cores = min((library["num_threads"] for library in _blas().info()), default=1)
    workers = min(cores, _MOST_WORKERS)
    if workers == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    with _blas().limit(limits=cores // workers), ThreadPoolExecutor(workers) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def for_each(action: Callable[[Item], object], items: Iterable[Item]) -> None:
    """`in_parallel`, for actions that each fill their own part of an array."""
    deque(in_parallel(action, items), maxlen=0)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

    return ThreadpoolController().select(user_api="blas")
