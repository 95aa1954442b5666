// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "radar/lanes/lane_fft.h"

namespace gr::isac
{

/// Cross-correlates a stream with evenly spaced pieces of a reference, by fast convolution:
///
///     row[r][d] = Σ stream[t + first_lag + d]·conj(reference[t])
///
/// where t runs over the `presum` pieces of row r. Samples that are NaN or infinite count as 0.
class correlator
{
public:
    struct layout {
        size_t piece_samples;
        size_t stride; ///< from one piece to the next
        size_t presum;
        ptrdiff_t first_lag;
        size_t lags;
    };

    /// Filters over lags, each with an odd count of taps centred on delay 0. A row then holds
    /// their outputs in turn for each lag, from output `skipped` on, `columns` in all.
    struct shaping {
        std::vector<std::vector<sample>> filters;
        std::vector<sample> energy_filter; ///< weights the spectrum in a row's energy
        size_t skipped = 0;
        size_t columns = 0;
    };

    explicit correlator(const layout& shape) : correlator(shape, {{}, {1}, 0, shape.lags}) {}
    correlator(const layout& shape, const shaping& filters);

    /// Fills `rows` and each row's reference energy. With `normalise`, rows are divided by it.
    void correlate(stream_view reference, stream_view stream, bool normalise,
                   std::span<sample> rows, std::span<float> energies);

    /// Relative to a piece's start, the part of the stream that its correlation reads.
    ptrdiff_t window_start() const { return d_layout.first_lag - static_cast<ptrdiff_t>(d_reach); }
    ptrdiff_t window_end() const { return window_start() + static_cast<ptrdiff_t>(d_window); }

private:
    std::span<const lanes> to_lags();

    layout d_layout;
    size_t d_reach;
    size_t d_window;
    size_t d_skipped;
    size_t d_columns;
    lane_fft d_fft;
    std::vector<std::vector<sample>> d_responses;
    std::vector<float> d_energy_weights;
    std::vector<lanes> d_reference;
    std::vector<lanes> d_stream;
    std::vector<lanes> d_sum;
    std::vector<lanes> d_interleaved;
};

} // namespace gr::isac
