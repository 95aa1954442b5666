// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <span>
#include <vector>

namespace gr::isac::link
{

/// Expresses a channel's frequency response in orthonormal polynomials over the carriers.
///
/// Once the mean delay is taken out, the polynomials' order rises with the distance from it. So a
/// short channel needs few terms, and leaving out the rest leaves out their noise. Unlike a
/// truncated inverse FFT, this is exact at the band's edges and for paths between samples.
/// More than 64 carriers are taken in bands, each with terms of its own.
class channel_basis
{
public:
    explicit channel_basis(size_t carriers);

    /// The terms lie order by order, and within an order band by band.
    size_t bands() const { return d_bands; }
    size_t terms() const { return d_bands * d_width; }

    /// `tilt` is the mean delay, as the phase from one carrier to the next.
    void centre_on(double tilt);
    void analyse(std::span<const sample> response, std::span<sample> terms) const;

    /// The Wiener gain of each order that is worth keeping, from rows of terms and the mean
    /// variance of the noise in them.
    std::vector<float> gains(std::span<const sample> rows, float noise_var) const;

    void synthesise(std::span<const sample> terms, std::span<const float> gains,
                    std::span<sample> response) const;

private:
    static constexpr size_t most_width = 64;

    size_t band_start(size_t band) const;

    size_t d_bands;
    size_t d_width;
    std::vector<float> d_by_order;   // [order][most_width]
    std::vector<float> d_by_carrier; // its transpose
    std::vector<sample> d_delay;
};

} // namespace gr::isac::link
