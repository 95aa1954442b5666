// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "radar/peaks.h"
#include "radar/radar_plan.h"
#include "samples.h"

namespace gr::isac
{

/// A peak's place, estimated anew from the range profiles with most of the windows taken off.
///
/// Two Hamming windows leave a peak 1.65 times as uncertain as the Cramér-Rao bound, and this
/// about 1.2 times. In return it hears other targets through higher sidelobes.
peak refine_without_windows(const radar_plan& plan, std::span<const sample> profiles,
                            const peak& place);

} // namespace gr::isac
