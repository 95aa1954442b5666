// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <complex>
#include <limits>

namespace gr::isac
{

using sample = std::complex<float>;

/// |value|², in a form that vectorises.
inline float power(sample value)
{
    return value.real() * value.real() + value.imag() * value.imag();
}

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

/// False for NaN and infinity.
inline bool is_finite(float value)
{
    return std::abs(value) <= std::numeric_limits<float>::max();
}

} // namespace gr::isac
