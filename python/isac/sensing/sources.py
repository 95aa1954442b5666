"""Where the radar's commands get their samples."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from gnuradio import blocks, gr

from .._native import PulseFormat
from ..recordings import Recording, recording_source
from .calibration import DELAYS_SAMPLES, MEASURED_PULSES, Calibration, Delay, measure_delay
from .scene import Scene
from .settings import AIR_FORMAT

SIMULATED_PACKETS = 256
SIMULATED_PACKET_BYTES = 1500
SIMULATED_BURST_PULSES = 31_250


@dataclass
class Source:
    """The blocks of `graph` that put out the sent samples and the echo, and what they are.

    `samples` is the most that a dwell can get, or None. `radio` is the `usrp_sink` that sends,
    and `faults` are those that one reported in a recording. `delay_samples` is the device's, if the
    source knows it. The flowgraph runs inside `running`. Any of `parts` may keep a failure in
    `error`.
    """

    graph: gr.top_block
    sent: Any
    echo: Any
    rate_hz: float
    freq_hz: float
    format: PulseFormat
    samples: int | None = None
    device: str | None = None
    radio: Any = None
    faults: list[dict[str, Any]] = field(default_factory=list)
    delay_samples: float = 0.0
    running: Callable[[], AbstractContextManager[None]] = nullcontext
    was_interrupted: bool = False
    parts: list[Any] = field(default_factory=list)

    def check(self) -> None:
        for part in self.parts:
            if error := getattr(part, "error", None):
                raise RuntimeError(str(error))


@contextmanager
def recorded_pair(
    sent_path: str | os.PathLike[str], echo_path: str | os.PathLike[str], fill_gaps: bool = False
) -> Iterator[tuple[Recording, Recording]]:
    """Both recordings, if they can be a signal and its echo."""
    with (
        Recording(sent_path, fill_gaps=fill_gaps) as sent,
        Recording(echo_path, fill_gaps=fill_gaps) as echo,
    ):
        if not math.isclose(sent.rate_hz, echo.rate_hz, rel_tol=1e-9):
            raise ValueError(
                f"the sample rates differ: {sent.path} has {sent.rate_hz:,.0f} S/s, and "
                f"{echo.path} {echo.rate_hz:,.0f}"
            )
        yield sent, echo


def format_of(sent: Recording, echo: Recording) -> PulseFormat:
    return sent.pulse_format or echo.pulse_format or AIR_FORMAT


def device_name(product: str, serial: str) -> str:
    return f"{product} {serial}"


def device_of(recording: Recording) -> str | None:
    """A radio's own recordings state its gain too in `hardware`."""
    if "serial" in recording.fields:
        return device_name(recording.fields.get("product", ""), recording.fields["serial"])
    return recording.hardware


def _delay_of(recording: Recording) -> float:
    delay_samples = recording.fields.get("delay_samples", 0.0)
    if not isinstance(delay_samples, int | float):
        raise ValueError(f"{recording.path}: isac:delay_samples must be a number")
    return delay_samples


def _faults_of(recording: Recording) -> list[dict[str, Any]]:
    try:
        times = [fault["device_time"] for fault in recording.fields.get("faults", [])]
        return [{"device_time": (int(t[0]), float(t[1]))} for t in times if t]
    except (TypeError, ValueError, LookupError, OverflowError):
        raise ValueError(f"{recording.path}: isac:faults must be a list of device times") from None


def share_a_clock(sent: Recording, echo: Recording) -> bool:
    """Whether device times, rather than a common start, say how the two lie in time."""
    return all(capture.device_time for capture in (*sent.captures, *echo.captures))


def _echo_of_first_burst(sent: Recording, echo: Recording) -> float:
    """The echo's sample, a fractional one after an overflow, at which `sent` starts."""
    if not share_a_clock(sent, echo):
        return 0
    sent_s, sent_part = sent.captures[0].device_time or (0, 0.0)
    leads = [
        (sent_s - seconds + sent_part - part) * sent.rate_hz
        for seconds, part in (capture.device_time or (0, 0.0) for capture in echo.captures)
    ]
    if round(leads[0]) < 0:
        raise ValueError(f"{echo.path} starts {-round(leads[0]):,} samples after {sent.path}")
    return [s + n for s, n in zip(echo.capture_starts, leads, strict=True) if round(n) >= 0][-1]


