// SPDX-License-Identifier: GPL-3.0-or-later
#include "link/receive/acquisition.h"

#include "link/phasors.h"

#include <numeric>

namespace gr::isac::link
{

namespace
{
constexpr double least_peakedness = 2.8;

// The first pulse is left out of averages: a far stronger frame may end right before it.
constexpr size_t repeats = preamble_pulses - 1;

/// Each pulse's mean is the offset plus the preamble's own mean under a known sign and turn.
sample dc_offset(const sample* preamble, int64_t pulse_samples, double pulse_turn)
{
    std::complex<double> means;
    std::complex<double> matched;
    std::complex<double> patterns;
    for (size_t pulse = 1; pulse < preamble_pulses; ++pulse) {
        const sample* first = preamble + pulse * pulse_samples;
        const auto mean = std::accumulate(first, first + pulse_samples, std::complex<double>(),
                                          std::plus<std::complex<double>>()) /
                          static_cast<double>(pulse_samples);
        const auto pattern =
            std::polar(1., pulse_turn * static_cast<double>(pulse)) * double{preamble_signs[pulse]};
        means += mean;
        matched += mean * std::conj(pattern);
        patterns += pattern;
    }
    constexpr double count = repeats;
    return sample((means * count - patterns * matched) / (count * count - std::norm(patterns)));
}

/// Where the stretch of `length` with the most energy starts.
int64_t strongest_stretch(std::span<const sample> samples, int64_t length)
{
    double change = 0;
    double best_change = 0;
    int64_t best = 0;
    for (int64_t start = 1; start + length <= std::ssize(samples); ++start) {
        change += power(samples[start + length - 1]) - power(samples[start - 1]);
        if (change > best_change) {
            best_change = change;
            best = start;
        }
    }
    return best;
}
} // namespace

acquisition::acquisition(const frame_format& format)
    : d_pulse_samples(static_cast<int64_t>(format.pulse().pulse_samples())),
      d_body_samples(static_cast<int64_t>(format.pulse().body_samples())),
      d_guard_samples(static_cast<int64_t>(format.pulse().guard() * format.pulse().oversampling())),
      d_pulse(format.pulse()), d_preamble_spectrum(d_body_samples), d_profile(d_body_samples),
      d_forward(d_body_samples, fft::direction::forward),
      d_inverse(d_body_samples, fft::direction::inverse)
{
    const auto symbols = format.preamble();
    const size_t negative = symbols.size() / 2;
    std::ranges::copy(symbols.first(symbols.size() - negative), d_preamble_spectrum.begin());
    std::ranges::copy_backward(symbols.last(negative), d_preamble_spectrum.end());
}

float acquisition::average(const sample_history& history, int64_t position, int64_t count,
                           sample dc, double pulse_turn)
{
    std::array<sample, repeats> backs;
    std::array<const sample*, repeats> pulses{};
    for (size_t repeat = 0; repeat < repeats; ++repeat) {
        const auto pulse = static_cast<int64_t>(repeat + 1);
        backs[repeat] = phasor(-pulse_turn * static_cast<double>(pulse)) * preamble_signs[pulse];
        pulses[repeat] = history.at(position + pulse * d_pulse_samples);
    }
    d_mean.assign(count, 0);
    for (size_t repeat = 0; repeat < repeats; ++repeat) {
        for (int64_t n = 0; n < count; ++n) {
            d_mean[n] += times(pulses[repeat][n] - dc, backs[repeat] / float{repeats});
        }
    }
    float scatter = 0;
    for (int64_t n = (count - d_body_samples) / 2; n < (count + d_body_samples) / 2; ++n) {
        scatter += power(times(pulses[1][n] - dc, backs[1]) - d_mean[n]);
    }
    return scatter / static_cast<float>(d_body_samples) * repeats / (repeats - 1);
}

double acquisition::delay_profile(std::span<const sample> body, double frequency)
{
    const auto in = d_forward.in();
    fill_ramp(0, -frequency, in);
    std::ranges::transform(body, in, in.begin(), times);
    std::ranges::transform(d_forward.run(), d_preamble_spectrum, d_inverse.in().begin(),
                           times_conj);
    std::ranges::transform(d_inverse.run(), d_profile.begin(), power);
    double sum = 0;
    double squares = 0;
    for (const double value : d_profile) {
        sum += value;
        squares += value * value;
    }
    return sum > 0 ? squares * static_cast<double>(d_body_samples) / (sum * sum) : 0;
}

std::optional<frame_lock> acquisition::lock_on(const sample_history& history, const sighting& seen)
{
    frame_lock lock;
    lock.dc = dc_offset(history.at(seen.position), d_pulse_samples, seen.pulse_turn);
    const int64_t first = seen.position - d_pulse_samples / 2;
    average(history, first, 2 * d_pulse_samples, lock.dc, seen.pulse_turn);
    const auto prefix = static_cast<int64_t>(d_pulse.body_start());
    const int64_t begins = strongest_stretch(d_mean, prefix + d_body_samples);
    const auto body = std::span(d_mean).subspan(begins + prefix / 2, d_body_samples);
    lock.gain = std::sqrt(static_cast<float>(d_body_samples) / energy(body));
    if (!is_finite(lock.gain)) {
        return {};
    }
    for (sample& value : body) {
        value *= lock.gain;
    }

    // The turn per pulse leaves whole turns open. Only the right number gives sharp paths.
    const auto pulse_samples = static_cast<double>(d_pulse_samples);
    const double reach = turn * reach_carriers / static_cast<double>(d_body_samples);
    double sharpest = 0;
    for (auto turns = std::lround(std::ceil((-reach * pulse_samples - seen.pulse_turn) / turn));;
         ++turns) {
        const double frequency =
            (seen.pulse_turn + turn * static_cast<double>(turns)) / pulse_samples;
        if (frequency > reach) {
            break;
        }
        if (const double peakedness = delay_profile(body, frequency); peakedness > sharpest) {
            sharpest = peakedness;
            lock.frequency = frequency;
        }
    }
    if (sharpest < least_peakedness) {
        return {};
    }

    delay_profile(body, lock.frequency);
    const int64_t peak = std::ranges::max_element(d_profile) - d_profile.begin();
    const int64_t late = (peak - (prefix - prefix / 2) + d_body_samples * 3 / 2) % d_body_samples -
                         d_body_samples / 2;
    lock.start = first + begins + late;
    if (std::abs(lock.start - seen.position) > d_pulse_samples * 3 / 4) {
        return {};
    }
    if (d_pulse.zero_guard()) {
        lock.dc = dc_offset(history.at(lock.start - d_guard_samples / 4), d_pulse_samples,
                            seen.pulse_turn);
        place_folded_window(average(history, lock.start - d_guard_samples,
                                    d_body_samples + 2 * d_guard_samples, lock.dc, seen.pulse_turn),
                            lock);
    } else {
        lock.dc = dc_offset(history.at(lock.start), d_pulse_samples, seen.pulse_turn);
        place_prefixed_window(peak, lock);
    }
    return lock;
}

// A sample of the guard is worth folding in if it holds more signal than noise.
void acquisition::place_folded_window(float noise_var, frame_lock& lock) const
{
    const float price = noise_var * (1 + 1.F / repeats);
    std::vector<float> before{0};
    std::vector<float> after{0};
    for (int64_t n = 0; n < d_guard_samples; ++n) {
        before.push_back(before.back() + power(d_mean[d_guard_samples - 1 - n]) - price);
        after.push_back(after.back() + power(d_mean[d_guard_samples + d_body_samples + n]) - price);
    }
    int64_t early = 0;
    int64_t late = 0;
    int64_t best_late = 0; // of those that fit beside `tried`
    for (int64_t tried = d_guard_samples; tried >= 0; --tried) {
        if (after[d_guard_samples - tried] > after[best_late]) {
            best_late = d_guard_samples - tried;
        }
        if (before[tried] + after[best_late] > before[early] + after[late]) {
            early = tried;
            late = best_late;
        }
    }
    // A clock offset moves the pulse by up to half a sample, and a lost sample costs the more.
    const int64_t margin = early + late + 2 <= d_guard_samples ? 1 : 0;
    lock.window_first = -early - margin;
    lock.window_samples = d_body_samples + early + late + 2 * margin;
}

// A path interferes by its power, times the samples by which the prefix misses it.
void acquisition::place_prefixed_window(int64_t peak, frame_lock& lock) const
{
    std::vector<float> sorted = d_profile;
    std::ranges::nth_element(sorted, sorted.begin() + d_body_samples / 2);
    const float floor = 6 * sorted[d_body_samples / 2];
    double least = std::numeric_limits<double>::infinity();
    for (int64_t first = -d_guard_samples; first <= 0; ++first) {
        const int64_t middle = first + d_guard_samples / 2;
        double harm = 1e-6 * d_profile[peak] * static_cast<double>(std::abs(middle));
        for (int64_t delay = -d_guard_samples; delay <= d_guard_samples; ++delay) {
            const int64_t missed = std::abs(delay - middle) + 1 - d_guard_samples / 2;
            const float path = d_profile[(peak + delay + d_body_samples) % d_body_samples] - floor;
            harm += std::max(path, 0.F) * static_cast<double>(std::max<int64_t>(missed, 0));
        }
        if (harm < least) {
            least = harm;
            lock.window_first = first;
        }
    }
    lock.window_samples = d_body_samples;
}

} // namespace gr::isac::link
