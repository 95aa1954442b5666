// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/range/reciprocal_filter.h"

#include <numbers>
#include <numeric>

namespace gr::isac
{

reciprocal_filter::reciprocal_filter(const pulse_format& format, const window& shape,
                                     int oversampling, double shift)
    : d_demodulator(format),
      d_inverse(format.body_samples() * oversampling, fft::direction::inverse),
      d_cells(std::min(format.guard() * format.oversampling() * oversampling + 1,
                       d_inverse.in().size())),
      d_pulse(format.pulse_samples()), d_sent(format.carriers()), d_received(format.carriers())
{
    const auto carriers = static_cast<int>(format.carriers());
    const auto bins = static_cast<int>(d_inverse.in().size());
    for (int index = 0; index < carriers; ++index) {
        const int carrier = index < carriers - carriers / 2 ? index : index - carriers;
        const double frequency = carrier / static_cast<double>(format.body_samples());
        const double weight = shape.at((frequency - band_centre(format)) *
                                       static_cast<double>(format.oversampling()));
        d_bins.push_back((carrier + bins) % bins);
        d_weights.emplace_back(weight / (shape.mean() * carriers) *
                               std::polar(1.0, 2 * std::numbers::pi * frequency * shift));
    }
}

void reciprocal_filter::demodulate(stream_view stream, std::span<sample> symbols)
{
    stream.copy(d_pulse);
    d_demodulator.demodulate(d_pulse, symbols);
}

std::span<const sample> reciprocal_filter::profile(stream_view sent, stream_view echo)
{
    demodulate(sent, d_sent);
    demodulate(echo, d_received);
    const float energy =
        std::transform_reduce(d_sent.begin(), d_sent.end(), 0.F, std::plus{}, power);
    const float least_power = std::max(0.02F * energy / static_cast<float>(d_sent.size()),
                                       std::numeric_limits<float>::min());
    for (size_t index = 0; index < d_sent.size(); ++index) {
        d_inverse.in()[d_bins[index]] = d_received[index] * std::conj(d_sent[index]) *
                                        d_weights[index] /
                                        std::max(power(d_sent[index]), least_power);
    }
    return d_inverse.run().first(d_cells);
}

} // namespace gr::isac
