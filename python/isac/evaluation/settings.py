"""All that an evaluation's figures depend on, beside the models."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from .channels import CHANNELS
from .scheme import CODES
from .sensing import ACF_VARIANTS

MEASURES = ("sidelobes", "price", "uncoded-price", "curves", "information")
SNR_LIMITS_DB = (-40.0, 100.0)
MAX_SNR_POINTS = 1000


def _setting(default: Any, help: str, **rules: Any) -> Any:
    """Rules: the `limits` of a number, the `choices`, and `many` for a list of them."""
    return field(default=default, metadata={"help": help, **rules})


def _checked(name: str, value: Any, rules: Any) -> Any:
    if isinstance(value, str | Real) and value in rules.get("choices", ()):
        return rules["choices"][rules["choices"].index(value)]
    if "limits" not in rules:
        raise ValueError(
            f"{name} must be one of {', '.join(map(str, rules['choices']))}, not {value!r}"
        )
    lowest, highest = rules["limits"]
    kind, wanted = (Integral, "an integer") if isinstance(lowest, int) else (Real, "a number")
    if not isinstance(value, kind) or not lowest <= value <= highest:
        raise ValueError(f"{name} must be {wanted} from {lowest} to {highest}, not {value!r}")
    return type(lowest)(value)


@dataclass(frozen=True)
class Settings:
    """The keyword arguments of `evaluate`, and the options of `gr_isac evaluate`."""

    measures: Collection[str] = _setting(MEASURES, "what to measure", choices=MEASURES, many=True)
    channel: str = _setting("awgn", "the channel", choices=tuple(CHANNELS))
    code: str = _setting(
        "paper", "(64,32) codewords, or one CRC-aided codeword for each pulse", choices=CODES
    )
    list_size: int = _setting(8, "of the polar decoder", choices=(1, 2, 4, 8, 16, 32))
    decoder_weights: bool = _setting(
        True, "use a model's decoder weights, if it has any", choices=(True, False)
    )
    operating_point: float | Literal["snr"] | None = _setting(
        None,
        "of a model that has several: a number in dB, or snr to follow the channel "
        "(default: the model's own)",
        limits=SNR_LIMITS_DB,
        choices=("snr",),
    )
    carriers: int | None = _setting(
        None, "for baselines given by name (default: 64)", limits=(2, 4096)
    )
    snr_db: Sequence[float] | None = _setting(
        None,
        "Es/N0 of the curves' points (default: each dB from 0 until the BER is below --ber)",
        limits=SNR_LIMITS_DB,
        many=True,
    )
    ber: float = _setting(1e-4, "where needed SNR and price are taken", limits=(1e-8, 1e-2))
    margin_db: float = _setting(0.05, "the price's 95% margin to aim for", limits=(0.005, 1.0))
    errors: int = _setting(100, "failed pulses that end a point of a curve", limits=(1, 10**6))
    max_pulses: int = _setting(2_000_000, "the most pulses at any one SNR", limits=(1, 10**10))
    acf: Collection[str] = _setting(
        tuple(ACF_VARIANTS), "the ACF variants", choices=tuple(ACF_VARIANTS), many=True
    )
    pulses: int = _setting(20_000, "random pulses for sidelobes and PAPR", limits=(100, 2 * 10**6))
    information_snr_db: Sequence[float] = _setting(
        (-10.0, 0.0, 5.0, 10.0, 15.0, 20.0),
        "where information and LLR calibration are taken",
        limits=SNR_LIMITS_DB,
        many=True,
    )
    seed: int = _setting(0, "of data, fading and noise", limits=(0, 2**63))

    def __post_init__(self) -> None:
        for setting in fields(self):
            name, rules, value = setting.name, setting.metadata, getattr(self, setting.name)
            if value is None and setting.default is None:
                continue
            if rules.get("many"):
                values = [value] if isinstance(value, str) or not np.iterable(value) else [*value]
                if not 1 <= len(values) <= MAX_SNR_POINTS:
                    raise ValueError(f"{name} must hold from 1 to {MAX_SNR_POINTS} values")
                value = tuple(dict.fromkeys(_checked(name, each, rules) for each in values))
            else:
                value = _checked(name, value, rules)
            object.__setattr__(self, name, value)
