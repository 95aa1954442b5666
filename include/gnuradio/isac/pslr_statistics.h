// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>

namespace gr::isac
{

/// What pslr_probe has seen. With no pulses counted, the figures are NaN.
struct pslr_statistics {
    uint64_t pulses;
    uint64_t erased_pulses; ///< silent, or holding a NaN; in no other figure
    double mean_db;
    double std_db;
    double min_db;
    double last_db;
    double share_above_limit; ///< of pulses with a sidelobe above the limit
};

} // namespace gr::isac
