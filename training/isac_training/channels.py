"""Differentiable channels, each with its equaliser.

A channel takes complex symbols [P, N] and the complex noise variance [P, 1]. It returns the
equalised symbols [P, N] and their noise variances [P, N].
"""

import torch
from torch import Tensor, nn
from torch.fft import fft, ifft

from .symbols import power


class Awgn(nn.Module):
    def forward(self, symbols: Tensor, noise_var: Tensor) -> tuple[Tensor, Tensor]:
        noise_var = noise_var.expand(symbols.shape)
        return symbols + noise_var.sqrt() * torch.randn_like(symbols), noise_var


class Rayleigh(Awgn):
    """Each carrier fades on its own, and the receiver knows how."""

    def forward(self, symbols: Tensor, noise_var: Tensor) -> tuple[Tensor, Tensor]:
        return super().forward(symbols, noise_var / (power(torch.randn_like(symbols)) + 1e-9))


class RayleighPerSample(nn.Module):
    """Each time sample fades on its own (the paper's Eq. 10), and is equalised by unbiased MMSE."""

    def forward(self, symbols: Tensor, noise_var: Tensor) -> tuple[Tensor, Tensor]:
        fading = torch.randn_like(symbols)
        noise = noise_var.sqrt() * torch.randn_like(symbols)
        taps = fading.conj() / (power(fading) + noise_var)
        gain = (taps * fading).real.mean(1, keepdim=True)
        samples = taps * (fading * ifft(symbols, norm="ortho") + noise)
        return fft(samples, norm="ortho") / gain, (1 / gain - 1).expand(symbols.shape)


CHANNELS = {"awgn": Awgn, "rayleigh": Rayleigh, "rayleigh-sample": RayleighPerSample}
