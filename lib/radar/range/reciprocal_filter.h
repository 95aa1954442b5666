// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ofdm/modem.h"
#include "radar/range/range_kernel.h"
#include "radar/stream_view.h"

namespace gr::isac
{

/// Divides the echo's carriers by the sent symbols, which leaves no sidelobes that depend on the
/// data. That holds for delays within the guard. Symbols over 17 dB below their pulse's mean
/// count as that strong, so that they cannot blow up the noise.
class reciprocal_filter
{
public:
    /// Cell c lies at a delay of c / oversampling + shift samples.
    reciprocal_filter(const pulse_format& format, const window& shape, int oversampling,
                      double shift);

    /// The cells from 0 to the end of the guard. An echo of amplitude a peaks at a.
    std::span<const sample> profile(stream_view sent, stream_view echo);

private:
    void demodulate(stream_view stream, std::span<sample> symbols);

    ofdm_demodulator d_demodulator;
    fft d_inverse;
    size_t d_cells;
    std::vector<size_t> d_bins;
    std::vector<sample> d_weights;
    std::vector<sample> d_pulse;
    std::vector<sample> d_sent;
    std::vector<sample> d_received;
};

} // namespace gr::isac
