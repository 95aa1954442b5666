"""USRPs, through GNU Radio's own UHD blocks. See docs/usrp.md."""

from .blocks import usrp_sink, usrp_source
from .tuner import RadioError, RadioSettings

__all__ = ["RadioError", "RadioSettings", "usrp_sink", "usrp_source"]
