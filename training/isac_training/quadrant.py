"""Looking values up by label, for tables that are symmetric about both axes."""

import torch
from torch import Tensor, nn

from .symbols import gray_qam, label_bits


class Quadrant(nn.Module):
    """Splits labels, which start as Gray QAM's, into two signs and a point of the first quadrant.

    Whatever depends on the point alone keeps the constellation symmetric, and its mean zero.
    Pulses come last in every tensor, so that each pass over one is a long run of memory.
    """

    points: Tensor
    sign_weights: Tensor
    point_weights: Tensor
    point_bias: Tensor

    def __init__(self, bits_per_symbol: int, carriers: int) -> None:
        super().__init__()
        self.bits_per_symbol, self.carriers = bits_per_symbol, carriers
        qam, bits = gray_qam(bits_per_symbol), label_bits(bits_per_symbol)
        self.labels = (qam > 0).all(1).nonzero()[:, 0]
        first_imaginary = (bits_per_symbol + 1) // 2
        sign_bits = torch.eye(bits_per_symbol)[[0, first_imaginary]]
        is_magnitude = 1 - sign_bits.sum(0)
        patterns = bits[self.labels] * is_magnitude
        self.register_buffer("points", qam[self.labels].T.contiguous())
        self.register_buffer("sign_weights", 2 * sign_bits)
        # One for a point's own bits, and zero or less for any others.
        self.register_buffer("point_weights", 2 * patterns - is_magnitude)
        self.register_buffer("point_bias", 1 - patterns.sum(1, keepdim=True))

    def forward(self, bits: Tensor) -> tuple[Tensor, Tensor]:
        """Bits [P, B] → signs [2, N × P] and points, one-hot [points, N × P].

        Multiplying a table [D, points] by the latter looks it up.
        """
        planes = bits.T.reshape(self.carriers, self.bits_per_symbol, -1).transpose(0, 1)
        planes = planes.reshape(self.bits_per_symbol, -1)
        signs = self.sign_weights @ planes - 1.0
        return signs, (self.point_weights @ planes + self.point_bias).relu()