def recorded_delay(
    sent_path: str | os.PathLike[str], echo_path: str | os.PathLike[str]
) -> tuple[Delay, Calibration]:
    """The strongest static path at the recordings' start, and the same as a calibration."""
    with recorded_pair(sent_path, echo_path, fill_gaps=True) as (sent, echo):
        exact = _echo_of_first_burst(sent, echo)
        start, format = round(exact), format_of(sent, echo)
        count = MEASURED_PULSES * format.pulse_samples
        # After a gap the samples may lie on another grid.
        gaps = [s for s, c in zip(echo.capture_starts, echo.captures, strict=True) if c.gap]
        unbroken = min([count + len(DELAYS_SAMPLES), *(s - start for s in gaps if s > start)])
        delay = measure_delay(sent.read(0, count), echo.read(start, unbroken), format)
        delay = delay._replace(samples=delay.samples + start - exact)
        return delay, Calibration(delay.samples, sent.rate_hz, device_of(echo))


def _frequency_hz(sent: Recording, echo: Recording) -> float:
    stated = [recording.frequency_hz for recording in (sent, echo)]
    for recording, frequency_hz in zip((sent, echo), stated, strict=True):
        if not frequency_hz or frequency_hz < 0:
            raise ValueError(
                f"{recording.path} states no carrier frequency (core:frequency), and velocities "
                "depend on it; `gr_isac transmit` records the one given as --freq"
            )
    sent_hz, echo_hz = map(float, filter(None, stated))
    if not math.isclose(sent_hz, echo_hz, rel_tol=1e-7):
        raise ValueError(
            f"the carrier frequencies differ: {sent.path} has {sent_hz:,.0f} Hz, and {echo.path} "
            f"{echo_hz:,.0f}"
        )
    return echo_hz


def _count_time_from_start(recording: Recording) -> None:
    """The radar learns of gaps through times, which a recording need not state."""
    unrecorded = np.cumsum([0] + [capture.gap for capture in recording.captures[1:]]).tolist()
    recording.captures = [
        replace(capture, device_time=(0, (start + missing) / recording.rate_hz))
        for capture, start, missing in zip(
            recording.captures, recording.capture_starts, unrecorded, strict=True
        )
    ]


def _longest_burst(sent: Recording) -> int:
    """Each capture is a burst, and no dwell spans two."""
    return int(np.diff([*sent.capture_starts, sent.samples]).max())


@contextmanager
def recorded(
    sent_path: str | os.PathLike[str], echo_path: str | os.PathLike[str]
) -> Iterator[Source]:
    with recorded_pair(sent_path, echo_path) as (sent, echo):
        freq_hz = _frequency_hz(sent, echo)
        if not share_a_clock(sent, echo):
            _count_time_from_start(sent)
            _count_time_from_start(echo)
        players = recording_source(sent), recording_source(echo)
        yield Source(
            gr.top_block("isac_radar"),
            *players,
            sent.rate_hz,
            freq_hz,
            format_of(sent, echo),
            min(_longest_burst(sent), echo.samples),
            device_of(echo),
            faults=_faults_of(sent),
            delay_samples=_delay_of(echo),
            parts=list(players),
        )


@contextmanager
def received(path: str | os.PathLike[str]) -> Iterator[Source]:
    """A recording without what was sent."""
    with Recording(path) as echo:
        if not share_a_clock(echo, echo):
            _count_time_from_start(echo)
        player = recording_source(echo)
        about = echo.rate_hz, _frequency_hz(echo, echo), format_of(echo, echo), echo.samples
        yield Source(gr.top_block("isac_radar"), None, player, *about, parts=[player])


@contextmanager
def simulated(scene: Scene, model: str, seconds: float) -> Iterator[Source]:
    """The real transmitter, with random packets and then filler, in front of `scene`."""
    from ..blocks.radar import scene_simulator
    from ..blocks.transmitter import transmitter

    if not 0 < seconds <= 1e6:
        raise ValueError(f"seconds must be above 0 and at most a million, not {seconds}")
    samples = round(seconds * scene.rate_hz)
    sender = transmitter(
        model, burst_pulses=SIMULATED_BURST_PULSES, queue_packets=SIMULATED_PACKETS
    )
    random = np.random.default_rng(scene.seed)
    for _ in range(SIMULATED_PACKETS):
        sender.send(random.bytes(SIMULATED_PACKET_BYTES))
    graph = gr.top_block("isac_radar")
    sent, echo = blocks.head(gr.sizeof_gr_complex, samples), scene_simulator(scene)
    sent.set_min_output_buffer(0, 1 << 17)
    graph.connect(sender, sent, echo)
    format = sender.pulse_format
    yield Source(graph, sent, echo, scene.rate_hz, scene.freq_hz, format, samples, parts=[sender])
