// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/isac/api.h>

#include <array>
#include <string>
#include <vector>

namespace gr::isac
{

/// sin(πx) / (πx).
double sinc(double x);

/// A sum of cosines over positions from −0.5 to 0.5: "none", "hann", "hamming" or "blackman".
/// Offsets are in resolution cells, the inverse of the window's length.
///
/// gr::fft::window gives only samples. The detector needs the transform between them too.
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
    static constexpr size_t envelope_steps_per_cell = 8;
    static constexpr size_t envelope_cells = 8;

    window(double constant, double once, double twice);

    std::array<double, 3> d_terms{};
    std::array<float, envelope_steps_per_cell * envelope_cells> d_envelope{};
};

/// The weights of the clutter's fit over a dwell.
const window& clutter_fit_window();

} // namespace gr::isac
