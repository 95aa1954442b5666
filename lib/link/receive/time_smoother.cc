// SPDX-License-Identifier: GPL-3.0-or-later
#include "link/receive/time_smoother.h"

#include <algorithm>
#include <array>

namespace gr::isac::link
{

namespace
{
constexpr std::array memories{0.95F, 0.8F, 0.55F, 0.3F, 0.1F, 0.F};

/// out[i] = Σ_j weights[j]·memory^|i − j|·rows[j], over the first `columns` of each row.
template <typename T>
std::vector<T> spread(std::span<const T> rows, std::span<const float> weights, size_t columns,
                      float memory)
{
    const size_t stride = rows.size() / weights.size();
    std::vector<T> out(weights.size() * columns);
    std::vector<T> carried(columns);
    for (size_t row = 0; row < weights.size(); ++row) {
        for (size_t n = 0; n < columns; ++n) {
            carried[n] = carried[n] * memory + rows[row * stride + n] * weights[row];
            out[row * columns + n] = carried[n];
        }
    }
    std::ranges::fill(carried, T{});
    for (size_t row = weights.size(); row-- > 0;) {
        for (size_t n = 0; n < columns; ++n) {
            out[row * columns + n] += carried[n];
            carried[n] = (carried[n] + rows[row * stride + n] * weights[row]) * memory;
        }
    }
    return out;
}
} // namespace

float smooth_over_time(std::span<sample> rows, std::span<const float> weights, size_t judged,
                       float noise_var)
{
    const size_t stride = rows.size() / weights.size();
    const std::vector<float> ones(weights.size(), 1);
    float best = 0;
    float least_risk = std::numeric_limits<float>::infinity();
    for (const float memory : memories) {
        const auto sums = spread<sample>(rows, weights, judged, memory);
        const auto totals = spread<float>(ones, weights, 1, memory);
        float risk = 0;
        for (size_t row = 0; row < weights.size(); ++row) {
            float misfit = 2 * noise_var * static_cast<float>(judged) / totals[row];
            for (size_t n = 0; n < judged; ++n) {
                misfit += power(rows[row * stride + n] - sums[row * judged + n] / totals[row]);
            }
            risk += misfit;
        }
        if (risk < least_risk) {
            least_risk = risk;
            best = memory;
        }
    }

    const auto sums = spread<sample>(rows, weights, stride, best);
    const auto totals = spread<float>(ones, weights, 1, best);
    const auto noises = spread<float>(ones, weights, 1, best * best);
    float left = 0;
    for (size_t row = 0; row < weights.size(); ++row) {
        for (size_t n = row * stride; n < (row + 1) * stride; ++n) {
            rows[n] = sums[n] * (1 / totals[row]);
        }
        left += noises[row] / (totals[row] * totals[row]);
    }
    return noise_var * left / static_cast<float>(weights.size());
}

} // namespace gr::isac::link
