"""The shaped mapper: a table of points, then a few steps that lower the pulse's sidelobes."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from .sidelobes import Sidelobes
from .symbols import gray_qam, labels_of


class ShapedMapper(nn.Module):
    def __init__(self, bits_per_symbol: int, steps: int, sidelobes: Sidelobes) -> None:
        super().__init__()
        self.bits_per_symbol = bits_per_symbol
        points = gray_qam(bits_per_symbol)
        quadrant, index = points.abs().unique(dim=0, return_inverse=True)
        self.register_buffer("signs", points.sign())
        self.register_buffer("index", index)
        self.quadrant = nn.Parameter(quadrant.log() * 4)
        self.freedom = nn.Parameter(torch.zeros_like(quadrant))
        n = sidelobes.carriers
        k = torch.arange(n).double()
        self.register_buffer(
            "to_odd", (1 / torch.tan(math.pi * (k[:, None] - k - 0.5) / n) / n).float()
        )
        lags = torch.arange(1, 57).double()
        for name, offset in (("even_lags", 0), ("odd_lags", 0.5)):
            angle = 2 * math.pi * (k[:, None] + offset) * lags / n
            self.register_buffer(name, (torch.stack([angle.cos(), angle.sin()]) / (2 * n)).float())
        self.p = nn.Parameter(torch.tensor([0.0, 0.6, 0, 0, 0, 0]).repeat(steps, 1))

    def forward(self, bits: Tensor, snr_db: Tensor) -> Tensor:
        labels = labels_of(bits, self.bits_per_symbol)
        table = (self.quadrant / 4).exp()[self.index] * self.signs
        start = embedding(labels, table).permute(2, 0, 1).contiguous()
        freedom = embedding(labels, self.freedom.exp()[self.index]).permute(2, 0, 1).contiguous()
        x, velocity = start, torch.zeros_like(start)
        for size, share, floor, exponent, pull, momentum in self.p:
            mean = x.mean(2, keepdim=True)
            odd = x @ self.to_odd + torch.stack([mean[1], -mean[0]])
            acf = (x * x).sum(0) @ self.even_lags + (odd * odd).sum(0) @ self.odd_lags
            level = ((acf * acf).sum(0) + 1e-12).sqrt()
            threshold = share * level.amax(1, keepdim=True) + 0.1 * floor
            excess = acf * (1 - threshold / level).relu()
            gradient = (excess @ self.even_lags.mT).sum(0) * x + (
                (excess @ self.odd_lags.mT).sum(0) * odd
            ) @ self.to_odd.T
            gradient = gradient * 128
            length = 10 * ((gradient * gradient).mean(2, keepdim=True).sum(0) + 1e-6).sqrt()
            velocity = (
                momentum * velocity
                - 0.5 * size.exp() * freedom * gradient / length**exponent
                - pull * (x - start)
            )
            x = x + velocity
        return x.permute(1, 2, 0)
