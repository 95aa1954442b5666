// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <gnuradio/isac/api.h>

#include <cstdint>
#include <span>

namespace gr::isac
{

/// symbol = points[label], where a label is the next log2(points.size()) bits, most significant
/// first. There are 2 to 256 points, a power of two. Only each byte's lowest bit is read.
ISAC_API void map_points(std::span<const uint8_t> bits, std::span<const sample> points,
                         std::span<sample> symbols);

} // namespace gr::isac
