// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <span>

// For the loops that touch every sample. AVX2 has no fused multiply-add, so all round alike.
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__)
#define ISAC_WIDE [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define ISAC_WIDE
#endif

namespace gr::isac::link
{

constexpr double turn = 2 * std::numbers::pi;

/// a·b, without the checks for NaN that keep operator* from vectorising.
inline sample times(sample a, sample b)
{
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// a·conj(b)
inline sample times_conj(sample a, sample b)
{
    return times(a, std::conj(b));
}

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

/// Two samples, for sums, which the compiler may not reorder into vectors by itself.
using sample_pair = float __attribute__((vector_size(16)));

inline sample_pair load_pair(const sample* from)
{
    sample_pair value;
    std::memcpy(&value, from, sizeof(value));
    return value;
}

inline sample_pair twice(sample value)
{
    return sample_pair{value.real(), value.imag(), value.real(), value.imag()};
}

inline sample_pair swap_parts(sample_pair values)
{
    return sample_pair{values[1], values[0], values[3], values[2]};
}

inline sample total(sample_pair values)
{
    return {values[0] + values[2], values[1] + values[3]};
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
