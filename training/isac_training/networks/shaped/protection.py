"""Moves symbols so as to protect the bits on which the polar code's errors hinge.

A bit's risk falls exponentially with its symbol's distance from the bit's nearest boundary. Its
weight grows with the risks of the bits that share light codewords with it, which the mapper knows.
Symbols with weighty bits move away from those boundaries, and the others save power.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...objectives.code_bound import codeword_positions, lightest_codewords
from ...symbols import gray_qam, label_bits
from .acf_matrices import row_sum
from .quadrant import Quadrant

# Adam moves every parameter at one pace. These slow down the many, and the sensitive.
_COUPLING_PACE = 0.03
_FACTOR_PACE = 0.1
_TABLE_PACE = 0.3
# The first-order model overshoots, since all bits move at once. Training starts from these shares.
_COUPLING_SHARE = 0.45
_SLOPE_SHARE = 0.6
_USUAL_STIFFNESS = 4.0
_MAX_LOG_RISK = 2.0
_MAX_LOG_WEIGHT = 4.0  # over that of a usual bit
_FIRST_RANK = 3


def _nearest_rivals(quadrant: Quadrant) -> tuple[Tensor, Tensor]:
    """For each bit of each point of QAM: how far the nearest point with the other value lies,
    and whether outward (1) or inward (−1)."""
    qam, bits = gray_qam(quadrant.bits_per_symbol), label_bits(quadrant.bits_per_symbol)
    gaps = qam - qam[quadrant.labels, None]
    agrees = bits[quadrant.labels].T[..., None] == bits.T[:, None]
    distance, rival = gaps.norm(dim=2).masked_fill(agrees, torch.inf).min(2)
    return distance, gaps[torch.arange(len(gaps)), rival].sum(2).sign()


def _linearised_bound(mean_risk: Tensor) -> tuple[Tensor, Tensor]:
    """ln(a bit's weight in the union bound) ≈ coupling @ risks + bias, in each codeword.

    `mean_risk` and the bias are [codewords, 64], and the coupling [codewords, 64, 64].
    """
    words, payload_errors = lightest_codewords()
    terms = (mean_risk.log() @ words.T).exp() * payload_errors
    together = words.T * terms[:, None] @ words
    alone = together.diagonal(dim1=1, dim2=2)
    overlap = together / alone[..., None] - torch.eye(words.shape[1])
    weight = alone / mean_risk
    return overlap / mean_risk[:, None], (weight / weight.mean()).log() - overlap.sum(2)


def _by_axis(table: Tensor, filler: float) -> Tensor:
    """[bits per symbol, points] → [2, bits per axis, points], with `filler` for a missing bit."""
    return nn.functional.pad(table, (0, 0, 0, len(table) % 2), value=filler).unflatten(0, (2, -1))


def _look_up(table: Tensor, one_hot: Tensor) -> Tensor:
    return (table.flatten(0, 1) @ one_hot).view(*table.shape[:2], -1)


class FirstOrder(nn.Module):
    """The model of the coded error rate that training starts from, for QAM at `noise_var`.

    Tables are [2, bits per axis, points]. A tensor of all bits is [2, bits per axis, N, P].
    """

    log_risk: Tensor
    slope: Tensor  # of that, along the bit's axis, in units of `steepness`
    coupling: Tensor  # from the risks of each codeword's bits to ln of their weights
    mean_risk: Tensor
    to_code: Tensor
    from_code: Tensor

    def __init__(self, quadrant: Quadrant, noise_var: float) -> None:
        super().__init__()
        bits, carriers = quadrant.bits_per_symbol, quadrant.carriers
        distance, side = _nearest_rivals(quadrant)
        self.steepness = distance.min().item() / noise_var
        # The risks of a symbol's bits average one half.
        risk = (-distance.square() / (4 * noise_var)).log_softmax(0).clamp(min=-5).exp() * bits / 2
        positions = codeword_positions(carriers * bits)
        mean_risk = risk.mean(1).repeat(carriers)[positions]
        coupling, bias = _linearised_bound(mean_risk)
        # A codeword's risks have a nearly fixed sum, which can carry what the biases differ by.
        coupling += (bias - bias.mean())[..., None] / mean_risk.sum(1)[:, None, None]
        self.max_exponent = _MAX_LOG_WEIGHT - _COUPLING_SHARE * bias.mean().item()
        rows = (positions % bits * carriers + positions // bits).flatten()
        for name, value in {
            "log_risk": _by_axis(risk.log(), -20.0),
            "slope": _by_axis(_SLOPE_SHARE * side, 0.0),
            "coupling": _COUPLING_SHARE * coupling,
            "mean_risk": mean_risk[..., None],
            "to_code": rows,
            "from_code": nn.functional.pad(rows.argsort(), (0, bits % 2 * carriers)),
        }.items():
            self.register_buffer(name, value)

    def weights(self, exponents: Tensor) -> Tensor:
        """Up to the common factor `weight_unit`."""
        return exponents.clamp(max=self.max_exponent).exp()

    def weight_unit(self, coupling: Tensor) -> Tensor:
        return (-(coupling @ self.mean_risk).mean()).exp()


class FirstProtection(nn.Module):
    """One gradient step from the points, with a coupling of low rank.

    It takes a third of the time of a step of `Protection`, and gains nearly as much.
    """

    start_spread: Tensor
    start_gather: Tensor

    def __init__(self, start: FirstOrder) -> None:
        super().__init__()
        self.start = start
        left, sizes, right = torch.linalg.svd(start.coupling)
        roots = sizes[:, None, :_FIRST_RANK].sqrt()
        self.register_buffer("start_spread", left[..., :_FIRST_RANK] * roots)
        self.register_buffer("start_gather", right.mT[..., :_FIRST_RANK] * roots)
        self.spread = nn.Parameter(torch.zeros_like(self.start_spread))
        self.gather = nn.Parameter(torch.zeros_like(self.start_gather))
        self.log_risk = nn.Parameter(torch.zeros_like(start.log_risk))
        self.log_force = nn.Parameter(torch.zeros_like(start.log_risk))
        self.log_size = nn.Parameter(torch.zeros(()))

    def _by_bit(self, factor: Tensor) -> Tensor:
        """[codewords, 64, rank] → [all bits, codewords × rank], which saves sorting the bits."""
        own = torch.eye(len(factor), device=factor.device)[:, None, :, None]
        return (factor[:, :, None] * own).flatten(2).flatten(0, 1)[self.start.from_code]

    def forward(self, signs: Tensor, one_hot: Tensor) -> Tensor:
        """The symbols' move [2, N, P]."""
        start, carriers = self.start, signs.shape[1]
        spread = self.start_spread + _FACTOR_PACE * self.spread
        gather = self.start_gather + _FACTOR_PACE * self.gather
        risk = (start.log_risk + _TABLE_PACE * self.log_risk).exp().flatten(0, 1)
        # Risks are linear in the one-hot points, so they need not be looked up.
        rows = len(one_hot) * carriers
        from_points = (risk.T @ self._by_bit(gather).view(len(risk), -1)).view(rows, -1).T
        exponents = self._by_bit(spread) @ (from_points @ one_hot.view(rows, -1))
        size = self.log_size.exp() * start.weight_unit(spread @ gather.mT) / _USUAL_STIFFNESS
        force = (start.log_risk + _TABLE_PACE * self.log_force).exp() * start.slope
        forces = _look_up(-size / start.steepness * force, one_hot)
        weights = start.weights(exponents).view(*force.shape[:2], -1)
        return signs * row_sum(weights * forces).view(2, carriers, -1)


class Bits(NamedTuple):
    """What `Protection` needs of each symbol's label: [2, bits per axis or 1, N × P]."""

    log_risk: Tensor  # at the label's point
    slope: Tensor
    power_force: Tensor  # towards the origin


class Protection(nn.Module):
    """Damped Newton steps from wherever the symbols are, with the whole coupling."""

    def __init__(self, start: FirstOrder, steps: int) -> None:
        super().__init__()
        self.start = start
        self.log_risk = nn.Parameter(torch.zeros_like(start.log_risk))
        self.log_slope = nn.Parameter(torch.zeros_like(start.slope))
        self.power_force = nn.Parameter(torch.zeros_like(start.slope[:, :1]))
        self.coupling = nn.Parameter(torch.zeros_like(start.coupling))
        self.log_strength = nn.Parameter(torch.zeros(()))
        self.log_usual_weight = nn.Parameter(torch.zeros(()))
        self.log_least_stiffness = nn.Parameter(torch.full((), 0.5))
        self.log_sizes = nn.Parameter(torch.linspace(-0.3, -1.4, steps))

    def describe(self, signs: Tensor, one_hot: Tensor) -> Bits:
        start, signs = self.start, signs.view(2, 1, -1)
        slope = start.steepness * start.slope * (_TABLE_PACE * self.log_slope).exp()
        balance = -2 * (start.log_risk.exp() * start.slope).sum(1, keepdim=True)
        return Bits(
            _look_up(start.log_risk + _TABLE_PACE * self.log_risk, one_hot),
            _look_up(slope, one_hot) * signs,
            _look_up(balance + _TABLE_PACE * self.power_force, one_hot) * signs,
        )

    def forward(self, step: int, bits: Bits, nudge: Tensor) -> tuple[Tensor, Tensor]:
        """For symbols `nudge` off their points [2, N, P]: their move, and their stiffness."""
        start, planes = self.start, (2, nudge.shape[1], -1)
        risk = (bits.log_risk + bits.slope * nudge.view(2, 1, -1)).clamp(max=_MAX_LOG_RISK).exp()
        coupling = self.log_strength.exp() * start.coupling + _COUPLING_PACE * self.coupling
        coded = risk.view(len(start.from_code), -1).index_select(0, start.to_code)
        weights = start.weights(coupling @ coded.view(*coupling.shape[:2], -1))
        weights = weights.view(len(start.to_code), -1).index_select(0, start.from_code)
        risk = risk * weights.view(*risk.shape[:2], -1)

        unit = self.log_usual_weight.exp() * start.weight_unit(coupling)
        size = -self.log_sizes[step].exp() / (start.steepness * _USUAL_STIFFNESS)
        force = row_sum(risk * bits.slope, unit / start.steepness) + bits.power_force
        stiffness = row_sum(risk, unit * _SLOPE_SHARE**2 / _USUAL_STIFFNESS)
        stiffness = (stiffness + self.log_least_stiffness.exp() / _USUAL_STIFFNESS).view(planes)
        return size * force.view(planes) / stiffness, stiffness
