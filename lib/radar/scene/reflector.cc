// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/scene/reflector.h"

#include "radar/radar_plan.h"
#include "radar/scene/gliding_echo.h"
#include "require.h"
#include "vector/sample_math.h"

#include <numbers>

namespace gr::isac
{

namespace
{
constexpr size_t segment_samples = 4096; // within one, taps move in a straight line
constexpr size_t path_taps = size_t{2} * reflector::lookahead + 1;
constexpr double nearest_m = 1;

double interpolator(double offset)
{
    static const window taper("blackman");
    const double position = offset / path_taps;
    return std::abs(position) < 0.5 ? sinc(offset) * taper.at(position) : 0;
}

std::complex<double> turned(double turns)
{
    return std::polar(1.0, 2 * std::numbers::pi * (turns - std::floor(turns)));
}
} // namespace

reflector::reflector(const echo_scene& scene) : d_scene(scene)
{
    in_range("rate_hz", scene.rate_hz, 1e3, 1e11);
    in_range("freq_hz", scene.freq_hz, 1e3, 1e13);
    in_range("repeat_s", scene.repeat_s, 0., 1e9);
    in_range<double>("delay_samples", scene.delay_samples, 0, max_delay_samples);
    in_range<size_t>("the number of paths", scene.paths.size(), 0, 10000);
    const double sample_m = light_speed_mps / (2 * scene.rate_hz);
    const double aliased_mps = light_speed_mps * scene.rate_hz / (8 * scene.freq_hz);
    const double fastest_mps = std::min(aliased_mps, 1e4);

    std::vector<std::complex<double>> still(max_delay_samples + path_taps);
    ptrdiff_t shortest = max_delay_samples;
    ptrdiff_t longest = -1;
    for (const echo_path& path : scene.paths) {
        in_range("range_m", path.range_m, 0., (max_delay_samples - scene.delay_samples) * sample_m);
        in_range("velocity_mps", path.velocity_mps, -fastest_mps, fastest_mps);
        in_range("drift_hz", path.drift_hz, -scene.rate_hz / 8, scene.rate_hz / 8);
        in_range("an echo's amplitude", std::abs(path.amplitude), 0., 1e9);
        if (path.velocity_mps != 0 || path.drift_hz != 0) {
            d_moving.push_back(path);
            continue;
        }
        const state now = state_at(path, 0);
        const ptrdiff_t nearest = std::lround(now.delay_samples);
        for (ptrdiff_t delay = nearest - lookahead; delay <= nearest + lookahead; ++delay) {
            still[delay + lookahead] +=
                path.amplitude * turned(now.turns) *
                interpolator(static_cast<double>(delay) - now.delay_samples);
        }
        shortest = std::min(shortest, nearest);
        longest = std::max(longest, nearest);
    }
    d_still_last_delay = longest + lookahead;
    for (auto delay = d_still_last_delay; longest >= 0 && delay >= shortest - lookahead; --delay) {
        d_still_taps.emplace_back(still[delay + lookahead]);
    }
}

reflector::state reflector::state_at(const echo_path& path, double time_s) const
{
    const double range_m = std::abs(path.range_m + path.velocity_mps * time_s);
    const double flight_s = 2 * range_m / light_speed_mps;
    const double closer = std::max(path.range_m, nearest_m) / std::max(range_m, nearest_m);
    return {d_scene.delay_samples + flight_s * d_scene.rate_hz, closer * closer,
            path.drift_hz * time_s - flight_s * d_scene.freq_hz};
}

void reflector::add_moving(const echo_path& path, stream_view sent, uint64_t first,
                           std::span<sample> echo)
{
    const size_t place = first % segment_samples;
    const double elapsed_s = static_cast<double>(first - place) / d_scene.rate_hz;
    const bool repeats = d_scene.repeat_s > 0 && path.velocity_mps != 0;
    const double time_s = repeats ? std::fmod(elapsed_s, d_scene.repeat_s) : elapsed_s;
    const state start = state_at(path, time_s);
    const state end = state_at(path, time_s + segment_samples / d_scene.rate_hz);
    if (start.delay_samples > max_delay_samples) {
        return;
    }
    const ptrdiff_t last_delay = std::lround(start.delay_samples) + lookahead;
    std::array<float, path_taps> taps;
    std::array<float, path_taps> slopes;
    for (size_t tap = 0; tap < path_taps; ++tap) {
        const auto delay = static_cast<double>(last_delay - static_cast<ptrdiff_t>(tap));
        const double from = start.amplitude_scale * interpolator(delay - start.delay_samples);
        const double to = end.amplitude_scale * interpolator(delay - end.delay_samples);
        taps[tap] = static_cast<float>(from);
        slopes[tap] = static_cast<float>((to - from) / segment_samples);
    }
    const double radians_a_sample =
        2 * std::numbers::pi * (end.turns - start.turns) / segment_samples;
    add_echo({taps, slopes, path.amplitude * turned(start.turns), radians_a_sample},
             window_of(sent.from(-last_delay), echo.size() + path_taps), place, echo);
}

std::span<const sample> reflector::window_of(stream_view sent, size_t samples)
{
    d_window.resize(samples);
    sent.copy(d_window);
    return d_window;
}

void reflector::reflect(stream_view sent, uint64_t first, std::span<sample> echo)
{
    constexpr size_t block = gliding_echo::block_samples;
    for (size_t done = 0; done < echo.size();) {
        const size_t place = (first + done) % segment_samples;
        const size_t count = std::min(segment_samples - place, echo.size() - done);
        const size_t early = place % block;
        const stream_view from_block = sent.from(static_cast<ptrdiff_t>(done - early));
        d_blocks.resize((early + count + block - 1) / block * block);
        const size_t reach = d_blocks.size() + d_still_taps.size() + filter_padding;
        gliding_filter(window_of(from_block.from(-d_still_last_delay), reach), d_still_taps, {}, 0,
                       d_blocks);
        for (const echo_path& path : d_moving) {
            add_moving(path, from_block, first + done - early, d_blocks);
        }
        std::copy_n(&d_blocks[early], count, &echo[done]);
        done += count;
    }
}

} // namespace gr::isac
