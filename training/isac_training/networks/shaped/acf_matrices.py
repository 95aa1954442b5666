"""The ACF of a pulse, and its gradient, as small real matrix products."""

import math

import torch
from torch import Tensor, nn

from ...objectives.sidelobes import Sidelobes

_RADIX = 16
_LAG_HARMONICS = 4
_LAG_PACE = 0.3


def row_sum(values: Tensor, weight: Tensor | float = 1.0) -> Tensor:
    """[..., R, C] → [..., 1, C], by a product: ONNX Runtime's own sums are several times slower."""
    return (weight * values.new_ones(1, values.shape[-2])) @ values


def _real_dft(radix: int) -> Tensor:
    """An orthonormal DFT of real values, as pairs of rows [radix / 2, 2, radix].

    Pair q holds the frequencies ±q, and pair 0 also the highest.
    """
    place = torch.arange(radix, dtype=torch.float64)
    angle = 2 * math.pi / radix * torch.outer(place[: radix // 2], place)
    pairs = torch.stack([angle.cos(), angle.sin()], 1)
    pairs[0, 1] = (math.pi * place).cos()
    return nn.functional.normalize(pairs, dim=2)


def _lags_by_pair(lags: range, radix: int) -> Tensor:
    """[radix / 2, L]: the lags that depend on each pair of `_real_dft` alone, padded with 0."""
    every = torch.tensor(lags)
    pair_of = torch.minimum(every % radix, -every % radix) % (radix // 2)
    groups = [every[pair_of == pair] for pair in range(radix // 2)]
    return nn.utils.rnn.pad_sequence(groups, batch_first=True)


class AcfMatrices(nn.Module):
    """The aperiodic ACF is the inverse DFT of the power spectrum at twice the resolution.

    That spectrum's even bins are the symbols. Its odd bins, turned by a quarter, are a real matrix
    times the symbols, plus their sum. The periodic ACF needs the even bins alone.

    The inverse DFT has two stages, as in an FFT. The first cuts the spectrum into about 16 runs
    and transforms across them. The second has a small matrix for each pair of its outputs.
    Symbols are [2, N, P]. An ACF is [pairs, 2 × L, P]: real, then imaginary parts at `lags`.
    """

    lags: Tensor
    to_odd: Tensor
    turn: Tensor
    even_window: Tensor
    odd_window: Tensor
    even_to_pairs: Tensor
    odd_to_pairs: Tensor
    to_lags: Tensor
    is_even: Tensor
    harmonics: Tensor

    def __init__(self, sidelobes: Sidelobes, steps: int) -> None:
        super().__init__()
        carriers, weights = sidelobes.carriers, sidelobes.weights
        bins, samples = len(weights), carriers * sidelobes.oversampling
        self.periodic, self.windowed = sidelobes.periodic, bool(weights.min() < weights.max())
        frequency = torch.fft.fftfreq(carriers, 1 / carriers, dtype=torch.float64).round()
        even = frequency.long() % samples * (bins // samples)
        odd = torch.arange(1, bins, 2)

        runs_in_band = 2 ** int(math.log2(_RADIX / sidelobes.oversampling))
        radix = runs_in_band * sidelobes.oversampling
        run, dft = bins // radix, _real_dft(radix)
        lags = _lags_by_pair(sidelobes.lags, radix)
        in_run = torch.arange(run).view(-1, bins // samples).T.flatten()  # even bins first
        angle = 2 * math.pi / bins * lags.double()[..., None, None]
        angle = angle * (run * torch.arange(radix)[:, None] + in_run)
        waves = torch.stack([angle.cos(), angle.sin()], 1) * (lags > 0)[:, None, :, None, None]
        # Scaled so that the sidelobes of QAM are near 1, whatever the size and the window.
        scale = samples / bins / weights[even].norm()
        to_lags = scale * torch.einsum("qclhr,qsh->qclsr", waves, dft)
        along_lags = (lags.repeat(1, 2) - sidelobes.lags.start + 0.5) / len(sidelobes.lags)
        harmonics = math.pi * torch.arange(1, _LAG_HARMONICS + 1)
        matrices = {
            "lags": lags,
            "to_odd": 1 / (samples * (math.pi * (frequency - odd[:, None] / 2) / samples).tan()),
            "turn": torch.tensor([[0.0, 1.0], [-1.0, 0.0]]) / samples,
            "even_window": weights[even, None],
            "odd_window": weights[odd, None],
            "even_to_pairs": dft.flatten(0, 1)[:, even[:: carriers // runs_in_band] // run],
            "odd_to_pairs": dft.flatten(0, 1),
            "to_lags": to_lags.flatten(3).flatten(1, 2),
            "is_even": (in_run % (bins // samples) == 0).repeat(2),
            "harmonics": (along_lags[..., None] * harmonics).cos(),
        }
        for name, matrix in matrices.items():
            self.register_buffer(name, matrix.float().contiguous())
        # A push on a short lag moves it further than one on a long lag: smooth weights even that.
        first_weights = torch.tensor([-2.0] + [0.0] * (_LAG_HARMONICS - 1))
        self.lag_weights = nn.Parameter(first_weights.repeat(steps, 1))
        self.log_even_gain = nn.Parameter(torch.full((steps,), 0.1))

    def _first_stages(self) -> list[tuple[Tensor, Tensor]]:
        """The matrix and the window of the even bins, and of any odd ones."""
        stages = [(self.even_to_pairs, self.even_window), (self.odd_to_pairs, self.odd_window)]
        return stages[:1] if self.periodic else stages

    def _weighted(self, values: Tensor, window: Tensor) -> Tensor:
        return values.view(len(window), -1) * window if self.windowed else values

    def spectra(self, symbols: Tensor) -> list[Tensor]:
        """The even bins, and any odd ones."""
        if self.periodic:
            return [symbols]
        sums = self.turn @ row_sum(symbols).view(2, -1)
        return [symbols, self.to_odd @ symbols + sums[:, None]]

    def acf(self, spectra: list[Tensor]) -> Tensor:
        parts = []
        for bins, (to_pairs, window) in zip(spectra, self._first_stages(), strict=True):
            power = self._weighted(row_sum((bins * bins).view(2, -1)), window)
            parts.append(to_pairs @ power.view(to_pairs.shape[1], -1))
        pairs, _, columns = self.to_lags.shape
        return self.to_lags @ torch.cat(parts, 1).view(pairs, columns, -1)

    def gradient(self, step: int, size: Tensor, push: Tensor, spectra: list[Tensor]) -> Tensor:
        """Nearly that of the ACF along `size` × `push`: lags have learned weights, and the sum in
        the odd bins, a small part, is left out."""
        log_gain = self.harmonics @ (_LAG_PACE * self.lag_weights[step, :, None])
        gain = size * (log_gain + self.log_even_gain[step] * self.is_even).exp()
        pairs = ((gain * self.to_lags).mT @ push).view(len(self.even_to_pairs), -1)
        halves = pairs.view(len(pairs), len(spectra), -1).split(1, 1)
        stages, terms = self._first_stages(), []
        for bins, part, (to_pairs, window) in zip(spectra, halves, stages, strict=True):
            slope = self._weighted(to_pairs.T @ part.view(len(part), -1), window)
            terms.append(slope.view(len(window), -1) * bins)
        return terms[0] if self.periodic else terms[0] + self.to_odd.T @ terms[1]
