// SPDX-License-Identifier: GPL-3.0-or-later
#include "link/receive/phase_refiner.h"

#include "link/phasors.h"

#include <algorithm>

namespace gr::isac::link
{

phase_refiner::phase_refiner(std::span<const sample> centres)
{
    if (centres.empty()) {
        return;
    }
    const float reach = 1.1F * std::abs(std::ranges::max(centres, {}, power));
    d_cells_per_unit = cells / 2.F / std::max(reach, 0.1F);
    const auto middle = [this](int cell) {
        return (static_cast<float>(cell) - (cells - 1) / 2.F) / d_cells_per_unit;
    };
    for (int cell = 0; cell < cells * cells; ++cell) {
        const sample point(middle(cell % cells), middle(cell / cells));
        d_nearest.push_back(std::ranges::min(
            centres, {}, [point](sample centre) { return power(centre - point); }));
    }
}

void phase_refiner::refine(std::span<sample> symbols, std::span<const float> noise_var,
                           size_t carriers) const
{
    if (d_nearest.empty()) {
        return;
    }
    const auto cell = [scale = d_cells_per_unit](float part) {
        const float place = part * scale + cells / 2.F;
        return static_cast<int>(place > 0 ? (place < cells - 1 ? place : cells - 1) : 0);
    };
    std::vector<float> phases(symbols.size() / carriers);
    std::vector<int> found(carriers);
    float observed = 0;
    float by_chance = 0;
    for (size_t pulse = 0; pulse < phases.size(); ++pulse) {
        const auto received = symbols.subspan(pulse * carriers, carriers);
        std::ranges::transform(received, found.begin(), [&](sample symbol) {
            return cell(symbol.imag()) * cells + cell(symbol.real());
        });
        sample sum = 0;
        float scatter = 0;
        for (size_t k = 0; k < carriers; ++k) {
            const sample turned = times_conj(received[k], d_nearest[found[k]]) *
                                  (1 / noise_var[pulse * carriers + k]);
            sum += turned;
            scatter += turned.imag() * turned.imag();
        }
        if (sum.real() > std::abs(sum.imag()) && is_finite(scatter + power(sum))) {
            phases[pulse] = sum.imag() / sum.real();
            observed += phases[pulse] * phases[pulse];
            by_chance += scatter / (sum.real() * sum.real());
        }
    }
    if (!(observed > 1.5F * by_chance)) {
        return;
    }
    for (size_t pulse = 0; pulse < phases.size(); ++pulse) {
        const sample back = phasor(-phases[pulse] * (1 - by_chance / observed));
        for (sample& symbol : symbols.subspan(pulse * carriers, carriers)) {
            symbol = times(symbol, back);
        }
    }
}

} // namespace gr::isac::link
