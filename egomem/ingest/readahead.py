"""Run a producer in a thread of its own, a bounded distance ahead of its consumer."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def read_ahead(items: Iterator[Item], depth: int) -> Generator[Item, None, None]:
    """Yield `items`, none of which may be None. The producer's errors are raised here, in their turn."""
    worker = ThreadPoolExecutor(1)
    try:
        waiting: deque[Future[Item | None]] = deque(worker.submit(next, items, None) for _ in range(depth))
        while (item := waiting.popleft().result()) is not None:
            waiting.append(worker.submit(next, items, None))
            yield item
    finally:
        worker.shutdown(cancel_futures=True)
