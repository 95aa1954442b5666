"""Measures what a waveform does for the link and for the radar (docs/evaluation.md)."""
