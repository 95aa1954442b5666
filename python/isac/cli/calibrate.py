"""`gr_isac calibrate`: the delay from a device's transmitter to its receiver."""

import argparse
import math
from pathlib import Path
from typing import NamedTuple

from .._native import PulseFormat
from ..files import check_free
from ..ofdm import Samples
from ..sensing import sources
from ..sensing.calibration import DELAYS_SAMPLES, MEASURED_PULSES, Calibration, measure_delay
from ..sensing.settings import LIGHT_SPEED_MPS


class Capture(NamedTuple):
    """Sent samples and their echo, from the same instant on."""

    sent: Samples
    echo: Samples
    rate_hz: float
    format: PulseFormat
    device: str | None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--tx", type=Path, metavar="SIGMF", required=True, help="a recording of what was sent")
    add("--rx", type=Path, metavar="SIGMF", required=True, help="its leakage or cable loop")
    add("--cable-ns", type=float, default=0.0, help="the delay of a cable that the radar will lack")
    add("--out", type=Path, default=Path("calibration.json"), help="(default: %(default)s)")
    add("--overwrite", action="store_true", help="replace that file")


def _recorded(sent_path: Path, echo_path: Path) -> Capture:
    with sources.recorded_pair(sent_path, echo_path, fill_gaps=True) as (sent, echo):
        start = 0
        if sources.share_a_clock(sent, echo):
            (sent_s, sent_part), (echo_s, echo_part) = (
                recording.captures[0].device_time or (0, 0.0) for recording in (sent, echo)
            )
            start = round((sent_s - echo_s + sent_part - echo_part) * sent.rate_hz)
        if start < 0:
            raise ValueError(f"{echo.path} starts {-start:,} samples after {sent.path}")
        format = sources.format_of(sent, echo)
        count = MEASURED_PULSES * format.pulse_samples
        received = echo.read(start, count + len(DELAYS_SAMPLES))
        return Capture(sent.read(0, count), received, sent.rate_hz, format, echo.hardware)


def run(args: argparse.Namespace) -> None:
    if not 0 <= args.cable_ns < math.inf:
        raise ValueError(f"--cable-ns must be 0 or more, not {args.cable_ns}")
    check_free(args.out, args.overwrite)
    capture = _recorded(args.tx, args.rx)
    measured = measure_delay(capture.sent, capture.echo, capture.format)
    delay_samples = round(measured.samples - args.cable_ns * 1e-9 * capture.rate_hz, 4)
    Calibration(delay_samples, capture.rate_hz, capture.device).save(args.out)
    range_m = delay_samples / capture.rate_hz * LIGHT_SPEED_MPS / 2
    print(
        f"delay: {delay_samples:.3f} samples at {capture.rate_hz / 1e6:g} MS/s, or {range_m:.1f} m "
        f"of range, measured at {measured.snr_db:.0f} dB SNR\n"
        f"pass `--calibration {args.out}` to `gr_isac radar`"
    )
