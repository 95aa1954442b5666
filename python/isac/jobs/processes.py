"""Worker processes on this machine, which never outlive the command."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

from tqdm import tqdm


def _follow_parent(alive: Connection) -> None:
    """Ends this worker, even in the middle of a job, once the other end of the pipe closes."""

    def watch() -> None:
        alive.poll(None)
        os._exit(1)

    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a killed worker would leak
    threading.Thread(target=watch, daemon=True).start()


class Processes(ProcessPoolExecutor):
    """Shutting down abandons the jobs that are running."""

    def __init__(self, count: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._alive, self._held = context.Pipe(duplex=False)
        super().__init__(count, context, _follow_parent, (self._alive,))

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        # Workers start here and inherit the mask, so Ctrl-C reaches only the command.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return super().submit(function, *args, **kwargs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for worker in list((self._processes or {}).values()):
            worker.kill()  # one that is still importing does not watch the pipe yet
        super().shutdown(wait, cancel_futures=cancel_futures)
        self._held.close()
        self._alive.close()
