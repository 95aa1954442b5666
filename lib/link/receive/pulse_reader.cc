// SPDX-License-Identifier: GPL-3.0-or-later
#include "link/receive/pulse_reader.h"

#include "link/phasors.h"
#include "vector/sample_pair.h"
#include "vector/wide.h"

namespace gr::isac::link
{

pulse_reader::pulse_reader(const pulse_format& pulse)
    : d_pulse(pulse), d_fft(pulse.body_samples(), fft::direction::forward)
{
}

void pulse_reader::set_lock(const frame_lock& lock)
{
    d_lock = lock;
    d_clean.resize(lock.window_samples);
    fill_ramp(0, -lock.frequency, d_clean);
    d_from_real.resize(d_clean.size());
    d_from_imag.resize(d_clean.size());
    const sample real_gain = 1.F - lock.image;
    const sample imag_gain = times({0, 1}, 1.F + lock.image);
    for (size_t n = 0; n < d_clean.size(); ++n) {
        d_from_real[n] = times(d_clean[n], real_gain);
        d_from_imag[n] = times(d_clean[n], imag_gain);
    }
}

int64_t pulse_reader::end_of(size_t place, int64_t shift) const
{
    return d_lock.start + shift + d_lock.window_first + d_lock.window_samples +
           static_cast<int64_t>(place * d_pulse.pulse_samples() + d_pulse.body_start());
}

ISAC_WIDE void pulse_reader::read(const sample_history& history, size_t place, int64_t shift,
                                  std::span<sample> carriers)
{
    const int64_t first = std::min(end_of(place, shift), history.end()) - d_lock.window_samples;
    const auto* received = reinterpret_cast<const float*>(history.at(first));
    const auto* from_real = reinterpret_cast<const float*>(d_from_real.data());
    const auto* from_imag = reinterpret_cast<const float*>(d_from_imag.data());
    auto* clean = reinterpret_cast<float*>(d_clean.data());
    const sample dc = d_lock.dc;
    for (size_t n = 0, end = 2 * d_clean.size(); n < end; n += 2) { // as floats, it vectorises
        const float real = received[n] - dc.real();
        const float imag = received[n + 1] - dc.imag();
        const float clean_real = real * from_real[n] + imag * from_imag[n];
        clean[n + 1] = real * from_real[n + 1] + imag * from_imag[n + 1];
        clean[n] = clean_real;
    }

    const auto body = d_fft.in();
    fold(d_clean, (d_lock.window_first + std::ssize(body)) % body.size(), body);
    const auto spectrum = d_fft.run();
    const float scale = d_lock.gain * std::sqrt(static_cast<float>(carriers.size())) /
                        static_cast<float>(body.size());
    const sample back =
        phasor(-d_lock.frequency * static_cast<double>(first - d_lock.start)) * scale;
    const auto turned = [back](sample value) { return times(value, back); };
    const size_t negative = carriers.size() / 2;
    const auto next = std::ranges::transform(spectrum.last(negative), carriers.begin(), turned).out;
    std::ranges::transform(spectrum.first(carriers.size() - negative), next, turned);
}

std::vector<sample> by_frequency(std::span<const sample> symbols)
{
    std::vector<sample> carriers(symbols.size());
    std::ranges::rotate_copy(symbols, symbols.end() - std::ssize(symbols) / 2, carriers.begin());
    return carriers;
}

void image_estimator::learn(std::span<const sample> samples, const frame_lock& lock)
{
    constexpr double remembered_samples = 1 << 20;
    const sample_pair dc = twice(lock.dc);
    sample_pair straight{};
    sample_pair crossed{};
    for (size_t n = 0; n + 2 <= samples.size(); n += 2) {
        const sample_pair y = load_pair(&samples[n]) - dc;
        straight += y * y;
        crossed += y * swap_parts(y);
    }
    const std::complex<double> squares = total(straight);
    const std::complex<double> square_sum(squares.real() - squares.imag(),
                                          2 * total(crossed).real());
    const double energy_sum = squares.real() + squares.imag();
    if (energy_sum > 0) { // each stretch counts by its length, so that no glitch outweighs the rest
        const auto count = static_cast<double>(samples.size());
        const double kept = std::exp(-count / remembered_samples);
        d_squares = d_squares * kept + square_sum * (count / energy_sum);
        d_samples = d_samples * kept + count;
    }
}

sample image_estimator::image() const
{
    if (d_samples == 0) {
        return 0;
    }
    const std::complex<double> estimate = d_squares / (2 * d_samples);
    const double chance = 4 / d_samples; // a few times the estimate's variance
    const double strength = std::norm(estimate);
    return strength > chance ? sample(estimate * (1 - chance / strength)) : 0;
}

} // namespace gr::isac::link
