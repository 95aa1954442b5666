"""Fits a lookup model's demapper to noise that its operating point does not foretell.

Joint training pairs each table with one noise level, and its cross-entropy says nothing about the
size of LLRs that are never wrong. A fading channel or a decoder needs both.
"""

from typing import Any

import torch
from tqdm import trange

from ..recipe import Recipe
from ..symbols import label_bits

_TABLES = 64
_SYMBOLS_PER_TABLE = 16
_NOISE_DB = (-28.0, 15.0)
_LEARNING_RATE = 0.005
# An error counts less in an LLR larger than this.
_SURE_LLR = 4.0


def calibrate(mapper: Any, demapper: Any, recipe: Recipe, progress: bool) -> None:
    """Trains the demapper alone, towards the exact LLRs of the mapper's tables."""
    device = mapper.scale.device
    is_one = label_bits(recipe.bits_per_symbol).to(device).bool()
    ones, zeros = (mask.T.nonzero()[:, 1].view(is_one.shape[1], -1) for mask in (is_one, ~is_one))
    batches = recipe.calibration_batches
    optimiser = torch.optim.Adam(demapper.parameters(), _LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, batches)
    shape = (_TABLES, _SYMBOLS_PER_TABLE)
    for _ in trange(batches, desc="calibrating", unit="batch", disable=not progress):
        with torch.no_grad():
            snr_db = torch.empty(_TABLES, device=device).uniform_(*recipe.snr_db)
            tables = mapper.normalise(mapper.network.tables(snr_db))
            labels = torch.randint(len(is_one), (*shape, 1), device=device).expand(-1, -1, 2)
            noise_var = 10 ** (torch.empty(shape, device=device).uniform_(*_NOISE_DB) / 10)
            # Spread beyond the noise, or no symbol would fall between the points of a quiet link.
            spread = (noise_var[..., None] / 2 + 0.02).sqrt()
            received = tables.gather(1, labels) + spread * torch.randn(*shape, 2, device=device)
            log_likelihoods = -torch.cdist(received, tables).square() / noise_var[..., None]
            if_one, if_zero = (log_likelihoods[..., each].logsumexp(3) for each in (ones, zeros))
            exact = if_one - if_zero
            tolerance = (
                demapper.llr_scale(noise_var)[..., None].sqrt()
                * (1 + exact.abs() / _SURE_LLR).sqrt()
            )
        error = (demapper(received, noise_var, snr_db).view_as(exact) - exact) / tolerance
        optimiser.zero_grad()
        torch.nn.functional.smooth_l1_loss(error, torch.zeros_like(error), beta=0.1).backward()
        optimiser.step()
        schedule.step()
