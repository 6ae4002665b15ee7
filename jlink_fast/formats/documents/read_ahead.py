"""Reading on a thread of its own, while the model loads and results are written."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

BATCHES_AHEAD = 8
Batch = TypeVar("Batch")


@contextmanager
def reading_ahead(batches: Iterator[Batch]) -> Iterator[Iterator[Batch]]:
    """Yields the same batches, and raises the same error, but reads in another thread.

    Closing it waits for the current read to end, so do not use it on a pipe.
    """
    reader = ThreadPoolExecutor(1)
    pending = deque(reader.submit(next, batches, None) for _ in range(BATCHES_AHEAD))

    def in_order() -> Iterator[Batch]:
        while (batch := pending.popleft().result()) is not None:
            pending.append(reader.submit(next, batches, None))
            yield batch

    try:
        yield in_order()
    finally:
        reader.shutdown(cancel_futures=True)
