"""The few figures by which models are compared, and which model.json keeps."""

import math
import os
from functools import lru_cache

from ..model import Model
from .link import Link
from .scheme import CodedModel, reference_name
from .sensing import measure_sensing
from .threshold import Decibels, needed_snr
from .workers import Workers


def _measure(
    model: Model, channel: str, code: str, margin_db: float, seed: int, count: int | None
) -> tuple[float, float, Decibels | None]:
    scheme = CodedModel(model, model.name, code)
    with Workers(count) as workers:
        papr_db, sidelobes = measure_sensing(scheme, ["aperiodic"], 20_000, seed, workers)
        link = Link(scheme, channel, seed)
        needed = needed_snr(link, 1e-4, margin_db / math.sqrt(2), 10_000_000, workers)
    return sidelobes["aperiodic"].pslr_db, papr_db, needed


@lru_cache(16)
def _reference(name: str, carriers: int, *settings):  # type: ignore
    return _measure(Model.baseline(name, carriers), *settings)


def headline_figures(
    model: Model | str | os.PathLike[str],
    *,
    channel: str = "awgn",
    code: str = "paper",
    margin_db: float = 0.05,
    seed: int = 0,
    workers: int | None = None,
) -> dict[str, float]:
    """pslr_db, pslr_gain_db, papr_db, snr_needed_db, price_db and price_margin_db."""
    model = model if isinstance(model, Model) else Model.load(model)
    settings = channel, code, margin_db, seed, workers
    pslr_db, papr_db, needed = _measure(model, *settings)
    base_pslr_db, _, base = _reference(
        reference_name(model.bits_per_symbol), model.carriers, *settings
    )
    figures = {"pslr_db": pslr_db, "pslr_gain_db": pslr_db - base_pslr_db, "papr_db": papr_db}
    if needed and base:
        price = needed - base
        figures |= {
            "snr_needed_db": needed.value_db,
            "price_db": price.value_db,
            "price_margin_db": price.margin_db,
        }
    return {key: round(value, 3) for key, value in figures.items()}
