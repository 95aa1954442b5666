// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <span>

namespace gr::isac::link
{

/// The samples of a pulse that are worth using, counted from the strongest path's body.
struct pulse_window {
    int64_t first = 0;
    int64_t folded = 0; // beyond a body's length
};

// `paths` is the power at each delay, in a frame of power near 1, with delay 0 in its middle.

/// With a zero guard: a sample of it is folded in if it holds more signal than noise.
pulse_window folded_window(std::span<const float> paths, float noise_var, int64_t guard_samples);

/// With a prefix: the body's length that the fewest paths cross into another pulse in.
pulse_window prefixed_window(std::span<const float> paths, int64_t guard_samples);

} // namespace gr::isac::link
