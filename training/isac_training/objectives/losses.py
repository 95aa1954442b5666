"""Losses. Each takes bits [P, B], LLRs [P, B], symbols and pulses (complex [P, N]) and SNR [P]."""

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from ..networks.kinds import check_output

# A few very wrong LLRs must not drown the gradient of a whole batch.
_MAX_EXPONENT = 4.0


def cross_entropy(bits: Tensor, llr: Tensor) -> Tensor:
    """The paper's Eq. 7 for each pulse [P], in nats per bit."""
    return binary_cross_entropy_with_logits(llr, bits, reduction="none").mean(1)


def bhattacharyya(bits: Tensor, llr: Tensor) -> Tensor:
    """The mean of exp(∓LLR/2) for each pulse [P].

    Its d-th power bounds the chance of mistaking a codeword for one that differs in d bits.
    """
    exponent = (0.5 - bits) * llr
    risk = exponent.clamp(max=_MAX_EXPONENT).exp() * (1 + (exponent - _MAX_EXPONENT).relu())
    return risk.mean(1)


class JointLoss(nn.Module):
    """Communication against sensing, with `weight` as λ.

    "paper" is Eq. 14, with a linear PSLR. "coded" is the Bhattacharyya parameter in dB, less λ
    times the PSLR in dB. A `code` bound takes `code_share` of that parameter's place; it needs
    LLRs that are averaged over the noise.
    """

    def __init__(
        self,
        sidelobes: nn.Module,
        weight: float,
        objective: str = "coded",
        code: nn.Module | None = None,
        code_share: float = 0.0,
    ) -> None:
        super().__init__()
        self.sidelobes, self.weight, self.objective = sidelobes, weight, objective
        self.code, self.code_share = code, code_share

    def forward(
        self, bits: Tensor, llr: Tensor, symbols: Tensor, pulses: Tensor, snr_db: Tensor
    ) -> Tensor:
        pslr_db = self.sidelobes(symbols)
        check_output("sidelobe objective", pslr_db, (len(symbols),), symbols.real.dtype)
        if self.objective == "paper":
            return (cross_entropy(bits, llr) + self.weight * 10 ** (-pslr_db / 10)).mean()
        errors_db = 10 * bhattacharyya(bits, llr).mean().log10()
        if self.code is not None:
            errors_db = errors_db.lerp(self.code((0.5 - bits) * llr), self.code_share)
        return errors_db - self.weight * pslr_db.mean()
