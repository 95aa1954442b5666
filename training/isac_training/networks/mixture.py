"""A demapper for any mapper that sends each label near a point of its own."""

import torch
from torch import Tensor, nn

from ..symbols import bit_llrs, label_bits, label_means, labels_of


class MixtureDemapper(nn.Module):
    """Takes each label's symbols for a Gaussian cloud, with a variance for either axis.

    It has no parameters: `adapt` measures the clouds. Its LLRs therefore hold at any noise level.
    """

    symbolwise = True
    bits_of_label: Tensor
    centres: Tensor
    variances: Tensor

    def __init__(self, bits_per_symbol: int) -> None:
        super().__init__()
        self.bits_per_symbol = bits_per_symbol
        # With less noise than this, 21 dB for 16 points, the clouds' tails would decide, and
        # those are not Gaussian. A power of two puts the kink on an edge of the LLR tables.
        self.least_noise_var = 2.0 ** -(bits_per_symbol + 3)
        self.register_buffer("bits_of_label", label_bits(bits_per_symbol))
        self.register_buffer("centres", torch.zeros(2**bits_per_symbol, 2))
        self.register_buffer("variances", torch.zeros(2**bits_per_symbol, 2))

    def adapt(self, bits: Tensor, symbols: Tensor) -> None:
        """Measures the clouds on noiseless symbols [P, N, 2]. Gradients pass through."""
        labels = labels_of(bits, self.bits_per_symbol)
        moments = label_means(torch.cat([symbols, symbols.square()], 2), labels, len(self.centres))
        self.centres = moments[:, :2]
        self.variances = (moments[:, 2:] - self.centres.square()).clamp(min=1e-7)

    def log_likelihoods(self, symbols: Tensor, noise_var: Tensor) -> Tensor:
        """[M, P × N], up to a constant for each symbol."""
        # Labels run down the rows, so that every elementwise pass is over long runs of memory.
        half_noise = noise_var.clamp(self.least_noise_var, 1e6).reshape(1, -1) / 2
        real_var, imag_var = (half_noise + self.variances[:, axis, None] for axis in (0, 1))
        real, imag = (symbols[..., i].reshape(1, -1) - self.centres[:, i, None] for i in (0, 1))
        return -0.5 * (
            real * real / real_var + imag * imag / imag_var + (real_var * imag_var).log()
        )

    def forward(self, symbols: Tensor, noise_var: Tensor, snr_db: Tensor) -> Tensor:
        llr = bit_llrs(self.log_likelihoods(symbols, noise_var), self.bits_of_label)
        return llr.reshape(-1, symbols.shape[1] * self.bits_per_symbol)
