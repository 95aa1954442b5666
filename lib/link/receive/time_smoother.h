// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <span>
#include <vector>

namespace gr::isac::link
{

/// Averages successive channel estimates, both ways in time, as far as the channel holds still.
///
/// `rows` holds an estimate for each of `weights`, with noise of variance noise_var / weight. The
/// first `judged` columns pick the memory, by Stein's unbiased estimate of the error. Returns the
/// mean variance of the noise that is left.
float smooth_over_time(std::span<sample> rows, std::span<const float> weights, size_t judged,
                       float noise_var);

} // namespace gr::isac::link
