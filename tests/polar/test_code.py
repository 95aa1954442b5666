import numpy as np
import pytest
from gnuradio import isac


@pytest.mark.parametrize("crc", [None, "crc6", "crc11", "crc24c"])
def test_round_trip(crc):
    code = isac.PolarCode(64, 32, crc)
    bits = np.random.default_rng(0).integers(0, 2, (7, 32), np.uint8)
    assert np.array_equal(code.decode(2.0 * code.encode(bits) - 1), bits)
