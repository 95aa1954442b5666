// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <span>

namespace gr::isac
{

/// A short stretch of a moving reflector's echo:
///
///     echo[n] = gain·exp(j·radians_a_sample·n)·Σ (taps[k] + n·slopes[k])·sent[n + k]
struct gliding_echo {
    static constexpr size_t block_samples = 32;

    std::span<const float> taps;
    std::span<const float> slopes;
    std::complex<double> gain;
    double radians_a_sample;
};

/// Adds to `echo`. Both spans start at n = `first`. That and the echo's size are whole blocks,
/// which makes a sample the same in any call.
void add_echo(const gliding_echo& path, std::span<const sample> sent, size_t first,
              std::span<sample> echo);

} // namespace gr::isac
