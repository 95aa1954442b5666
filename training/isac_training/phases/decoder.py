"""The paper's Eq. 16: weights on the check nodes of the (64,32) list decoder.

Eq. 14 is taken before the decoder and gives its weights no gradient. They get a loss of their own:
how narrowly the sent codeword stays in the list and wins it.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from tqdm import trange

from ..link import Link, random_bits
from ..objectives.code_bound import FROZEN, N
from ..symbols import interleaver

MAX_WEIGHT = 4.0

_SCALE_LEARNING_RATE = 0.03
_PULSES = 128
# Training takes place where so many LLRs have the wrong sign. A few codewords in 100 then fail.
_RAW_BER = 0.1


class ListDecoder(nn.Module):
    """The C++ min-sum list decoder's differentiable twin.

    It takes LLRs [frames, N] that are positive where they agree with the sent codeword. It returns
    each frame's shortfall: by how much the sent path's metric exceeded the one that it had to
    beat, at the worst of all decisions. The frame is decoded correctly if that is negative.
    """

    def __init__(self, list_size: int = 8) -> None:
        super().__init__()
        self.list_size = list_size
        self.weights = nn.Parameter(torch.ones(N - 1))

    def forward(self, agreement: Tensor) -> Tensor:
        paths = _Paths(agreement.new_zeros(len(agreement), 1), self.list_size, self.weights)
        paths.walk(agreement[:, None], 0)
        shortfalls = paths.shortfalls
        if self.list_size > 1:
            shortfalls.append(paths.metrics[:, 0] - paths.metrics[:, 1:].amin(1))
        return torch.stack(shortfalls).amax(0)


class _Paths:
    """Tensors are [frame, path, position]. Path 0 is the sent one, and is never dropped."""

    def __init__(self, metrics: Tensor, size: int, weights: Tensor) -> None:
        self.metrics, self.size, self.weights = metrics, size, weights.unbind()
        self.shortfalls: list[Tensor] = []

    def walk(self, llr: Tensor, node: int) -> tuple[Tensor, Tensor | None]:
        """Each survivor's bits, as ±1, and the path that it descends from (None: from itself)."""
        if llr.shape[2] == 1:
            return self._decide(llr[..., 0], node - (N - 1))
        a, b = llr.chunk(2, 2)
        # The sign of a·b times the smaller of their sizes.
        checks = ((a + b).abs() - (a - b).abs()) * (self.weights[node] / 2)
        left, first = self.walk(checks, 2 * node + 1)
        a, b = _inherited(llr, first).chunk(2, 2)
        right, second = self.walk(b + left * a, 2 * node + 2)
        parents = second if first is None else _inherited(first, second)
        return torch.cat([_inherited(left, second) * right, right], 2), parents

    def _decide(self, llr: Tensor, position: int) -> tuple[Tensor, Tensor | None]:
        agreeing = self.metrics + (-llr).relu()
        if position in FROZEN:
            self.metrics = agreeing
            return torch.ones_like(llr)[..., None], None
        candidates = torch.cat([agreeing, self.metrics + llr.relu()], 1)
        rivals, order = candidates[:, 1:].sort(1)
        if rivals.shape[1] >= self.size:
            self.shortfalls.append(candidates[:, 0] - rivals[:, self.size - 1])
        kept = nn.functional.pad(order[:, : self.size - 1] + 1, (1, 0))
        self.metrics = candidates.gather(1, kept)
        kept, count = kept[..., None], llr.shape[1]
        return 1.0 - 2.0 * (kept >= count), kept % count


def _inherited(values: Tensor, parents: Tensor | None) -> Tensor:
    return values if parents is None else values.gather(1, parents.expand(-1, -1, values.shape[2]))


@torch.no_grad()
def _agreement(link: Link, operating_point_db: float, snr_db: float) -> Tensor:
    """[frames, N]: the link's LLRs in the code's order, positive where they are right.

    The decoder treats all codewords alike, so random bits can stand for the sent one.
    """
    bits = random_bits(link.recipe, _PULSES, link.device)
    operating_point = bits.new_full((_PULSES,), operating_point_db)
    sent = torch.view_as_complex(link.mapper(bits, operating_point).contiguous())
    received, noise_var = link.channel(sent, bits.new_full((_PULSES, 1), 10 ** (-snr_db / 10)))
    llr = link.demapper(torch.view_as_real(received), noise_var, operating_point)
    return (llr * (2 * bits - 1))[:, interleaver(bits.shape[1]).argsort()].reshape(-1, N)


def fit(
    decoder: ListDecoder,
    draw: Callable[[], Tensor],
    batches: int,
    learning_rate: float = 0.003,
    progress: bool = False,
) -> None:
    """Trains the decoder's weights on the batches of LLRs that `draw` returns."""
    # With a free scale in the loss, shrinking or growing all metrics alike earns nothing.
    log_scale = decoder.weights.new_zeros((), requires_grad=True)
    optimiser = torch.optim.Adam([decoder.weights], learning_rate, fused=True)
    optimiser.add_param_group({"params": log_scale, "lr": _SCALE_LEARNING_RATE})
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, batches)
    for _ in trange(batches, desc="decoder weights", unit="batch", disable=not progress):
        optimiser.zero_grad()
        nn.functional.softplus(decoder(draw()) * log_scale.exp()).mean().backward()
        optimiser.step()
        schedule.step()
        with torch.no_grad():
            decoder.weights.clamp_(0, MAX_WEIGHT)


def train_decoder(link: Link, progress: bool = False) -> list[float]:
    """The weights for the LLRs of a settled link, at its default operating point."""
    draw = partial(_agreement, link, link.recipe.default_snr_db)
    snr_db = 30.0
    while snr_db > -10 and (draw(snr_db) < 0).float().mean() < _RAW_BER:
        snr_db -= 0.5
    decoder = ListDecoder().to(link.device)
    fit(decoder, partial(draw, snr_db), link.recipe.decoder_batches, progress=progress)
    return [round(weight, 3) for weight in decoder.weights.tolist()]
