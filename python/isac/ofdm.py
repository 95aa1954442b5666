"""The OFDM link on NumPy arrays, one pulse to a row, by the same kernels as the blocks."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._native import PulseFormat
from .arrays import Samples, complex_rows

DEFAULT_FORMAT = PulseFormat()


def ofdm_modulate(symbols: ArrayLike, format: PulseFormat = DEFAULT_FORMAT) -> Samples:
    """Symbols [P, carriers] in FFT order to pulses [P, pulse_samples].

    A body has the mean power of its symbols. `PulseFormat(carriers, guard=0)` gives bodies alone.
    """
    rows = complex_rows("symbols", symbols, format.carriers)
    pulses = np.empty((len(rows), format.pulse_samples), np.complex64)
    _native.modulate(format, rows, pulses)
    return pulses


def ofdm_demodulate(
    pulses: ArrayLike, format: PulseFormat = DEFAULT_FORMAT, fold: int | None = None
) -> Samples:
    """Pulses [P, pulse_samples] to symbols [P, carriers].

    `fold` is how much of a zero guard is added to the body's start, by default all of it. It must
    cover the channel's delay, and raises the noise variance by (carriers + fold) / carriers.
    """
    rows = complex_rows("pulses", pulses, format.pulse_samples)
    symbols = np.empty((len(rows), format.carriers), np.complex64)
    _native.demodulate(format, fold, rows, symbols)
    return symbols


def apply_channel(
    pulses: ArrayLike,
    snr_db: float,
    fading: str = "awgn",
    seed: int = 0,
    format: PulseFormat = DEFAULT_FORMAT,
    first_pulse: int = 0,
) -> tuple[Samples, Samples]:
    """The received pulses [P, pulse_samples] and the carriers' gains [P, carriers].

    `snr_db` is Es/N0 per carrier, and `fading` "awgn" or "rayleigh". The noise depends on the seed
    and a pulse's index, which counts from `first_pulse`: pass that when sending in several calls.
    """
    if not 0 <= seed < 2**64 or first_pulse < 0:
        raise ValueError("seed and first_pulse must be from 0 to 2**64 - 1")
    rows = complex_rows("pulses", pulses, format.pulse_samples)
    received = np.empty_like(rows)
    gains = np.empty((len(rows), format.carriers), np.complex64)
    _native.apply_channel(format, fading, seed, snr_db, first_pulse, rows, received, gains)
    return received, gains


def equalize(
    symbols: ArrayLike, gains: ArrayLike, noise_var: float
) -> tuple[Samples, NDArray[np.float32]]:
    """symbols / gains and noise_var / |gains|², both [P, carriers]: the inputs of `Model.demap`.

    A NaN or a gain of 0 gives an erasure: a symbol of 0 with an infinite variance.
    """
    rows = complex_rows("symbols", symbols, None)
    gain_rows = complex_rows("gains", gains, None)
    if gain_rows.shape != rows.shape:
        raise ValueError(f"gains must have shape {list(rows.shape)}, not {list(gain_rows.shape)}")
    if np.ndim(noise_var):
        raise TypeError("noise_var must be one number: that of every symbol before equalising")
    if not noise_var >= 0:
        raise ValueError(f"noise_var must be 0 or more, not {noise_var}")
    equalized = np.empty_like(rows)
    variances = np.empty(rows.shape, np.float32)
    _native.equalize(rows, gain_rows, noise_var, equalized, variances)
    return equalized, variances
