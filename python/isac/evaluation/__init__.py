"""Measures what a waveform does for the link and for the radar (docs/evaluation.md)."""

from .measure import evaluate, headline_figures
from .results import Evaluation, Result
from .settings import Settings

__all__ = ["Evaluation", "Result", "Settings", "evaluate", "headline_figures"]
