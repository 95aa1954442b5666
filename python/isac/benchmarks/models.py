"""The time that each shipped model takes for a pulse."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..model import Model, shipped_models
from . import Table
from .timing import seconds_per_call


def _row(name: str, batches: tuple[int, ...]) -> dict[str, str]:
    model, row = Model.load(name), {"model": name}
    bits = np.random.default_rng(0).integers(0, 2, (max(batches), model.bits_per_pulse), np.uint8)
    calls = {f"map {pulses}": (partial(model.map, bits[:pulses]), pulses) for pulses in batches}
    calls[f"demap {len(bits)}"] = partial(model.demap, model.map(bits), 0.1), len(bits)
    for column, (call, pulses) in calls.items():
        row[column] = f"{seconds_per_call(call, 0.1) / pulses * 1e6:.2f}"
    return row


def tables(full: bool) -> Iterator[Table]:
    batches = (1, 16, 256, 4096) if full else (1, 256)
    yield Table(
        "µs of CPU time for each pulse, by the number of pulses in a call",
        [_row(name, batches) for name in shipped_models()],
    )
