"""Where jobs run: in the caller, on threads, on processes or on a cluster."""

import os
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import TYPE_CHECKING, Any, Self

from .identity import RUNNING, TRAINING, Job
from .processes import Processes

if TYPE_CHECKING:
    from .cluster import Cluster

WAIT_S = 5.0
MAX_WAIT_S = 7 * 86400
MAX_WORKERS = 4096
_POLL_S = 0.1


class Pool:
    """The workers of a Dask `scheduler`; or else `workers` here, by default one for each core.

    `wait_s` is how long the scheduler may be absent at first, or without workers at any time.
    Local workers are threads, or with `training` processes: threads share torch's random numbers.
    """

    def __init__(
        self,
        workers: int | None = None,
        scheduler: str | None = None,
        wait_s: float = WAIT_S,
        training: bool = False,
    ) -> None:
        self._count = len(os.sched_getaffinity(0)) if workers is None else workers
        if not isinstance(self._count, int) or not 1 <= self._count <= MAX_WORKERS:
            raise ValueError(f"workers must be an integer from 1 to {MAX_WORKERS}, not {workers!r}")
        if not 0 < wait_s <= MAX_WAIT_S:
            raise ValueError(f"wait_s must be above 0 and at most {MAX_WAIT_S}, not {wait_s!r}")
        self._failure: BaseException | None = None
        self._cluster: Cluster | None = None
        self._executor: Executor | None = None
        if scheduler is not None:
            if workers is not None:
                raise ValueError("give workers or a scheduler, not both: a cluster has its own")
            if not (isinstance(scheduler, str) and scheduler):
                raise ValueError(f"scheduler must be like tcp://host:8786, not {scheduler!r}")
            from . import cluster  # only this needs Dask

            packages = (RUNNING, TRAINING) if training else (RUNNING,)
            self._cluster = cluster.Cluster(scheduler, wait_s, packages, self._fail)
        elif self._count > 1:
            self._executor = (Processes if training else ThreadPoolExecutor)(self._count)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._cluster:
            self._cluster.close()
        if self._executor:
            self._executor.shutdown(cancel_futures=True)

    @property
    def is_remote(self) -> bool:
        return self._cluster is not None

    @property
    def slots(self) -> int:
        """How many jobs run at once."""
        return self._cluster.slots if self._cluster else self._count

    @property
    def depth(self) -> int:
        """How many jobs to have submitted at a time, so that no worker waits for the caller."""
        return 2 * self.slots if self._cluster else self._count + (self._count > 1)

    def submit(self, job: Job) -> Future[Any]:
        """With one local worker, this runs the job."""
        if self._cluster:
            return self._cluster.submit(job)
        if self._executor:
            return self._executor.submit(job)
        future: Future[Any] = Future()
        future.set_result(job())
        return future

    def first_done(self, futures: Collection[Future[Any]]) -> Future[Any]:
        while self._failure is None:
            # `wait` overlooks a future that the cluster cancelled.
            for future in futures:
                if future.done():
                    return future
            wait(futures, _POLL_S, FIRST_COMPLETED)
        raise self._failure

    def result(self, future: Future[Any]) -> Any:
        self.first_done([future])
        try:
            return self._cluster.result(future) if self._cluster else future.result()
        except BrokenProcessPool:
            raise RuntimeError(
                "a worker died, maybe short of memory; run again to resume"
            ) from None

    def together(self, steps: Sequence[Callable[[], Any]], limit: int = 16) -> list[Any]:
        """The results of steps that submit jobs. Up to `limit` of them run side by side, since one
        that waits for each result before it asks for the next cannot keep several workers busy."""
        limit = min(limit, len(steps), limit if self._cluster else self._count)
        if limit <= 1:
            return [step() for step in steps]
        with ThreadPoolExecutor(limit) as threads:
            try:
                futures = [threads.submit(step) for step in steps]
                waiting = set(futures)
                while waiting:
                    waiting.remove(done := self.first_done(waiting))
                    done.result()
            except BaseException as error:
                self._fail(error)
                threads.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]

    def _fail(self, error: BaseException) -> None:
        """Every thread that waits for a result raises the first failure."""
        self._failure = self._failure or error
