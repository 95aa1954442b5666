// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace gr::isac
{

/// A phase that counts a turn as 2^64, so that it is exact at any sample of an endless stream.
class oscillator
{
public:
    explicit oscillator(uint64_t phase = 0) : d_phase(phase) {}

    /// Changes the frequency, within ±1/2, and keeps the phase at sample `index`.
    void tune(double turns_per_sample, uint64_t index)
    {
        const uint64_t step = static_cast<uint64_t>(std::llround(turns_per_sample * 0x1p63)) << 1U;
        d_phase += (d_step - step) * index;
        d_step = step;
    }

    /// From −π to π.
    float radians(uint64_t index) const
    {
        const auto high_word = static_cast<int32_t>((d_phase + d_step * index) >> 32U);
        return static_cast<float>(high_word) * (std::numbers::pi_v<float> * 0x1p-31F);
    }

private:
    uint64_t d_phase;
    uint64_t d_step = 0;
};

} // namespace gr::isac
