"""Runs jobs on several cores, and hands their results back in order.

A job is a pure function of picklable arguments, and callers decide when to stop from the ordered
results alone. So no figure depends on how many workers there are, or where.
"""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Self, TypeVar

import numpy as np
from tqdm import tqdm

Result = TypeVar("Result")
# A batch has this many symbols, so that its arrays stay in a core's cache.
BATCH_SYMBOLS = 1 << 15
BATCHES_PER_JOB = 8


def batches(pulses: range, carriers: int) -> Iterator[range]:
    """Cuts a job's pulses into the batches that are drawn and simulated at once."""
    size = BATCH_SYMBOLS // carriers
    return (pulses[start : start + size] for start in range(0, len(pulses), size))


def jobs(pulses: int, carriers: int) -> Iterator[range]:
    """Cuts pulses into jobs of whole batches. The first are short, since a few often suffice."""
    batch = BATCH_SYMBOLS // carriers
    start = 0
    while start < pulses:
        size = min(max(start, batch), BATCHES_PER_JOB * batch)
        yield range(start, min(start + size, pulses))
        start += size


def bit_source(seed: int, batch: range) -> np.random.Generator:
    """A batch's data: the same for every model and SNR."""
    return np.random.default_rng([seed, batch.start])


class Workers:
    """`count` threads, by default one for each core; or `count` jobs at a time on `executor`."""

    def __init__(
        self, count: int | None = None, executor: Executor | None = None, progress: bool = False
    ) -> None:
        self._count = len(os.sched_getaffinity(0)) if count is None else count
        if not isinstance(self._count, int) or not 1 <= self._count <= 4096:
            raise ValueError(f"workers must be an integer from 1 to 4096, not {count!r}")
        self._threads = ThreadPoolExecutor(self._count)
        self._executor = executor or self._threads
        self._inline = executor is None and self._count == 1
        self._progress = tqdm(
            unit=" pulses", unit_scale=True, leave=False, disable=not progress, mininterval=0.2
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._threads.shutdown(cancel_futures=True)
        self._progress.close()

    def map(
        self, task: str, job: Callable[[range], Result], pulses: Iterable[range]
    ) -> Generator[Result, None, None]:
        """`job` of each range of pulses. Those that the caller does not wait for are cancelled."""
        self._progress.set_description("".join(filter(str.isprintable, task)), refresh=False)
        pending: deque[tuple[int, Future[Result]]] = deque()

        def oldest() -> Result:
            count, future = pending.popleft()
            self._progress.update(count)
            return future.result()

        try:
            for part in pulses:
                if self._inline:
                    self._progress.update(len(part))
                    yield job(part)
                    continue
                pending.append((len(part), self._executor.submit(job, part)))
                if len(pending) > self._count:
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            for _, future in pending:
                future.cancel()
