// SPDX-License-Identifier: GPL-3.0-or-later
#include "ofdm/modem.h"

#include "require.h"

#include <algorithm>

namespace gr::isac
{

namespace
{
/// Copies the carriers between two spectra in FFT order, of which one may be wider.
void copy_carriers(std::span<const sample> from, std::span<sample> to, float scale)
{
    const size_t carriers = std::min(from.size(), to.size());
    const size_t negative = carriers / 2;
    const auto scaled = [scale](sample value) { return value * scale; };
    std::ranges::transform(from.first(carriers - negative), to.begin(), scaled);
    std::ranges::transform(from.last(negative), to.last(negative).begin(), scaled);
}

size_t fold_samples(const pulse_format& format, std::optional<int> fold)
{
    require(format.zero_guard() || fold.value_or(0) == 0, "fold needs a zero guard");
    const int most = format.zero_guard() ? static_cast<int>(format.guard()) : 0;
    return in_range("fold", fold.value_or(most), 0, most) * format.oversampling();
}
} // namespace

ofdm_modulator::ofdm_modulator(const pulse_format& format)
    : d_format(format), d_ifft(format.body_samples(), fft::direction::inverse)
{
}

void ofdm_modulator::modulate(std::span<const sample> symbols, std::span<sample> pulses)
{
    const size_t carriers = d_format.carriers();
    const size_t length = d_format.pulse_samples();
    const float scale = 1 / std::sqrt(static_cast<float>(carriers));
    for (size_t index = 0; index < symbols.size() / carriers; ++index) {
        copy_carriers(symbols.subspan(index * carriers, carriers), d_ifft.in(), scale);
        const auto body = d_ifft.run();
        const auto pulse = pulses.subspan(index * length, length);
        auto next = std::ranges::copy(body.last(d_format.body_start()), pulse.begin()).out;
        next = std::ranges::copy(body, next).out;
        std::fill(next, pulse.end(), sample{});
    }
}

ofdm_demodulator::ofdm_demodulator(const pulse_format& format, std::optional<int> fold)
    : d_format(format), d_fold_samples(fold_samples(format, fold)),
      d_fft(format.body_samples(), fft::direction::forward)
{
}

void ofdm_demodulator::demodulate(std::span<const sample> pulses, std::span<sample> symbols)
{
    const size_t carriers = d_format.carriers();
    const size_t length = d_format.pulse_samples();
    const auto body = d_fft.in();
    const float scale = std::sqrt(static_cast<float>(carriers)) / static_cast<float>(body.size());
    for (size_t index = 0; index < pulses.size() / length; ++index) {
        const auto received = pulses.subspan(index * length + d_format.body_start());
        std::ranges::copy(received.first(body.size()), body.begin());
        for (size_t n = 0; n < d_fold_samples; ++n) {
            body[n] += received[body.size() + n];
        }
        copy_carriers(d_fft.run(), symbols.subspan(index * carriers, carriers), scale);
    }
}

double ofdm_demodulator::noise_gain() const
{
    return static_cast<double>(d_format.body_samples() + d_fold_samples) /
           static_cast<double>(d_format.body_samples() * d_format.oversampling());
}

} // namespace gr::isac
