"""Share two cores well: work a bounded distance ahead in other threads, and keep idle ones quiet."""

import ctypes
import platform
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import repeat
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

STOP_WITHIN_S = 15

_limiting_blas = threading.Lock()


def map_ahead(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int, depth: int
) -> Generator[Result, None, None]:
    """Like `map`. Results and errors come in their items' order."""
    pool = ThreadPoolExecutor(workers)
    waiting: deque[Future[Result]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) >= depth:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def read_ahead(items: Iterator[Item], depth: int) -> Generator[Item, None, None]:
    """Run the iterator itself in a thread. None of its items may be None."""
    with closing(map_ahead(lambda source: next(source, None), repeat(items), 1, depth)) as results:
        while (item := next(results)) is not None:
            yield item


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy's idle threads spin between its small products, and take a core from the models.

    The count is the whole process's, so only one call at a time sets it and puts it back. A second would take
    the first's limit for the program's own count.
    """
    if not _limiting_blas.acquire(blocking=False):
        yield
        return
    try:
        with ThreadpoolController().select(user_api="blas").limit(limits=1):
            yield
    finally:
        _limiting_blas.release()


def return_freed_memory() -> None:
    """glibc keeps what each of the table reader's threads has freed, which adds up over many questions."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def in_background(work: Callable[[threading.Event], None]) -> Iterator[None]:
    """For as long as the block lasts. The event then tells the work to stop."""
    stopping = threading.Event()
    thread = threading.Thread(target=work, args=(stopping,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(STOP_WITHIN_S)
