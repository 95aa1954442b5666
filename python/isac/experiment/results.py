"""What an experiment found. Every interval and margin is for 95% confidence."""

import json
import os
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..evaluation.curves import CurvePoint
from ..evaluation.rates import NORMAL_95
from ..evaluation.threshold import Decibels
from ..files import replacing_in


@dataclass(frozen=True)
class Mean:
    value: float
    margin: float

    @classmethod
    def of(cls, values: ArrayLike) -> "Mean":
        array = np.asarray(values, np.float64)
        return cls(float(array.mean()), float(NORMAL_95 * array.std() / np.sqrt(array.size)))


class Rate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass
class Point:
    """One model at one level. Frames that were `missed` have no bits, and count as lost packets.

    `snr_db` is Es/N0 over all models' frames of this level, which met the same channel.
    """

    level_db: float
    sent: int
    missed: int
    failed: int
    packet_loss: Rate | None = None
    snr_db: Mean | None = None
    evm_db: Mean | None = None
    uncoded_ber: Rate | None = None
    coded_ber: Rate | None = None


@dataclass
class Pulses:
    """Mean PSLRs: `ideal_db` of the body without oversampling, as `evaluate` gives it; `sent_db` of
    the samples that went to the radio; `received_db` of what came back, against those."""

    count: int
    snr_db: float
    ideal_db: Mean
    sent_db: Mean
    received_db: Mean
    cells: list[int]
    mean_response_db: dict[str, list[float]]
    typical_response_db: dict[str, list[float]]


@dataclass
class ModelResult:
    """`needed` is the Es/N0 for the wanted coded BER, and `price` its excess over the reference."""

    name: str
    checksum: str
    points: list[Point]
    pulses: Pulses | None
    needed: Decibels | None = None
    price: Decibels | None = None
    simulated_needed: Decibels | None = None
    simulated_price: Decibels | None = None
    simulated_uncoded: list[CurvePoint] = field(default_factory=list)
    simulated_coded: list[CurvePoint] = field(default_factory=list)


def _plain(value: Any) -> Any:
    if isinstance(value, Decibels):
        return {"value": value.value_db, "margin": value.margin_db}
    if isinstance(value, Rate):
        return value._asdict()
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in fields(value)}
    return [_plain(each) for each in value] if isinstance(value, list) else value


@dataclass
class Measurement:
    """The first model is the reference."""

    plan: dict[str, Any]
    ber: float
    rate_hz: float
    frequency_hz: float | None
    hardware: str | None
    models: list[ModelResult]
    notes: list[str]

    def to_json(self) -> str:
        return json.dumps(_plain(self), indent=1, allow_nan=False)

    def table(self) -> str:
        from ..display.measurement import measurement_tables

        return measurement_tables(self)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes measurement.txt, measurement.json, ber.png and acf.png."""
        from ..display.measurement import plot_error_rates, plot_responses

        with replacing_in(Path(folder)) as scratch:
            for suffix, text in (("txt", self.table()), ("json", self.to_json())):
                (scratch / f"measurement.{suffix}").write_text(text + "\n", encoding="utf-8")
            plot_error_rates(self, scratch / "ber.png")
            plot_responses(self, scratch / "acf.png")
