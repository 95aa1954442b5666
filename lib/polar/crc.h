// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/isac/polar_codec.h>

namespace gr::isac::polar
{

/// What each of k payload bits, and then each CRC bit, adds to the CRC's syndrome. A frame passes
/// if the terms of its ones XOR to zero. The first CRC bit is the syndrome's highest.
std::vector<uint32_t> syndrome_terms(polar_crc crc, size_t k);

} // namespace gr::isac::polar
