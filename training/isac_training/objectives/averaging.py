"""LLRs averaged over Gaussian noise by quadrature, which gives a loss without that noise."""

import math

import torch
from torch import Tensor

from ..networks.mixture import MixtureDemapper
from ..symbols import labels_of

# In standard deviations of the noise along one axis.
_RECEIVED_STEP, _RECEIVED_MARGIN = 0.8, 5.0
_SENT_STEP, _SENT_POINTS = 0.25, 33
_MAX_EXPONENT = 25.0


def averaged_llr(
    demapper: MixtureDemapper, bits: Tensor, symbols: Tensor, noise_var: float
) -> Tensor:
    """For noiseless symbols [P, N, 2]: LLRs [P, B] whose exp(∓LLR/2) is its mean over the noise.

    That mean is worked out on a small grid around each label's centre, and interpolated.
    """
    sigma, device = math.sqrt(noise_var / 2), symbols.device
    centres, bits_of_label = demapper.centres.detach(), demapper.bits_of_label
    reach = math.ceil((1.5 / sigma + _RECEIVED_MARGIN) / _RECEIVED_STEP)
    axis = torch.arange(-reach, reach + 1, device=device) * (_RECEIVED_STEP * sigma)
    received = torch.cartesian_prod(axis, axis)[None]
    llr = demapper(received, torch.full_like(received[..., 0], noise_var), axis[:1])
    exponents = (0.5 - bits_of_label)[..., None] * llr.view(len(axis) ** 2, -1).T
    risks = exponents.clamp(-_MAX_EXPONENT, _MAX_EXPONENT).exp().unflatten(2, (len(axis), -1))

    step = _SENT_STEP * sigma
    corners = centres - step * (_SENT_POINTS // 2)
    sent = corners[..., None] + step * torch.arange(_SENT_POINTS, device=device)
    blur = (-(sent[..., None] - axis).square() / noise_var).softmax(3)
    blur = blur * (blur > 1e-11)  # denormal products are slow
    table = (blur[:, :1] @ risks @ blur[:, 1:].mT).log().permute(0, 2, 3, 1).flatten(0, 2)

    labels = labels_of(bits, demapper.bits_per_symbol).flatten()
    place = (symbols.flatten(0, 1) - corners[labels]) / step
    cell = place.detach().nan_to_num().clamp(0, _SENT_POINTS - 2).long()
    across, up = (place - cell).split(1, 1)
    first = (labels * _SENT_POINTS + cell[:, 0]) * _SENT_POINTS + cell[:, 1]
    here, above, beside = (table.index_select(0, first + move) for move in (0, 1, _SENT_POINTS))
    log_risk = here + (beside - here) * across + (above - here) * up
    return log_risk.view_as(bits) / (0.5 - bits)
