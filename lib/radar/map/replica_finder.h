// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "radar/dwell.h"
#include "radar/map/doppler_transform.h"

namespace gr::isac
{

/// Finds the peaks of a dwell's own ambiguity function that stand clear of its random sidelobes.
class replica_finder
{
public:
    explicit replica_finder(radar_plan plan) : d_plan(std::move(plan)) {}

    /// From a clutter_canceller's self_correlations(). The strongest comes first.
    std::vector<replica> find(std::span<const sample> self_correlations,
                              doppler_transform& doppler);

private:
    radar_plan d_plan;
    std::vector<sample> d_profiles;
    std::vector<float> d_ambiguity;
};

} // namespace gr::isac
