"""Measures what a waveform does for the link and for the radar (docs/evaluation.md)."""

from .headline import headline_figures

__all__ = ["headline_figures"]
