"""Moves symbols so as to protect the bits on which the polar code's errors hinge."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .code_bound import codeword_positions, lightest_codewords
from .quadrant import Quadrant
from .symbols import gray_qam, label_bits

# Adam moves every parameter at one pace. These slow down the many, and the sensitive.
_COUPLING_PACE = 0.03
_TABLE_PACE = 0.3
# The first-order model overshoots, since all bits move at once. Training starts from these shares.
_COUPLING_SHARE = 0.45
_SLOPE_SHARE = 0.6


class Bits(NamedTuple):
    """What `Protection` needs of each symbol's label: [bits per symbol or 2, N × P]."""

    log_risk: Tensor  # at the label's point
    slope: Tensor  # of that, along the bit's axis
    power_force: Tensor  # towards the origin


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


class Protection(nn.Module):
    """Damped Newton steps on a small learned model of the coded error rate.

    A bit's risk falls exponentially with its symbol's distance from the bit's nearest boundary.
    Its weight grows with the risks of the bits that share light codewords with it, which the
    mapper knows. Symbols with weighty bits move away from those boundaries, and stay put when the
    pulse is shaped. The others save power, and take the shaping.
    """

    axis_of_bit: Tensor
    start_log_risk: Tensor
    start_slope: Tensor
    start_power_force: Tensor
    start_coupling: Tensor
    start_bias: Tensor
    to_code: Tensor
    from_code: Tensor

    def __init__(self, quadrant: Quadrant, noise_var: float, steps: int) -> None:
        super().__init__()
        bits, carriers = quadrant.bits_per_symbol, quadrant.carriers
        distance, side = _nearest_rivals(quadrant)
        # Slopes are in units of this, and the risks of a symbol's bits average one half.
        self.steepness = distance.min().item() / noise_var
        risk = (
            (-distance.square() / (4 * noise_var)).log_softmax(0).clamp(min=-5.0).exp() * bits / 2
        )
        positions = codeword_positions(carriers * bits)
        coupling, bias = _linearised_bound(risk.mean(1).repeat(carriers)[positions])
        rows = (positions % bits * carriers + positions // bits).flatten()
        axis_of_bit = torch.eye(2)[(torch.arange(bits) >= (bits + 1) // 2).long()]
        for name, value in {
            "axis_of_bit": axis_of_bit,
            "start_log_risk": risk.log(),
            "start_slope": _SLOPE_SHARE * side,
            "start_power_force": -2 * _SLOPE_SHARE * axis_of_bit.T @ (risk * side),
            "start_coupling": _COUPLING_SHARE * coupling,
            "start_bias": _COUPLING_SHARE * bias[..., None],
            "to_code": rows,
            "from_code": rows.argsort(),
        }.items():
            self.register_buffer(name, value)

        self.log_risk = nn.Parameter(torch.zeros_like(risk))
        self.log_slope = nn.Parameter(torch.zeros_like(side))
        self.power_force = nn.Parameter(torch.zeros_like(quadrant.points))
        self.coupling = nn.Parameter(torch.zeros_like(coupling))
        self.bias = nn.Parameter(torch.zeros_like(self.start_bias))
        self.log_strength = nn.Parameter(torch.zeros(()))
        self.log_least_weight = nn.Parameter(torch.zeros(()))
        self.log_least_stiffness = nn.Parameter(torch.full((), 0.5))
        self.log_sizes = nn.Parameter(torch.linspace(0.0, -1.4, steps))

    def describe(self, signs: Tensor, one_hot: Tensor) -> Bits:
        slope = self.start_slope * (_TABLE_PACE * self.log_slope).exp()
        return Bits(
            (self.start_log_risk + _TABLE_PACE * self.log_risk) @ one_hot,
            (slope @ one_hot) * (self.axis_of_bit @ signs),
            ((self.start_power_force + _TABLE_PACE * self.power_force) @ one_hot) * signs,
        )

    def coefficients(self) -> tuple[Tensor, Tensor]:
        """The coupling and the bias, as learned."""
        strength, learned = self.log_strength.exp(), _COUPLING_PACE * self.coupling
        bias = strength * self.start_bias + _TABLE_PACE * self.bias - learned.sum(2, True) / 2
        return strength * self.start_coupling + learned, bias

    def _weights(self, risk: Tensor, coupling: Tensor, bias: Tensor) -> Tensor:
        rows = len(self.to_code)
        by_codeword = risk.view(rows, -1).index_select(0, self.to_code).view(*bias.shape[:2], -1)
        weights = (coupling @ by_codeword + bias).clamp(max=4.0).exp() + self.log_least_weight.exp()
        return weights.view(rows, -1).index_select(0, self.from_code).view(len(risk), -1)

    def forward(
        self, step: int, bits: Bits, coefficients: tuple[Tensor, Tensor], nudge: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """For symbols `nudge` off their points: their move and their stiffness, [2, N × P]."""
        log_risk, by_axis = bits.log_risk, self.axis_of_bit.T
        if nudge is not None:
            along = self.steepness * self.axis_of_bit @ nudge
            log_risk = (log_risk + bits.slope * along).clamp(max=2.0)
        risk = log_risk.exp()
        force = risk * self._weights(risk, *coefficients) * bits.slope
        stiffness = by_axis @ (force * bits.slope) + self.log_least_stiffness.exp()
        size = -self.log_sizes[step].exp() / self.steepness
        return (by_axis @ force + bits.power_force) * size / stiffness, stiffness
