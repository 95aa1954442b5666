"""How evaluations scale over threads, and over Dask workers on this machine."""

import os
import time
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from ..evaluation import evaluate
from . import Table
from .timing import ALL_CORES

MODEL = "balanced"
PULSES_A_CORE = 400_000
WARM_UP: dict[str, Any] = {"measures": "curves", "snr_db": 9, "max_pulses": 1}


def _loads(full: bool) -> dict[str, dict[str, Any]]:
    pulses = PULSES_A_CORE * min(len(ALL_CORES), 4) * (5 if full else 1)
    return {
        f"one SNR, {pulses:,} coded pulses": {
            "measures": "curves",
            "snr_db": 12,
            "errors": 10**5,
            "max_pulses": pulses,
        },
        "every measure, with the defaults": {},
    }


class _Timings:
    """Rows by load. The first row of each is the one that the others are compared with."""

    def __init__(self, full: bool) -> None:
        self._loads = _loads(full)
        self._first: dict[str, tuple[float, str]] = {}
        self.rows: dict[str, list[dict[str, str]]] = {title: [] for title in self._loads}

    def take(self, where: str, process: Any = None, **options: Any) -> None:
        def overhead_s() -> float:
            return time.process_time() + sum(process.cpu_times()[:2]) if process else 0.0

        evaluate(MODEL, **WARM_UP, **options)
        for title, settings in self._loads.items():
            began, overhead_before_s = time.perf_counter(), overhead_s()
            figures = evaluate(MODEL, **settings, **options).to_json()
            seconds, spent_s = time.perf_counter() - began, overhead_s() - overhead_before_s
            first_s, first_figures = self._first.setdefault(title, (seconds, figures))
            self.rows[title].append(
                {
                    "on": where,
                    "seconds": f"{seconds:.2f}",
                    "speed-up": f"{first_s / seconds:.2f}",
                    "CPU s of scheduler and command": f"{spent_s:.2f}" if process else "-",
                    "same figures": "yes" if figures == first_figures else "NO",
                }
            )


def _time_workers(timings: _Timings, counts: list[int]) -> None:
    import psutil  # comes with Dask

    from .local_cluster import LocalCluster

    with LocalCluster() as cluster:
        scheduler = psutil.Process(cluster.scheduler.pid)
        for count in counts:
            cluster.add_workers(count - len(cluster.workers))
            cluster.client.run(evaluate, MODEL, workers=1, **WARM_UP)  # their imports
            timings.take(f"Dask workers: {count}", scheduler, scheduler=cluster.address)


def tables(full: bool) -> Iterator[Table]:
    os.sched_setaffinity(0, ALL_CORES)
    cores = len(ALL_CORES)
    counts = sorted({cores, *(1 << power for power in range(cores.bit_length() if full else 1))})
    timings = _Timings(full)
    for count in counts:
        timings.take(f"threads: {count}", workers=count)
    if find_spec("distributed"):
        _time_workers(timings, counts)
    else:
        yield Table("Not measured", [{"on": "Dask workers", "needs": "pip install distributed"}])
    for title, rows in timings.rows.items():
        yield Table(f"Evaluating {MODEL} on {cores} cores: {title}", rows)
