"""A differentiable bound on the BER of interleaved (64,32) polar codewords."""

from functools import cache

import torch
from torch import Tensor, nn

from ..symbols import interleaver

N = 64
# The least reliable positions of TS 38.212.
FROZEN = frozenset([*range(15), *range(16, 22), 24, 25, 26, *range(32, 38), 40, 48])
DISTANCE = 8


@cache
def lightest_codewords() -> tuple[Tensor, Tensor]:
    """The 664 codewords of weight 8, [664, 64], and how many payload bits each has set.

    In a code like this they are affine subspaces: each triple of positions spans one with 0.
    """
    a, b, c = torch.combinations(torch.arange(1, N), 3).T
    spans = torch.stack([0 * a, a, b, c, a ^ b, a ^ c, b ^ c, a ^ b ^ c], 1)[a ^ b != c]
    flats = spans.sort().values.unique(dim=0)[:, None] ^ torch.arange(N)[:, None]
    flats = flats.flatten(0, 1)[flats.flatten(0, 1).amin(1) == torch.arange(N).repeat(len(flats))]
    words = torch.zeros(len(flats), N).scatter_(1, flats, 1.0)
    position = torch.arange(N)
    transform = (position[:, None] & position == position).float()  # its own inverse
    inputs = words @ transform % 2
    in_code = inputs[:, sorted(FROZEN)].sum(1) == 0
    return words[in_code], inputs[in_code].sum(1)


def codeword_positions(bits_per_pulse: int) -> Tensor:
    """[codewords, 64]: where in the mapper's input each coded bit lies."""
    return torch.as_tensor(interleaver(bits_per_pulse)).argsort().view(-1, N)


class CodeBound(nn.Module):
    """ln of each bit's Bhattacharyya parameter [P, B] → the union bound over the lightest words.

    The result is in dB per bit of distance, and equals 10·log10 of the parameter if all bits
    share one.
    """

    positions: Tensor
    words: Tensor
    shares: Tensor

    def __init__(self, bits_per_pulse: int) -> None:
        super().__init__()
        words, payload_errors = lightest_codewords()
        self.register_buffer("positions", codeword_positions(bits_per_pulse).flatten())
        self.register_buffer("words", words)
        self.register_buffer("shares", payload_errors / payload_errors.sum())

    def forward(self, log_risk: Tensor) -> Tensor:
        # The floor keeps the products clear of denormal numbers, which are slow.
        by_codeword = log_risk.index_select(1, self.positions).view(-1, N).clamp(min=-9.0)
        return 10 / DISTANCE * ((by_codeword @ self.words.T).exp() @ self.shares).mean().log10()
