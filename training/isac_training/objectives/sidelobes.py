"""Differentiable sidelobe and power measures of OFDM pulses."""

import math

import torch
from torch import Tensor, nn
from torch.fft import fft, ifft

from ..symbols import power

_COSINE_WINDOWS = {"none": 1.0, "hann": 0.5, "hamming": 0.54}


def bodies(symbols: Tensor, oversampling: int = 1) -> Tensor:
    """Complex symbols [P, N] in FFT order → pulse bodies [P, N × oversampling] of equal power."""
    pulses, carriers = symbols.shape
    guard = symbols.new_zeros(pulses, carriers * (oversampling - 1))
    bins = torch.cat([symbols[:, : carriers // 2], guard, symbols[:, carriers // 2 :]], 1)
    return ifft(bins, norm="forward") / math.sqrt(carriers)


def papr_db(symbols: Tensor, oversampling: int = 4) -> Tensor:
    """The peak-to-average power ratio of each pulse's body."""
    samples = power(bodies(symbols, oversampling))
    return 10 * (samples.amax(1) / samples.mean(1)).log10()


class Sidelobes(nn.Module):
    """Complex symbols [P, N] → each pulse's peak-to-sidelobe ratio in dB [P].

    `window` weights the pulse's power spectrum across the band. `lags` is the first and last lag
    that count, in range cells; by default all do that lie outside the main lobe.
    """

    weights: Tensor

    def __init__(
        self,
        carriers: int,
        acf: str = "aperiodic",
        oversampling: int = 1,
        window: str = "none",
        lags: tuple[float, float] | None = None,
    ) -> None:
        super().__init__()
        self.carriers, self.oversampling = carriers, oversampling
        self.periodic = acf == "periodic"
        samples = carriers * oversampling
        longest = samples // 2 if self.periodic else samples - 1
        first, last = lags or (1 if window == "none" else 2, carriers)
        self.lags = range(
            math.ceil(first * oversampling), min(math.floor(last * oversampling), longest) + 1
        )
        if not self.lags:
            raise ValueError(f"the {acf} ACF of {carriers} carriers has no lag in {first}..{last}")

        bins = samples if self.periodic else 2 * samples
        # In units of the bandwidth, from the middle of the band. Carrier N/2 is negative.
        frequency = torch.fft.fftfreq(bins) * oversampling + 0.5 / carriers
        mean = _COSINE_WINDOWS[window]
        weights = mean + (1 - mean) * (2 * math.pi * frequency.clamp(-0.5, 0.5)).cos()
        self.register_buffer("weights", weights, persistent=False)

    def acf(self, symbols: Tensor) -> Tensor:
        """The complex ACF from lag 0 on, relative to its peak."""
        spectrum = fft(bodies(symbols, self.oversampling), len(self.weights))
        acf = torch.fft.ihfft(power(spectrum) * self.weights)
        return acf / acf[:, :1].real

    def forward(self, symbols: Tensor) -> Tensor:
        highest = power(self.acf(symbols)[:, self.lags.start : self.lags.stop]).amax(1)
        return -10 * (highest + 1e-12).log10()
