// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>

namespace gr::isac
{

/// How an echo becomes a range profile.
struct range_filter {
    /// "matched", or "reciprocal": that divides by the sent symbols for delays within the guard,
    /// and is the matched filter elsewhere.
    std::string kind = "matched";

    /// The weighting across the band: "none", "hann", "hamming" or "blackman".
    std::string window = "none";

    /// Range cells in one sample of delay, up to 16.
    int oversampling = 1;

    /// The device's own delay, which may be fractional. Cell 0 lies there.
    double delay_samples = 0;
};

} // namespace gr::isac
