"""Frames on arrays, for the link's tests."""

import numpy as np
from gnuradio import isac

POWER = 0.2**2
PULSE = 160


def payload(size, seed=0):
    return np.random.default_rng([size, seed]).bytes(size)


def stream(payloads, model="16qam", pulse_format=None, gap=PULSE, **choices):
    """Frames numbered from 0, each followed by `gap` zeros."""
    frames = [
        isac.build_frame(data, model, pulse_format, sequence=number, **choices).samples
        for number, data in enumerate(payloads)
    ]
    return np.concatenate([np.pad(frame, (0, gap)) for frame in frames])


def on_air(samples, seed=0, lead=500, **settings):
    return isac.impair(np.pad(samples, (lead, 300)), seed=seed, signal_power=POWER, **settings)


def receive(samples, pulse_format=None, **options):
    receiver = isac.FrameReceiver(pulse_format, **options)
    return receiver.push(samples) + receiver.finish()


def delivered(frames):
    return [frame.payload for frame in frames if frame.ok]


def statuses(frames):
    return [frame.status for frame in frames]
