"""Polar codes for arrays, as blocks and in the FEC API. See docs/polar.md."""

from .blocks import polar_encoder, polar_scl_decoder
from .code import PolarCode

# fec_api is left out because it loads gnuradio.fec.
__all__ = ["PolarCode", "polar_encoder", "polar_scl_decoder"]
