"""Where the radar's commands get their samples."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from gnuradio import blocks, gr

from .._native import PulseFormat
from ..recordings import Recording, recording_source
from .scene import Scene
from .settings import AIR_FORMAT

SIMULATED_PACKETS = 256
SIMULATED_PACKET_BYTES = 1500
SIMULATED_BURST_PULSES = 31_250


@dataclass
class Source:
    """The blocks of `graph` that put out the sent samples and the echo, and what they are.

    `samples` is the most that a dwell can get, or None. `faults` is a block with a port
    `async_msgs`. Any of `parts` may keep a failure in `error`.
    """

    graph: gr.top_block
    sent: Any
    echo: Any
    rate_hz: float
    freq_hz: float
    format: PulseFormat
    samples: int | None = None
    device: str | None = None
    faults: Any = None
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


def share_a_clock(sent: Recording, echo: Recording) -> bool:
    """Whether device times, rather than a common start, say how the two lie in time."""
    return all(capture.device_time for capture in (*sent.captures, *echo.captures))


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
            echo.hardware,
            parts=list(players),
        )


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
