// SPDX-License-Identifier: GPL-3.0-or-later
#include "channel/fading.h"

#include "vector/sample_math.h"

#include <numeric>

namespace gr::isac
{

namespace
{
constexpr size_t path_sinusoids = 32;
constexpr double line_of_sight_doppler = 0.7; // TR 38.901, 7.7.2

/// Item `index` of the SplitMix64 sequence (Steele, Lea and Flood, 2014).
uint64_t random_word(uint64_t seed, uint64_t index)
{
    uint64_t word = seed + (index + 1) * 0x9E3779B97F4A7C15;
    word = (word ^ (word >> 30U)) * 0xBF58476D1CE4E5B9;
    word = (word ^ (word >> 27U)) * 0x94D049BB133111EB;
    return word ^ (word >> 31U);
}
} // namespace

void fading_paths::configure(const impairments& settings, uint64_t index)
{
    d_profile = tdl_profile(settings.fading);
    double total_power = 0;
    for (const tdl_tap& tap : d_profile.taps) {
        total_power += std::pow(10, tap.power_db / 10);
    }
    d_delays_samples.clear();
    d_amplitudes.clear();
    for (const tdl_tap& tap : d_profile.taps) {
        d_delays_samples.push_back(tap.delay * settings.delay_spread_ns * 1e-9 * settings.rate_hz);
        d_amplitudes.push_back(
            static_cast<float>(std::sqrt(std::pow(10, tap.power_db / 10) / total_power)));
    }
    d_doppler_turns = settings.fading == "none" ? 0 : settings.doppler_hz / settings.rate_hz;
    d_redraw_samples = settings.redraw_samples;
    if (d_name != settings.fading) {
        d_name = settings.fading;
        draw();
    }
    tune(index);
}

bool fading_paths::draw_for(uint64_t index)
{
    const uint64_t wanted = d_redraw_samples > 0 ? index / d_redraw_samples : 0;
    if (wanted == d_draw) {
        return false;
    }
    d_draw = wanted;
    draw();
    if (d_doppler_turns > 0) {
        tune(0);
    }
    return true;
}

void fading_paths::draw()
{
    const size_t count = d_profile.taps.size() * path_sinusoids;
    const uint64_t key = random_word(random_word(d_seed, 0), d_draw);
    d_sinusoids.resize(count);
    for (size_t k = 0; k < count; ++k) {
        d_sinusoids[k] = oscillator(d_name == "none" ? 0 : random_word(key, k));
    }
    d_radians.resize(count);
    d_phasors.resize(count);
    d_gains.resize(d_profile.taps.size());
}

// One angle of arrival in each 32nd of a half circle: no two sinusoids share a frequency.
void fading_paths::tune(uint64_t index)
{
    const uint64_t key = random_word(random_word(d_seed, 1), d_draw);
    for (size_t k = 0; k < d_sinusoids.size(); ++k) {
        const float within = static_cast<float>(random_word(key, k) >> 40U) * 0x1p-24F;
        d_radians[k] = (static_cast<float>(k % path_sinusoids) + within) *
                       (std::numbers::pi_v<float> / path_sinusoids);
    }
    unit_phasors(d_radians, d_phasors);
    for (size_t k = 0; k < d_sinusoids.size(); ++k) {
        const bool direct = k == 0 && d_profile.line_of_sight;
        d_sinusoids[k].tune(
            d_doppler_turns * (direct ? line_of_sight_doppler : d_phasors[k].real()), index);
    }
}

std::span<const sample> fading_paths::gains(uint64_t index)
{
    for (size_t k = 0; k < d_sinusoids.size(); ++k) {
        d_radians[k] = d_sinusoids[k].radians(index);
    }
    unit_phasors(d_radians, d_phasors);
    const float scale = 1 / std::sqrt(static_cast<float>(path_sinusoids));
    for (size_t path = 0; path < d_gains.size(); ++path) {
        const auto own = std::span(d_phasors).subspan(path * path_sinusoids, path_sinusoids);
        const bool direct = path == 0 && d_profile.line_of_sight;
        d_gains[path] =
            d_amplitudes[path] * (direct ? own[0] : scale * std::reduce(own.begin(), own.end()));
    }
    return d_gains;
}

} // namespace gr::isac
