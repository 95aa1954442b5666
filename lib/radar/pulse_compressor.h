// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ofdm/fft.h"

#include <gnuradio/isac/pulse_format.h>

namespace gr::isac
{

/// The matched filter: profile[d] = Σ echo[n + d]·conj(body[n]) / Σ |body[n]|², for delays d from
/// `first_cell` on, in samples. An echo of complex amplitude a thus peaks at a.
///
/// Samples that are NaN or infinite count as 0, so that they cannot reach a neighbour's profile.
class ISAC_API pulse_compressor
{
public:
    static constexpr int max_cells = 16384;

    /// Delays reach to ±32,768 samples, and to ±256 pulses.
    pulse_compressor(const pulse_format& format, int first_cell, int cells);

    /// `echo[lead]` is the sample at the time of `sent[0]`. Beyond its ends, the echo is 0.
    void compress(std::span<const sample> sent, std::span<const sample> echo, size_t lead,
                  std::span<sample> profiles);

    /// How many echo samples before and after its own interval a pulse's profile reads.
    size_t lookbehind() const;
    size_t lookahead() const;

    /// Output SNR at the peak over input SNR per sample, in white noise: the body's length.
    double gain_db() const;

private:
    pulse_format d_format;
    ptrdiff_t d_window_start; // relative to the start of the pulse
    size_t d_cells;
    size_t d_window_samples;
    fft d_body;
    fft d_window;
    fft d_inverse;
};

} // namespace gr::isac
