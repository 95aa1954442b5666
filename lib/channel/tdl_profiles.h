// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <span>
#include <string>

namespace gr::isac
{

struct tdl_tap {
    double delay; ///< in delay spreads
    double power_db;
};

struct tapped_delay_line {
    std::span<const tdl_tap> taps;
    bool line_of_sight; ///< the first tap does not fade
};

/// "tdl-a" to "tdl-e" of 3GPP TR 38.901, or "none": one steady tap. Throws for other names.
tapped_delay_line tdl_profile(const std::string& name);

} // namespace gr::isac
