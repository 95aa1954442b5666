// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/map_former.h"

#include "radar/peaks.h"

#include <numeric>

namespace gr::isac
{

namespace
{
constexpr double cancellation_depth = 1e-14; // single precision reaches no further
constexpr size_t most_replicas = 256;
constexpr size_t least_samples_for_mean = 1 << 14;
constexpr float replica_over_median = 20; // random sidelobes get there in one cell in a million

/// Weights each row's spectrum by the window, which takes a few taps one resolution cell apart.
void weight_band(std::span<const sample> rows, const window& shape, size_t spacing,
                 std::span<sample> weighted)
{
    const auto* in = reinterpret_cast<const float*>(rows.data());
    auto* out = reinterpret_cast<float*>(weighted.data());
    const auto& terms = shape.terms();
    const auto centre = static_cast<float>(terms[0] / shape.mean());
    const auto near = static_cast<float>(terms[1] / shape.mean() / 2);
    const auto far = static_cast<float>(terms[2] / shape.mean() / 2);
    const size_t step = 2 * spacing;
    std::ranges::fill(weighted.first(2 * spacing), sample{});
    std::ranges::fill(weighted.last(2 * spacing), sample{});
    for (size_t index = 2 * step; index + 2 * step < 2 * rows.size(); ++index) {
        out[index] = centre * in[index] + near * (in[index - step] + in[index + step]) +
                     far * (in[index - 2 * step] + in[index + 2 * step]);
    }
}

/// A receiver's DC offset would act as noise. Some of the samples are enough to measure it.
void remove_mean(std::span<sample> samples)
{
    const size_t stride = samples.size() / least_samples_for_mean | 1;
    std::complex<double> sum = 0;
    double count = 0;
    for (size_t index = 0; index < samples.size(); index += stride, ++count) {
        sum += samples[index];
    }
    const sample mean(sum / std::max(count, 1.));
    for (sample& value : samples) {
        value -= mean;
    }
}

pulse_compressor compressor_for(const radar_plan& plan, double delay_fraction)
{
    return {plan.settings.format,
            plan.first_cell,
            static_cast<int>(plan.columns),
            {plan.settings.filter, plan.settings.range_window, plan.oversampling, delay_fraction},
            plan.presum};
}
} // namespace

map_former::map_former(const radar_plan& plan)
    : d_plan(plan), d_delay_fraction(plan.delay_fraction),
      d_compressor(compressor_for(plan, d_delay_fraction)), d_fft(plan.rows),
      d_columns(d_fft.size())
{
    if (plan.clutter != clutter_mode::ignore) {
        d_canceller = std::make_unique<clutter_canceller>(plan);
    }
    // A receding target's phase falls, so velocity grows as the bin goes down.
    for (size_t item = 0; item < plan.rows; ++item) {
        d_row_of_item.push_back((plan.rows + plan.rows / 2 - d_fft.bin(item)) % plan.rows);
    }
}

void map_former::set_grid_offset(double samples)
{
    if (d_plan.delay_fraction + samples != d_delay_fraction) {
        d_delay_fraction = d_plan.delay_fraction + samples;
        d_compressor = compressor_for(d_plan, d_delay_fraction);
    }
}

stream_view map_former::without_clutter(stream_view sent, stream_view echo, size_t pulses)
{
    d_canceller->fit(sent, echo, pulses);
    const auto samples = static_cast<ptrdiff_t>(pulses * d_plan.pulse_samples());
    const auto first = std::max(echo.first(), -static_cast<ptrdiff_t>(d_compressor.lookbehind()));
    const auto end =
        std::min(echo.end(), samples + static_cast<ptrdiff_t>(d_compressor.lookahead()));
    d_residue.resize(std::max<ptrdiff_t>(0, end - first));
    echo.from(first).copy(d_residue);
    d_canceller->subtract(sent, first, d_residue);
    remove_mean(d_residue);
    return {d_residue, -first};
}

dwell_info map_former::form(stream_view sent, stream_view echo, size_t pulses, std::span<float> map)
{
    echo = echo.from(d_plan.whole_delay);
    const size_t groups = (pulses + d_plan.presum - 1) / d_plan.presum;
    d_profiles.resize(groups * d_plan.columns);
    d_compressor.accumulate(sent.samples.subspan(sent.origin, pulses * d_plan.pulse_samples()),
                            d_canceller ? without_clutter(sent, echo, pulses) : echo, d_profiles);
    const auto energies = d_compressor.energies();
    if (d_plan.clutter == clutter_mode::keep_stationary) {
        const auto stationary = d_canceller->stationary_profile(d_delay_fraction);
        for (size_t group = 0; group < groups; ++group) {
            for (size_t column = 0; column < d_plan.columns; ++column) {
                d_profiles[group * d_plan.columns + column] += stationary[column] * energies[group];
            }
        }
    }

    if (d_window.size() != groups) {
        d_window = d_plan.doppler_window.sampled(groups);
    }
    const double total = std::inner_product(d_window.begin(), d_window.end(), energies.begin(), 0.);
    const auto scale = static_cast<float>(total > 0 ? 1 / total : 0);
    d_weights.resize(groups);
    std::ranges::transform(d_window, d_weights.begin(), [=](float w) { return w * scale; });
    transform(d_profiles, d_plan.columns, map);

    dwell_info info;
    info.freq_hz = d_plan.settings.freq_hz;
    info.pulses = pulses;
    info.profiles = d_profiles;
    if (d_canceller) {
        info.least_power = static_cast<float>(cancellation_depth * d_canceller->clutter_power());
        info.replicas = find_replicas();
    }
    return info;
}

void map_former::transform(std::span<const sample> profiles, size_t columns, std::span<float> map)
{
    for (size_t first = 0; first < columns; first += lane_count) {
        gather_columns(profiles, columns, first, d_weights, d_columns);
        d_fft.forward(d_columns);
        scatter_powers(std::span(d_columns).first(d_plan.rows), d_row_of_item, columns, first, map);
    }
}

/// The peaks of this dwell's own ambiguity function that stand clear of its random sidelobes.
std::vector<replica> map_former::find_replicas()
{
    const size_t lags = 2 * d_plan.taps - 1;
    const size_t spacing = d_plan.settings.format.oversampling();
    d_own_profiles.resize(d_canceller->self_correlations().size());
    weight_band(d_canceller->self_correlations(), d_plan.range_window, spacing, d_own_profiles);
    d_ambiguity.resize(d_plan.rows * lags);
    transform(d_own_profiles, lags, d_ambiguity);

    const power_map ambiguity{d_ambiguity, d_plan.rows, lags};
    const size_t middle_row = d_plan.rows / 2;
    const size_t middle_lag = d_plan.taps - 1;
    const float main_peak = d_ambiguity[middle_row * lags + middle_lag];
    std::vector<float> some;
    for (size_t cell = 0; cell < d_ambiguity.size(); cell += d_ambiguity.size() / 4096 + 1) {
        some.push_back(d_ambiguity[cell]);
    }
    std::ranges::nth_element(some, some.begin() + std::ssize(some) / 2);
    const float least = replica_over_median * some[some.size() / 2];

    std::vector<replica> replicas;
    for (size_t cell = 0; cell < d_ambiguity.size(); ++cell) {
        if (d_ambiguity[cell] > least && cell != middle_row * lags + middle_lag &&
            ambiguity.is_peak(cell)) {
            const peak found = ambiguity.refine(cell);
            replicas.push_back(
                {static_cast<float>(found.row - static_cast<double>(middle_row)),
                 static_cast<float>((found.column - static_cast<double>(middle_lag)) *
                                    d_plan.oversampling),
                 static_cast<float>(std::sqrt(found.power / main_peak))});
        }
    }
    std::ranges::sort(replicas, std::greater{}, &replica::amplitude);
    replicas.resize(std::min(replicas.size(), most_replicas));
    return replicas;
}

} // namespace gr::isac
