// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <gnuradio/isac/api.h>

#include <cstdint>
#include <span>

namespace gr::isac
{

/// Items `first` onwards of an endless sequence of circular Gaussian noise of variance 1.
///
/// An item depends on the seed, the stream and its own index alone, so any split of the sequence
/// into calls or threads gives the same noise. The largest |item|² is 22.2, a 2e-10 tail.
ISAC_API void gaussian_noise(uint64_t seed, uint32_t stream, uint64_t first,
                             std::span<sample> noise);

} // namespace gr::isac
