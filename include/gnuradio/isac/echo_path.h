// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <complex>
#include <vector>

namespace gr::isac
{

/// One way from the transmitter back to the receiver.
struct echo_path {
    double range_m = 0;
    double velocity_mps = 0;          ///< positive when receding
    std::complex<double> amplitude{}; ///< at `range_m`; it falls as 1/range² from there
    double drift_hz = 0;              ///< a turn of the phase that no motion explains
};

/// Point reflectors around a radar.
struct echo_scene {
    std::vector<echo_path> paths;
    double rate_hz = 20e6;
    double freq_hz = 5.8e9;
    double delay_samples = 0; ///< the device's own
    double repeat_s = 0;      ///< after this long, targets are back where they began; 0 is never
};

} // namespace gr::isac
