// SPDX-License-Identifier: GPL-3.0-or-later
#include "link/receive/alignment.h"

#include "link/phasors.h"

#include <algorithm>
#include <vector>

namespace gr::isac::link
{

void alignment::fill(std::span<sample> carriers) const
{
    const size_t negative = carriers.size() / 2;
    fill_ramp(phase - tilt * static_cast<double>(negative), tilt, carriers);
}

sample neighbour_correlation(std::span<const sample> response)
{
    return correlate(response.subspan(1), response);
}

alignment align(std::span<sample> measured, std::span<const sample> reference, bool coarse)
{
    const size_t size = measured.size();
    std::vector<sample> scratch(2 * size);
    const auto products = std::span(scratch).first(size);
    const auto ramp = std::span(scratch).last(size);
    std::ranges::transform(measured, reference, products.begin(), times_conj);

    alignment found;
    if (coarse) {
        const size_t lag = size / 8;
        found.tilt =
            std::arg(correlate(products.subspan(lag), products)) / static_cast<double>(lag);
    }
    // Newton's steps towards the peak of |Σ products·conj(ramp)|.
    const size_t negative = size / 2;
    const double longest_step = 2. / static_cast<double>(size);
    for (int steps = coarse ? 3 : 1; steps > 0; --steps) {
        alignment{0, found.tilt}.fill(ramp);
        sample sum = 0;
        sample first = 0;
        sample second = 0;
        for (size_t k = 0; k < size; ++k) {
            const float frequency = static_cast<float>(k) - static_cast<float>(negative);
            const sample value = times_conj(products[k], ramp[k]);
            sum += value;
            first += value * frequency;
            second += value * (frequency * frequency);
        }
        const float curvature = times_conj(second, sum).real() - power(first);
        const double step = curvature > 0 ? times_conj(first, sum).imag() / curvature : 0;
        const double taken =
            is_finite(static_cast<float>(step)) ? std::clamp(step, -longest_step, longest_step) : 0;
        found.tilt += taken;
        found.phase = std::arg(sum + times(first, sample(0, static_cast<float>(-taken))));
        if (std::abs(taken) < longest_step / 8) {
            break;
        }
    }
    found.fill(ramp);
    std::ranges::transform(measured, ramp, measured.begin(), times_conj);
    return found;
}

} // namespace gr::isac::link
