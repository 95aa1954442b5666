// SPDX-License-Identifier: GPL-3.0-or-later
#include "link/receive/channel_basis.h"

#include "link/phasors.h"
#include "vector/wide.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace gr::isac::link
{

channel_basis::channel_basis(size_t carriers)
    : d_bands((carriers + most_width - 1) / most_width),
      d_width((carriers + d_bands - 1) / d_bands), d_by_order(d_width * most_width),
      d_by_carrier(d_width * most_width), d_delay(carriers)
{
    std::vector<std::vector<double>> polynomials;
    std::vector<double> next(d_width, 1);
    const auto dot = [&next](const auto& other) {
        return std::inner_product(next.begin(), next.end(), other.begin(), 0.);
    };
    for (size_t order = 0; order < d_width; ++order) {
        for (const auto& lower : polynomials) { // all of them: the short recurrence is unstable
            const double share = dot(lower);
            std::ranges::transform(next, lower, next.begin(),
                                   [share](double a, double b) { return a - share * b; });
        }
        const double length = std::sqrt(dot(next));
        polynomials.emplace_back();
        for (size_t k = 0; k < d_width; ++k) {
            const double value = polynomials.back().emplace_back(next[k] / length);
            d_by_order[order * most_width + k] = static_cast<float>(value);
            d_by_carrier[k * most_width + order] = static_cast<float>(value);
            next[k] = value * (static_cast<double>(k) - static_cast<double>(d_width - 1) / 2);
        }
    }
}

size_t channel_basis::band_start(size_t band) const
{
    return std::min(band * d_width, d_delay.size() - d_width);
}

void channel_basis::centre_on(double tilt)
{
    fill_ramp(0, tilt, d_delay);
}

ISAC_WIDE void channel_basis::analyse(std::span<const sample> response,
                                      std::span<sample> terms) const
{
    for (size_t band = 0; band < d_bands; ++band) {
        std::array<float, most_width> real{};
        std::array<float, most_width> imag{};
        for (size_t k = 0; k < d_width; ++k) {
            const size_t carrier = band_start(band) + k;
            const sample value = times_conj(response[carrier], d_delay[carrier]);
            for (size_t order = 0; order < most_width; ++order) {
                real[order] += value.real() * d_by_carrier[k * most_width + order];
                imag[order] += value.imag() * d_by_carrier[k * most_width + order];
            }
        }
        for (size_t order = 0; order < d_width; ++order) {
            terms[order * d_bands + band] = {real[order], imag[order]};
        }
    }
}

std::vector<float> channel_basis::gains(std::span<const sample> rows, float noise_var) const
{
    std::vector<float> powers(d_width);
    const auto count = static_cast<float>(rows.size()) / static_cast<float>(d_width);
    for (size_t row = 0; row < rows.size(); row += terms()) {
        for (size_t order = 0; order < d_width; ++order) {
            powers[order] += energy(rows.subspan(row + order * d_bands, d_bands)) / count;
        }
    }
    // Mallows' rule: a term pays if it holds more channel than noise.
    size_t orders = 1;
    float surplus = 0;
    for (size_t order = 1; order < d_width; ++order) {
        surplus += powers[order] - 2 * noise_var;
        if (surplus > 0) {
            surplus = 0;
            orders = order + 1;
        }
    }
    powers.resize(orders);
    for (float& value : powers) {
        value = value > noise_var ? 1 - noise_var / value : 0;
    }
    return powers;
}

void channel_basis::synthesise(std::span<const sample> terms, std::span<const float> gains,
                               std::span<sample> response) const
{
    for (size_t band = 0; band < d_bands; ++band) {
        std::array<float, most_width> real{};
        std::array<float, most_width> imag{};
        for (size_t order = 0; order < gains.size(); ++order) {
            const sample term = terms[order * d_bands + band] * gains[order];
            for (size_t k = 0; k < most_width; ++k) {
                real[k] += term.real() * d_by_order[order * most_width + k];
                imag[k] += term.imag() * d_by_order[order * most_width + k];
            }
        }
        for (size_t k = 0; k < d_width; ++k) {
            const size_t carrier = band_start(band) + k;
            response[carrier] = times({real[k], imag[k]}, d_delay[carrier]);
        }
    }
}

} // namespace gr::isac::link
