"""The radar at a receiver whose clock and oscillator run free of the transmitter's."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Samples
from ..impairments import impair
from ..link.frames import build_frame
from ..link.receiving import FrameReceiver
from .dwell import Dwell
from .processing import RadarProcessor
from .settings import RadarSettings

MARGIN_SAMPLES = 32  # for the resampler to settle
OFF_GRID_SAMPLES = 0.25
LONGEST_FRAME_SAMPLES = 1 << 22  # that is kept while the receiver has not yet delivered it
MOST_PPM = 500


def transmit_grid(frames: list[Any]) -> tuple[float, float, NDArray[np.float64]]:
    """Frames start on whole samples of the transmitter. Returns where its sample 0 arrived, the
    received samples for each of its own, and each frame's start by its count."""
    arrivals = np.array([frame.offset + frame.fraction for frame in frames])
    ppm = np.median([frame.clock_offset_ppm for frame in frames])
    ratio = 1 + 1e-6 * float(np.clip(ppm, -MOST_PPM, MOST_PPM))
    if len(frames) == 1:
        return arrivals[0], ratio, np.zeros(1)
    steps = np.diff(arrivals)
    short = steps[steps <= np.median(steps)]  # too short to be miscounted by a sample
    ratio = float(np.median(short / np.round(short / ratio)))
    counts = np.cumsum([0, *np.round(steps / ratio)])
    ratio, first = np.polyfit(counts, arrivals - arrivals[0], 1)
    return arrivals[0] + first, float(ratio), counts


def lock_to(sent: Samples, received: Samples) -> Samples:
    """A frame's received pulses, over the direct path's gain and its steady turn."""
    gains = np.einsum("pn,pn->p", received, sent.conj())
    pulses = np.arange(len(sent)) - (len(sent) - 1) / 2
    turn = np.polyfit(pulses, np.unwrap(np.angle(gains)), 1)[0]
    across = np.exp(-1j * turn * pulses)
    within = np.exp(-1j * turn * np.linspace(-0.5, 0.5, sent.shape[1]))
    gain = gains @ across / np.vdot(sent, sent).real
    locked: Samples = (
        received * (across / gain).astype(np.complex64)[:, None] * within.astype(np.complex64)
    )
    return locked


class BistaticProcessor:
    """Received samples in, dwells out. The packets that decode are the reference.

    Range is half of what an echo's path is longer than the strongest path, velocity is that range's
    rate of change, and levels are over the strongest path.
    """

    def __init__(self, settings: RadarSettings) -> None:
        self.settings = settings
        self.receiver = FrameReceiver(settings.format, sample_rate=settings.rate_hz)
        self.start_s = 0.0
        """The time of the stream's first sample."""
        self.used_frames = 0
        self._processor = RadarProcessor(settings)
        self._frames: list[Any] = []
        self._chunks: list[Samples] = []
        self._first = self._end = 0  # of the chunks, in the stream

    def push(self, samples: Samples) -> list[Dwell]:
        """Keeps `samples` for a while, so the caller must not change them."""
        self._chunks.append(samples)
        self._end += len(samples)
        dwells = self._take(self.receiver.push(samples))
        length = self.settings.format.pulse_samples
        undelivered = self._end - LONGEST_FRAME_SAMPLES
        if self._frames and self._frames[0].offset + self.settings.pulses * length < undelivered:
            dwells += self._form()
        needed = (self._frames[0].offset if self._frames else undelivered) - 2 * MARGIN_SAMPLES
        while self._chunks and self._first + len(self._chunks[0]) <= needed:
            self._first += len(self._chunks.pop(0))
        return dwells

    def finish(self) -> list[Dwell]:
        """Ends the stream, as a gap must. A new one may follow."""
        dwells = self._take(self.receiver.finish()) + self._form()
        self._chunks, self._first, self._end = [], 0, 0
        return dwells

    def _take(self, frames: list[Any]) -> list[Dwell]:
        dwells = []
        length = self.settings.format.pulse_samples
        for frame in frames:
            if not frame.ok or frame.offset < self._first - 1:
                continue
            end = frame.offset + frame.pulses * length
            if self._frames and end - self._frames[0].offset > self.settings.pulses * length:
                dwells += self._form()
            self._frames.append(frame)
        return dwells

    def _resampled(self, first: float, ratio: float, count: int, offset_hz: float) -> Samples:
        """`count` samples at the transmitter's rate and frequency, from the arrival `first` on."""
        start = int(np.ceil(first)) - MARGIN_SAMPLES
        samples = np.zeros(int(count * max(ratio, 1)) + 3 * MARGIN_SAMPLES, np.complex64)
        place = self._first - start
        for chunk in self._chunks:
            part = chunk[max(-place, 0) : max(len(samples) - place, 0)]
            samples[max(place, 0) :][: len(part)] = part
            place += len(chunk)
        return impair(
            samples,
            rate_hz=self.settings.rate_hz,
            delay_samples=float(np.ceil(first) - first),
            clock_offset_ppm=1e6 * (1 / ratio - 1),
            carrier_offset_hz=-offset_hz,
        )[MARGIN_SAMPLES:]

    def _rebuilt(self, frame: Any) -> Samples:
        return build_frame(
            frame.payload,
            self.receiver.model_of(frame),
            self.settings.format,
            sequence=frame.sequence,
            snr_db=frame.operating_point,
            code=frame.code,
        ).samples.reshape(frame.pulses, -1)

    def _form(self) -> list[Dwell]:
        frames, self._frames = self._frames, []
        if not frames:
            return []
        length = self.settings.format.pulse_samples
        first, ratio, counts = transmit_grid(frames)
        # A frame moves to the nearest pulse, which is too little to turn an echo's phase.
        pulses = round(counts[-1] / length) + frames[-1].pulses
        offset_hz = float(np.median([frame.frequency_offset_hz for frame in frames]))
        received = self._resampled(first, ratio, (pulses + 1) * length, offset_hz)
        sent, echo = np.zeros((2, pulses, length), np.complex64)
        used = 0
        for frame, count in zip(frames, counts.astype(int).tolist(), strict=True):
            rows = slice(round(count / length), round(count / length) + frame.pulses)
            off_grid = abs(frame.offset + frame.fraction - first - ratio * count)
            if off_grid < OFF_GRID_SAMPLES and rows.stop <= pulses:
                sent[rows] = self._rebuilt(frame)
                own = received[count : count + frame.pulses * length].reshape(-1, length)
                echo[rows] = lock_to(sent[rows], own)
                used += 1
        self.used_frames += used
        dwells = []
        for dwell in self._processor.dwells(sent, echo) if used else ():
            time_s = self.start_s + float(first) / self.settings.rate_hz + dwell.time_s
            found = [one._replace(time_s=time_s) for one in dwell.detections]
            dwells.append(replace(dwell, time_s=time_s, detections=found))
        return dwells
