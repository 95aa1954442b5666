// SPDX-License-Identifier: GPL-3.0-or-later
#include "link/receive/preamble_search.h"

#include "vector/sample_pair.h"

namespace gr::isac::link
{

namespace
{
constexpr int64_t products = preamble_pulses - 1;

/// Σ late·conj(early) and Σ |early|² + |late|², each slice less its mean.
std::pair<sample, float> covariance(const sample* early, const sample* late, int64_t count)
{
    // Measuring from the first samples keeps a huge offset from swamping the rounding.
    const sample_pair early_zero = twice(*early);
    const sample_pair late_zero = twice(*late);
    sample_pair early_sum{};
    sample_pair late_sum{};
    sample_pair straight{};
    sample_pair crossed{};
    sample_pair squares{};
    for (int64_t n = count % 2; n < count; n += 2) {
        const sample_pair a = load_pair(early + n) - early_zero;
        const sample_pair b = load_pair(late + n) - late_zero;
        early_sum += a;
        late_sum += b;
        straight += a * b;
        crossed += a * swap_parts(b);
        squares += a * a + b * b;
    }
    const auto add = [](sample_pair parts) { return total(parts).real() + total(parts).imag(); };
    const float share = 1 / static_cast<float>(count);
    const sample product(add(straight), total(crossed).real() - total(crossed).imag());
    return {product - times_conj(total(late_sum), total(early_sum)) * share,
            add(squares) - (power(total(early_sum)) + power(total(late_sum))) * share};
}
} // namespace

preamble_search::preamble_search(const pulse_format& pulse)
    : d_pulse_samples(static_cast<int64_t>(pulse.pulse_samples())),
      // Other pulses pass this about once in e^12 tries, and a preamble does from about −2 dB.
      d_least_correlation_squared(
          std::max(12. / static_cast<double>(products * pulse.carriers()), 0.02))
{
}

void preamble_search::restart(int64_t position)
{
    d_origin = position;
    d_slices = 0;
    d_best_score = 0;
}

int64_t preamble_search::start_of(int64_t slice) const
{
    return d_origin + slice * d_pulse_samples / slices_per_pulse;
}

int64_t preamble_search::earliest() const
{
    return start_of(d_best_score > 0 ? d_best_slice : std::max<int64_t>(d_slices - remembered, 0));
}

std::optional<sighting> preamble_search::run(const sample_history& history)
{
    // The preamble also matches, less well, two pulses early: wait for a little more than that.
    constexpr int64_t patience = 2 * slices_per_pulse + 3;
    while (start_of(d_slices + 1) + d_pulse_samples <= history.end()) {
        const int64_t start = start_of(d_slices);
        const auto [product, energy] = covariance(
            history.at(start), history.at(start + d_pulse_samples), start_of(d_slices + 1) - start);
        d_of_slice[d_slices++ % remembered] = {product, energy};
        if (d_slices < slices_per_pulse) {
            continue;
        }
        sums pulse{};
        for (int64_t slice = d_slices - slices_per_pulse; slice < d_slices; ++slice) {
            pulse.product += d_of_slice[slice % remembered].product;
            pulse.energy += d_of_slice[slice % remembered].energy;
        }
        d_of_pulse[(d_slices - slices_per_pulse) % remembered] = pulse;

        const int64_t first_slice = d_slices - products * slices_per_pulse;
        if (first_slice >= 0) {
            judge(first_slice);
        }
        if (d_best_score > 0 && first_slice - d_best_slice >= patience) {
            return sighting{start_of(d_best_slice), std::arg(d_best_product)};
        }
    }
    return {};
}

void preamble_search::judge(int64_t first_slice)
{
    sample product = 0;
    float energy = 0;
    for (int64_t pulse = 0; pulse < products; ++pulse) {
        const sums& part = d_of_pulse[(first_slice + pulse * slices_per_pulse) % remembered];
        product += part.product * (preamble_signs[pulse] * preamble_signs[pulse + 1]);
        energy += part.energy / 2;
    }
    const double strength = std::norm(std::complex<double>(product));
    if (energy > 0 && strength > d_least_correlation_squared * energy * energy &&
        strength > d_best_score * energy) {
        d_best_score = strength / energy;
        d_best_slice = first_slice;
        d_best_product = product;
    }
}

} // namespace gr::isac::link
