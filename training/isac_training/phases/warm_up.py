"""A start for the block networks.

From random weights they settle on one bit for each real output and ignore the other bits, since a
demapper that has not learned to fold an axis gives those no gradient.
"""

import torch
from torch.nn.functional import mse_loss
from tqdm import trange

from ..link import Link, random_bits
from ..objectives.losses import cross_entropy
from ..symbols import gray_qam, labels_of

_PULSES = 64


def warm_up(link: Link, progress: bool) -> None:
    """Teaches the mapper to send Gray QAM and the demapper to receive it, each on its own."""
    recipe = link.recipe
    points = gray_qam(recipe.bits_per_symbol).to(link.device)
    snr_db = points.new_full((_PULSES,), recipe.snr_db[1])
    noise_var = 10 ** (-snr_db[:, None] / 10)
    optimiser = torch.optim.Adam(link.parameters(), 0.003, fused=True)
    for _ in trange(recipe.warm_up_batches, desc="warming up", unit="batch", disable=not progress):
        bits = random_bits(recipe, _PULSES, link.device)
        qam = points[labels_of(bits, recipe.bits_per_symbol)]
        received, variances = link.channel(torch.view_as_complex(qam), noise_var)
        llr = link.demapper(torch.view_as_real(received), variances, snr_db)
        loss = mse_loss(link.mapper.network(bits, snr_db), qam) + cross_entropy(bits, llr).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
