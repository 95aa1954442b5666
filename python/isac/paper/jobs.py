"""Independent jobs whose results are kept in a folder, so that an interrupted run resumes."""

import hashlib
import json
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from ..display.figure import replacing
from ..model import Model

Label = TypeVar("Label", bound=Hashable)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class Job:
    """`function(**settings)`. The result is JSON data; so are the settings, or else `Model`s."""

    def __init__(self, function: Callable[..., Any], **settings: Any) -> None:
        self.function, self.settings = function, settings

    @cached_property
    def description(self) -> str:
        """All that the result depends on. A model's info holds the checksums of its graphs."""

        def identify(model: Model) -> str:
            return f"{model.name} {_digest(model.info | {'figures': None})}"

        return json.dumps(self.settings, sort_keys=True, default=identify)

    @property
    def file_name(self) -> str:
        return f"{self.function.__name__}-{_digest(self.description)}.json"


def _is_done(path: Path) -> bool:
    try:
        return "result" in json.loads(path.read_text())
    except (FileNotFoundError, ValueError, TypeError):
        return False


def run_jobs(
    jobs: Mapping[Label, Job], folder: Path, executor: Executor | None, progress: str | None = None
) -> dict[Label, Any]:
    """Each job's result. Those that `folder` lacks are run on `executor`, or else one by one."""
    by_path = {folder / job.file_name: job for job in jobs.values()}
    missing = [path for path in by_path if not _is_done(path)]
    futures = {}
    if executor is None:
        finished = ((path, by_path[path].function(**by_path[path].settings)) for path in missing)
    else:
        futures = {
            executor.submit(by_path[path].function, **by_path[path].settings): path
            for path in missing
        }
        finished = ((futures[future], future.result()) for future in as_completed(futures))
    counts = {"total": len(by_path), "initial": len(by_path) - len(missing)}
    try:
        for path, result in tqdm(finished, progress, unit="job", disable=not progress, **counts):
            record = {"settings": json.loads(by_path[path].description), "result": result}
            with replacing(path) as staged:
                staged.write_text(json.dumps(record))
    finally:
        for future in futures:
            future.cancel()
    return {
        label: json.loads((folder / job.file_name).read_text())["result"]
        for label, job in jobs.items()
    }


def _follow_parent(alive: Any) -> None:
    """Ends this worker, even in the middle of a job, once the other end of the pipe closes."""

    def watch() -> None:
        alive.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def process_pool(workers: int | None = None) -> Iterator[Executor | None]:
    """By default a process for each core; None if one worker is asked for.

    Threads would not do: those of a process share torch's random numbers.
    """
    count = len(os.sched_getaffinity(0)) if workers is None else workers
    if not 1 <= count <= 1024:
        raise ValueError(f"workers must be from 1 to 1024, not {count}")
    if count == 1:
        yield None
        return
    context = multiprocessing.get_context("spawn")
    alive, held = context.Pipe(duplex=False)
    with alive, held, ProcessPoolExecutor(count, context, _follow_parent, (alive,)) as pool:
        try:
            yield pool
        except BaseException:
            held.close()
            raise
