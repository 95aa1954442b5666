// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "channel/oscillator.h"
#include "channel/tdl_profiles.h"
#include "samples.h"

#include <gnuradio/isac/impairments.h>

#include <vector>

namespace gr::isac
{

/// The paths of a tapped delay line. Their mean powers add up to 1.
///
/// A Rayleigh path is a sum of 32 sinusoids with random phases and angles of arrival, which gives
/// the classical Doppler spectrum. A line of sight turns at 0.7 of the largest Doppler shift.
class fading_paths
{
public:
    explicit fading_paths(uint64_t seed) : d_seed(seed) {}

    /// The gains do not jump at sample `index`, unless the profile or the draw changes.
    void configure(const impairments& settings, uint64_t index);

    std::span<const double> delays_samples() const { return d_delays_samples; }

    /// Moves to the draw that holds at sample `index`. Returns whether that is another one.
    bool draw_for(uint64_t index);

    /// In the present draw. Valid until the next call.
    std::span<const sample> gains(uint64_t index);

private:
    void draw();
    void tune(uint64_t index);

    uint64_t d_seed;
    std::string d_name;
    tapped_delay_line d_profile{};
    double d_doppler_turns = 0;
    uint64_t d_redraw_samples = 0;
    uint64_t d_draw = 0;
    std::vector<double> d_delays_samples;
    std::vector<float> d_amplitudes;
    std::vector<oscillator> d_sinusoids;
    std::vector<float> d_radians;
    std::vector<sample> d_phasors;
    std::vector<sample> d_gains;
};

} // namespace gr::isac
