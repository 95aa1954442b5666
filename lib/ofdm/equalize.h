// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <gnuradio/isac/api.h>

#include <span>

namespace gr::isac
{

/// Zero forcing: symbol = received / gain, and variance = noise_var / |gain|².
///
/// Empty `gains` mean a gain of 1. A NaN, an infinity or a gain of 0 gives an erasure: a symbol of
/// 0 with an infinite variance.
ISAC_API void equalize(std::span<const sample> received, std::span<const sample> gains,
                       float noise_var, std::span<sample> symbols, std::span<float> variances);

} // namespace gr::isac
