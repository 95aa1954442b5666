// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "radar/correlator.h"
#include "radar/radar_plan.h"
#include "radar/toeplitz.h"

namespace gr::isac
{

/// Fits delayed copies of the sent samples to a dwell's echo by least squares, and subtracts them.
///
/// That removes leakage and static clutter together with their data-dependent sidelobes, which
/// a mean over pulses leaves. The copies' gains are polynomials in time, to follow drift, and the
/// fit is Hann-weighted over the dwell, to keep strong moving targets out of it.
/// Times count from the dwell's start, and the echo's from the device's whole delay on.
class ISAC_API clutter_canceller
{
public:
    explicit clutter_canceller(const radar_plan& plan);

    void fit(stream_view sent, stream_view echo, size_t pulses);

    /// Takes the fitted clutter out of `echo`, whose first sample is at time `first`.
    void subtract(stream_view sent, ptrdiff_t first, std::span<sample> echo);

    /// The fitted clutter's power over the sent signal's.
    double clutter_power() const;

    /// The range profile of what stood still, without the one reflector at range 0.
    std::vector<sample> stationary_profile(double delay_fraction) const;

    /// For each presummed group of pulses, the sent samples' correlation with themselves, at the
    /// 2·taps − 1 lags around 0.
    std::span<const sample> self_correlations() const { return d_self; }

private:
    void choose_weights(stream_view sent, stream_view echo);
    void solve(const std::vector<complex_vector>& cross, const std::vector<complex_vector>& self);
    double place_in_dwell(double time) const;

    radar_plan d_plan;
    size_t d_group_samples;
    correlator d_cross_correlator;
    correlator d_self_correlator;
    lane_fft d_fft;
    std::vector<lanes> d_blocks;
    std::vector<sample> d_predicted;

    size_t d_samples = 0;
    std::vector<sample> d_cross;
    std::vector<sample> d_self;
    std::vector<float> d_energies;
    std::vector<double> d_weights;
    complex_vector d_mean_cross;
    complex_vector d_mean_self;

    // Polynomials in the place within the dwell, orthonormal under the weights, and their taps.
    std::vector<std::vector<double>> d_basis;
    std::vector<complex_vector> d_taps;
};

} // namespace gr::isac
