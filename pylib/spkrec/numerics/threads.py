"""Threads within one job."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    """The threads granted to this job: launchers set OMP_NUM_THREADS."""
    granted = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(int(granted), core_count())) if granted.isdigit() else core_count()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """For products whose last bits must not depend on the threads: BLAS rounds by how it shares out work."""
    return _blas().limit(limits=1) if thread_count() > 1 else nullcontext()


_worker = threading.local()


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on the granted threads, each with one BLAS thread, holding only a few items at a time.

    Results keep their order, so sums over them do not depend on the number of threads.
    """
    threads = 1 if hasattr(_worker, "busy") else thread_count()
    remaining = iter(items)
    head = list(islice(remaining, 2)) if threads > 1 else []
    if len(head) < 2:
        yield from map(function, chain(head, remaining))
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "busy", True))
    with one_blas_thread(), pool:
        pending = deque(pool.submit(function, item) for item in head)
        head.clear()
        for item in remaining:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def for_each(function: Callable[[Item], object], items: Iterable[Item]) -> None:
    """`ordered_map` for functions that fill in their own part of a shared array."""
    deque(ordered_map(function, items), maxlen=0)


def read_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Fetch the next item while the caller works on this one, if there is a second thread to do it."""
    if thread_count() == 1:
        yield from items
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(list, islice(items, 1))
        while fetched := coming.result():
            coming = reader.submit(list, islice(items, 1))
            yield fetched.pop()


def batched(items: Iterable[Item], size: float, weight: Callable[[Item], float]) -> Iterator[list[Item]]:
    """Consecutive items, in lists that each reach a total weight of `size`."""
    batch: list[Item] = []
    total = 0.0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= size:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch
