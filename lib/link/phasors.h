// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

namespace gr::isac::link
{

constexpr double turn = 2 * std::numbers::pi;

inline sample phasor(double radians)
{
    return std::polar(1.F, static_cast<float>(radians - turn * std::rint(radians / turn)));
}

/// ramp[n] = exp(j·(first + n·step))
inline void fill_ramp(double first, double step, std::span<sample> ramp)
{
    ramp[0] = phasor(first);
    std::complex<double> leap = std::polar(1., step);
    for (size_t done = 1; done < ramp.size(); done *= 2, leap *= leap) {
        for (size_t n = 0; n < std::min(done, ramp.size() - done); ++n) {
            ramp[done + n] = times(ramp[n], sample(leap));
        }
    }
}

/// Wraps the samples around `body`, from its place `first` on, and adds those that overlap.
/// There are at least as many as it holds.
inline void fold(std::span<const sample> samples, size_t first, std::span<sample> body)
{
    for (size_t done = 0; done < samples.size(); first %= body.size()) {
        const size_t end = done < body.size() ? body.size() : samples.size();
        const size_t count = std::min(end - done, body.size() - first);
        if (done < body.size()) {
            std::copy_n(&samples[done], count, &body[first]);
        } else {
            for (size_t n = 0; n < count; ++n) {
                body[first + n] += samples[done + n];
            }
        }
        done += count;
        first += count;
    }
}

/// Σ a[n]·conj(b[n])
inline sample correlate(std::span<const sample> a, std::span<const sample> b)
{
    sample sum = 0;
    for (size_t n = 0; n < a.size(); ++n) {
        sum += times_conj(a[n], b[n]);
    }
    return sum;
}

inline float energy(std::span<const sample> values)
{
    float sum = 0;
    for (const sample value : values) {
        sum += power(value);
    }
    return sum;
}

} // namespace gr::isac::link
