"""The speed of coded BER sweeps, and the same 16QAM link in Sionna."""

import math
import time
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec

import numpy as np

from ..evaluation.channels import CHANNELS
from ..evaluation.link import Link, count_errors
from ..evaluation.rates import Tally
from ..evaluation.scheme import CodedModel
from ..evaluation.workers import Workers
from ..model import Model, shipped_models
from . import Table

SWEEP_DB = (6.0, 7.0, 8.0, 9.0, 10.0)
SIONNA_BATCH_PULSES = 256  # as fast as any from 64 to 4096


def _our_sweep(name: str, channel: str, pulses: int) -> tuple[float, list[Tally]]:
    """CPU seconds for each pulse, loading the model included, and the bit errors."""
    start = time.process_time()
    link = Link(CodedModel(Model.load(name), name), channel)
    with Workers(1) as workers:
        errors = [count_errors(link, snr_db, pulses, pulses, workers).bits for snr_db in SWEEP_DB]
    return (time.process_time() - start) / pulses / len(SWEEP_DB), errors


def _sionna_sweep(batches: int, compiled: bool) -> tuple[float, list[Tally]]:
    """The same, but without the time to build or compile the link."""
    from .sionna_link import SionnaLink

    link = SionnaLink(compiled)
    link.bit_errors(SIONNA_BATCH_PULSES, 0.0)
    start, errors = time.process_time(), []
    for snr_db in SWEEP_DB:
        wrong = np.hstack([link.bit_errors(SIONNA_BATCH_PULSES, snr_db) for _ in range(batches)])
        errors.append(Tally(len(wrong), 128, np.flatnonzero(wrong), wrong[wrong > 0], 16))
    return (time.process_time() - start) / len(wrong) / len(SWEEP_DB), errors


def _agreement_row(snr_db: float, ours: Tally, theirs: Tally) -> dict[str, str]:
    # Were the links alike, Sionna's pulses would vary as ours do, which are many more.
    deviation = math.sqrt(ours.covariance(ours) / ours.pulses) / ours.trials
    deviation *= math.sqrt(1 / ours.pulses + 1 / theirs.pulses)
    return {
        "Es/N0 dB": f"{snr_db:g}",
        "gr-isac": f"{ours.rate:.2e}",
        "Sionna": f"{theirs.rate:.2e}",
        "Sionna's 95% interval": "{:.2e} to {:.2e}".format(*theirs.interval()),
        "standard deviations apart": f"{(theirs.rate - ours.rate) / deviation:+.1f}",
    }


def _beside_sionna(full: bool) -> Iterator[Table]:
    seconds, ours = _our_sweep("16qam", "awgn", 200_000)
    eager_seconds, theirs = _sionna_sweep(80 if full else 10, compiled=False)
    times = {"gr-isac": seconds, "Sionna": eager_seconds}
    rows = [_agreement_row(*point) for point in zip(SWEEP_DB, ours, theirs, strict=True)]
    yield Table("Coded BER of 16QAM in AWGN", rows)
    if full:
        times["Sionna under torch.compile"], _ = _sionna_sweep(10, compiled=True)
    rows = [
        {"link": name, "µs a pulse": f"{each * 1e6:.2f}", "times as long": f"{each / seconds:.0f}"}
        for name, each in times.items()
    ]
    yield Table(f"One core; Sionna {version('sionna-no-rt')} on torch {version('torch')}", rows)


def tables(full: bool) -> Iterator[Table]:
    rows = [
        {"model": name}
        | {channel: f"{_our_sweep(name, channel, 50_000)[0] * 1e6:.1f}" for channel in CHANNELS}
        for name in (shipped_models() if full else ["16qam"])
    ]
    yield Table("µs of one core for each pulse of a coded sweep", rows)
    if find_spec("sionna"):
        yield from _beside_sionna(full)
    else:
        yield Table("Not compared", [{"peer": "Sionna", "needs": "pip install sionna-no-rt"}])
