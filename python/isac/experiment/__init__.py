"""`gr_isac measure`: models compared through real radios. See docs/measure.md."""

from .analysis import analyse
from .plan import Plan
from .results import Measurement

__all__ = ["Measurement", "Plan", "analyse"]
