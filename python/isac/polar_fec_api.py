"""Polar encoder and decoder definitions for the blocks of GNU Radio's FEC API."""

from typing import Any

from numpy.typing import ArrayLike

from . import _native  # type: ignore[attr-defined]
from .polar import PolarCode, _integer, _weights

_native.bind_fec_api(_native)


def _codec_of(code: PolarCode) -> Any:
    if not isinstance(code, PolarCode):
        raise TypeError(f"code must be an isac.PolarCode, not {code!r}")
    return code._codec


class polar_fec_encoder(_native.polar_fec_encoder):
    """An encoder definition for gr-fec's extended, tagged and async blocks; one for each block.

    A packet holds any whole number of payloads. Others are logged and encode to nothing.
    """

    def __init__(self, code: PolarCode) -> None:
        super().__init__(_codec_of(code))


class polar_fec_decoder(_native.polar_fec_decoder):
    """A decoder definition for gr-fec's extended, tagged and async blocks; one for each block.

    A packet holds any whole number of codewords. Others are logged and decode to zeros. The
    options are those of PolarCode.decode(). With `batch`, all frames in one work call of the
    stream block are decoded together; that never holds a frame back.
    """

    def __init__(
        self,
        code: PolarCode,
        list_size: int = 8,
        *,
        adaptive: bool = True,
        weights: ArrayLike | None = None,
        batch: bool = True,
    ) -> None:
        options = _integer("list_size", list_size), bool(adaptive), _weights(weights)
        super().__init__(_codec_of(code), *options, bool(batch))
