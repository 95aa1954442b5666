"""The shaped mapper: a table of points, then a few steps that lower the pulse's sidelobes."""

import math

import torch
from torch import Tensor, nn

from .protection import Protection
from .quadrant import Quadrant
from .sidelobes import Sidelobes

_LAG_HARMONICS = 4
# How far a symbol may move towards a neighbour, in units of QAM's spacing.
_REACH = 0.33
# Adam moves every parameter at one pace. These slow down the sensitive ones.
_POINT_PACE = 0.125
_LAG_PACE = 0.3
_STEP_PACE = 0.5


class SidelobeMatrices(nn.Module):
    """The ACF of a pulse, and its gradient, as real matrix products.

    The aperiodic ACF is the inverse DFT of the power spectrum at twice the resolution. That
    spectrum's even bins are the symbols. Its odd bins, turned by a quarter, are a real matrix
    times the symbols, plus their sum. The periodic ACF needs the even bins alone.
    """

    to_odd: Tensor
    to_odd_sum: Tensor
    even_to_lags: Tensor
    odd_to_lags: Tensor
    harmonics: Tensor

    def __init__(self, sidelobes: Sidelobes) -> None:
        super().__init__()
        self.periodic = sidelobes.periodic
        carriers, bins = sidelobes.carriers, len(sidelobes.weights)
        samples = carriers * sidelobes.oversampling
        frequency = torch.fft.fftfreq(carriers, 1 / carriers, dtype=torch.float64).round()
        lags = torch.tensor(sidelobes.lags, dtype=torch.float64)
        even = frequency.long() % samples * (bins // samples)
        odd = torch.arange(1, bins, 2)
        # Scaled so that the sidelobes of QAM are near 1, whatever the size and the window.
        weights = sidelobes.weights / sidelobes.weights[even].square().sum().sqrt()
        angle = 2 * math.pi / bins * lags[:, None] * torch.arange(bins)
        to_lags = torch.stack([angle.cos(), angle.sin()]) * weights * samples / bins
        along_lags = math.pi * (torch.arange(len(lags)) + 0.5) / len(lags)
        turn = torch.tensor([[0.0, 1.0], [-1.0, 0.0]])
        matrices = {
            "even_to_lags": to_lags[..., even],
            "harmonics": (torch.arange(1, _LAG_HARMONICS + 1)[:, None] * along_lags).cos(),
        }
        if not self.periodic:
            matrices |= {
                "odd_to_lags": to_lags[..., odd],
                "to_odd": 1
                / (samples * (math.pi * (frequency - odd[:, None] / 2) / samples).tan()),
                "to_odd_sum": turn.repeat_interleave(carriers, 1) / samples,
            }
        for name, matrix in matrices.items():
            self.register_buffer(name, matrix.float().contiguous())
        # A push on a short lag moves it further than one on a long lag: smooth weights even that.
        self.lag_weights = nn.Parameter(torch.tensor([-2.0] + [0.0] * (_LAG_HARMONICS - 1)))
        self.log_even_gain = nn.Parameter(torch.tensor(0.1))

    def pairs(self) -> list[tuple[Tensor, Tensor]]:
        """For the even bins, and any odd ones: the matrices to the lags and back."""
        weights = (_LAG_PACE * self.lag_weights @ self.harmonics).exp()[:, None]
        parts = [(self.even_to_lags, weights * self.log_even_gain.exp())]
        if not self.periodic:
            parts.append((self.odd_to_lags, weights))
        return [(part.flatten(0, 1), (part * gain).flatten(0, 1).T) for part, gain in parts]

    def spectra(self, symbols: Tensor) -> list[Tensor]:
        if self.periodic:
            return [symbols]
        sums = self.to_odd_sum @ symbols.view(self.to_odd_sum.shape[1], -1)
        return [symbols, self.to_odd @ symbols + sums[:, None]]

    def to_symbols(self, gradients: list[Tensor]) -> Tensor:
        """The transpose of `spectra`, but for the sum, which is a small part of it."""
        return gradients[0] if self.periodic else gradients[0] + self.to_odd.T @ gradients[1]


def _power(values: Tensor) -> Tensor:
    """The sum of squares over the first axis, by a product: ONNX Runtime's sum is slower."""
    squares = (values * values).view(len(values), -1)
    return (squares.new_ones(1, len(values)) @ squares).view(*values.shape[1:-1], -1)


class ShapedMapper(nn.Module):
    """Each step pushes down the sidelobes above a share of the pulse's highest.

    The first `protected_steps` begin with a step of `Protection`, for a link at `noise_var`.
    Symbols are [2, N, P] inside: real and imaginary parts, carriers, pulses.
    """

    def __init__(
        self,
        bits_per_symbol: int,
        steps: int,
        sidelobes: Sidelobes,
        protected_steps: int = 0,
        noise_var: float = 0.1,
    ) -> None:
        super().__init__()
        self.steps, self.protected_steps = steps, protected_steps
        self.quadrant = Quadrant(bits_per_symbol, sidelobes.carriers)
        self.matrices = SidelobeMatrices(sidelobes)
        if protected_steps:
            self.protection = Protection(self.quadrant, noise_var, protected_steps)
        self.log_points = nn.Parameter(torch.zeros_like(self.quadrant.points))
        # Protection divides the freedom by a stiffness of about 5.
        log_freedom = math.log(5) if protected_steps else 0.0
        self.log_freedom = nn.Parameter(torch.full_like(self.quadrant.points, log_freedom))

        def each_step(first: float, last: float) -> nn.Parameter:
            return nn.Parameter(torch.linspace(first, last, steps) / _STEP_PACE)

        # The excess over the threshold grows with the number of lags, the step with its root.
        self.usual_excess = len(sidelobes.lags) / 128
        self.usual_size = (2 * self.usual_excess) ** 0.5 / sidelobes.oversampling
        self.log_size = each_step(0.2, -0.5)
        self.log_softness = each_step(-0.3, -0.6)
        self.share = each_step(0.35, 0.85)
        self.floor = each_step(0.15, 0.05)
        self.memory = each_step(0.4, 0.1)
        self.pull = each_step(0.25, 0.0)

    def _push(self, step: int, acf: Tensor) -> Tensor:
        """The sidelobes' excess [2 × lags, P], at a length that varies little between pulses."""
        share, floor, log_size, log_softness = (
            _STEP_PACE * values[step]
            for values in (self.share, self.floor, self.log_size, self.log_softness)
        )
        acf = acf.view(2, len(acf) // 2, -1)
        level = _power(acf).clamp(min=1e-6).sqrt()
        excess = (level - (share * level.amax(0) + floor)).relu()
        length = (_power(excess) + self.usual_excess * (2 * log_softness).exp()).sqrt()
        push = acf * (excess * (self.usual_size * log_size.exp() / length) / level)
        return push.view(2 * len(level), -1)

    def _confine(self, symbols: Tensor, signs: Tensor, one_hot: Tensor, points: Tensor) -> Tensor:
        """Keeps each symbol well on its own side of its neighbours, whatever the bits."""
        levels = self.quadrant.points
        reach = _REACH * 2 * levels.amin((0, 1))
        is_outermost = levels == levels.amax(1, keepdim=True)
        low, high = (points - reach) @ one_hot, (points + reach + is_outermost.float()) @ one_hot
        return signs * (signs * symbols).maximum(low).minimum(high)

    def forward(self, bits: Tensor, snr_db: Tensor) -> Tensor:
        planes = (2, self.quadrant.carriers, -1)
        signs, one_hot = self.quadrant(bits)
        points = self.quadrant.points * (_POINT_PACE * self.log_points).exp()
        start = symbols = anchor = (signs * (points @ one_hot)).view(planes)
        usual_freedom = freedom = (self.log_freedom.exp() @ one_hot).view(planes)
        if self.protected_steps:
            description = self.protection.describe(signs, one_hot), self.protection.coefficients()
        pairs, push = self.matrices.pairs(), None
        for step in range(self.steps):
            if step < self.protected_steps:
                nudge = (symbols - start).view(2, -1) if step else None
                move, stiffness = self.protection(step, *description, nudge)
                symbols = symbols + move.view(planes)
                freedom = usual_freedom / stiffness.view(planes)
                anchor = anchor if step else symbols
            spectra = self.matrices.spectra(symbols)
            terms = [to @ _power(bins) for (to, _), bins in zip(pairs, spectra, strict=True)]
            if push is not None:  # a lag that was pushed down stays under watch
                terms.append(_STEP_PACE * self.memory[step] * push)
            push = self._push(step, sum(terms[1:], terms[0]))
            gradient = self.matrices.to_symbols(
                [(back @ push) * bins for (_, back), bins in zip(pairs, spectra, strict=True)]
            )
            if step:
                symbols = symbols + _STEP_PACE * self.pull[step] * (anchor - symbols)
            symbols = symbols - freedom * gradient
        symbols = self._confine(symbols.view(2, -1), signs, one_hot, points).view(planes)
        return symbols.transpose(0, 1).reshape(2 * planes[1], -1).T.reshape(-1, planes[1], 2)
