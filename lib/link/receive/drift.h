// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "link/receive/alignment.h"

namespace gr::isac::link
{

/// The steady part of a frame's turning: the oscillators' offset, and the clocks'.
///
/// Fading also turns and tilts the channel, wildly so in a deep fade, but not for good.
class drift
{
public:
    /// `change` came about in `pulses`, while the channel had the power `weight`.
    void add_phase(double change, double pulses, double weight)
    {
        d_phase += weight * change;
        d_pulses += weight * pulses;
    }

    /// The tilt at that pulse, for a least-squares line.
    void add_tilt(double tilt, double place)
    {
        ++d_count;
        const double from_mean = place - d_mean_place;
        d_mean_place += from_mean / d_count;
        d_mean_tilt += (tilt - d_mean_tilt) / d_count;
        d_rise += from_mean * (tilt - d_mean_tilt);
        d_spread += from_mean * (place - d_mean_place);
    }

    alignment over(double pulses) const
    {
        return {d_pulses > 0 ? pulses * d_phase / d_pulses : 0,
                d_spread > 0 ? pulses * d_rise / d_spread : 0};
    }

private:
    double d_phase = 0;
    double d_pulses = 0;
    double d_count = 0;
    double d_mean_place = 0;
    double d_mean_tilt = 0;
    double d_rise = 0;
    double d_spread = 0;
};

} // namespace gr::isac::link
