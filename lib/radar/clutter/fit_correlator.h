// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "radar/lanes/lane_fft.h"
#include "radar/radar_plan.h"

namespace gr::isac
{

/// The correlations that the clutter's fit needs, a row for each presummed group of pulses.
class fit_correlator
{
public:
    struct correlations {
        ptrdiff_t first_lag;
        size_t lags;
        std::vector<sample> plain; ///< Σ stream[t + lag]·conj(sent[t]), over the group's t
        std::vector<sample> image; ///< Σ stream[t + lag]·sent[t]
    };

    explicit fit_correlator(const radar_plan& plan);

    /// Over the dwell from time 0 to `samples`.
    void correlate(stream_view sent, stream_view echo, size_t samples);

    /// Of the echo, at the taps' delays.
    const correlations& cross() const { return d_streams[0].rows; }

    /// Of the sent samples, at the 2·taps − 1 lags around 0.
    const correlations& self() const { return d_streams[1].rows; }

    size_t group_samples() const { return d_group_samples; }
    size_t groups() const { return cross().plain.size() / cross().lags; }
    double energy(size_t group) const;

private:
    struct stream_state {
        correlations rows;
        std::vector<lanes> plain;
        std::vector<lanes> image;
    };

    void add_piece(stream_state& state, stream_view stream, size_t piece, size_t first_group);

    size_t d_group_samples;
    size_t d_piece_samples;
    lane_fft d_fft;
    std::array<stream_state, 2> d_streams;
    std::vector<lanes> d_reference;
    std::vector<lanes> d_spectrum;
};

} // namespace gr::isac
