// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <gnuradio/isac/api.h>
#include <gnuradio/isac/pulse_format.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace gr::isac
{

/// A sum of cosines over positions from −0.5 to 0.5: "none", "hann", "hamming" or "blackman".
/// Offsets are in resolution cells, the inverse of the window's length.
class ISAC_API window
{
public:
    explicit window(const std::string& name);

    double at(double position) const;
    bool is_flat() const { return d_terms[0] == 1; }
    double mean() const { return d_terms[0]; }
    double edge() const { return at(0.5); }
    const std::array<double, 3>& terms() const { return d_terms; }

    /// Its values in the middles of `count` equal parts.
    std::vector<float> sampled(size_t count) const;

    /// Its Fourier transform.
    double transform(double offset) const;

    /// An upper bound on |transform / mean()| at this offset and beyond.
    double envelope(double offset) const;

    /// The correlation of white noise between two cells.
    double noise_correlation(double offset) const;

    /// The offset from which on noise is all but independent.
    double independent_offset() const;

    /// The SNR that it costs.
    double loss_db() const;

private:
    std::array<double, 3> d_terms;
    std::vector<float> d_envelope;
};

/// The weights of the clutter's fit over a dwell.
const window& clutter_fit_window();

/// The filter over lags that weights the band by a window and interpolates between samples.
/// Outside the band, the window's edge value holds.
class range_kernel
{
public:
    range_kernel(const pulse_format& format, window shape);

    /// It is 0 beyond this many samples.
    int reach() const { return d_reach; }
    std::complex<double> at(double delay_samples) const;

    /// Taps for delays from −reach() to reach(), whose output at lag d is the input at d + shift.
    std::vector<sample> taps(double shift) const;

private:
    window d_shape;
    double d_bandwidth;
    double d_centre;
    int d_reach;
};

/// The middle of the band in cycles per sample: an even count of carriers has one more below 0.
double band_centre(const pulse_format& format);

} // namespace gr::isac
