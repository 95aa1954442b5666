// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/map/replica_finder.h"

#include "radar/peaks.h"

namespace gr::isac
{

namespace
{
constexpr size_t most_replicas = 256;
constexpr float replica_over_median = 20; // random sidelobes get there in one cell in a million

/// Weights each row's spectrum by the window, which takes a few taps one resolution cell apart.
void weight_band(std::span<const sample> rows, const window& shape, size_t spacing,
                 std::span<sample> weighted)
{
    const auto* in = reinterpret_cast<const float*>(rows.data());
    auto* out = reinterpret_cast<float*>(weighted.data());
    const auto& terms = shape.terms();
    const auto centre = static_cast<float>(terms[0] / shape.mean());
    const auto near = static_cast<float>(terms[1] / shape.mean() / 2);
    const auto far = static_cast<float>(terms[2] / shape.mean() / 2);
    const size_t step = 2 * spacing;
    std::ranges::fill(weighted.first(2 * spacing), sample{});
    std::ranges::fill(weighted.last(2 * spacing), sample{});
    for (size_t index = 2 * step; index + 2 * step < 2 * rows.size(); ++index) {
        out[index] = centre * in[index] + near * (in[index - step] + in[index + step]) +
                     far * (in[index - 2 * step] + in[index + 2 * step]);
    }
}
} // namespace

std::vector<replica> replica_finder::find(std::span<const sample> self_correlations,
                                          doppler_transform& doppler)
{
    const size_t lags = 2 * d_plan.taps - 1;
    const size_t spacing = d_plan.settings.format.oversampling();
    d_profiles.resize(self_correlations.size());
    weight_band(self_correlations, d_plan.range_window, spacing, d_profiles);
    d_ambiguity.resize(d_plan.rows * lags);
    doppler.run(d_profiles, lags, d_ambiguity);

    const power_map ambiguity{d_ambiguity, d_plan.rows, lags};
    const size_t middle_row = d_plan.rows / 2;
    const size_t middle_lag = d_plan.taps - 1;
    const float main_peak = d_ambiguity[middle_row * lags + middle_lag];
    std::vector<float> some;
    for (size_t cell = 0; cell < d_ambiguity.size(); cell += d_ambiguity.size() / 4096 + 1) {
        some.push_back(d_ambiguity[cell]);
    }
    std::ranges::nth_element(some, some.begin() + std::ssize(some) / 2);
    const float least = replica_over_median * some[some.size() / 2];

    std::vector<replica> replicas;
    for (size_t cell = 0; cell < d_ambiguity.size(); ++cell) {
        if (d_ambiguity[cell] > least && cell != middle_row * lags + middle_lag &&
            ambiguity.is_peak(cell)) {
            const peak found = ambiguity.refine(cell);
            replicas.push_back(
                {static_cast<float>(found.row - static_cast<double>(middle_row)),
                 static_cast<float>((found.column - static_cast<double>(middle_lag)) *
                                    d_plan.oversampling),
                 static_cast<float>(std::sqrt(found.power / main_peak))});
        }
    }
    std::ranges::sort(replicas, std::greater{}, &replica::amplitude);
    replicas.resize(std::min(replicas.size(), most_replicas));
    return replicas;
}

} // namespace gr::isac
