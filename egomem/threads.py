"""Do work in other threads, a bounded distance ahead of whoever takes the results."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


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
    results = map_ahead(lambda source: next(source, None), repeat(items), 1, depth)
    try:
        while (item := next(results)) is not None:
            yield item
    finally:
        results.close()
