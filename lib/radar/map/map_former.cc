// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/map/map_former.h"

namespace gr::isac
{

namespace
{
constexpr double cancellation_depth = 1e-14; // single precision reaches no further
constexpr size_t least_samples_for_mean = 1 << 14;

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
      d_compressor(compressor_for(plan, d_delay_fraction)), d_doppler(plan), d_replicas(plan)
{
    if (plan.clutter != clutter_mode::ignore) {
        d_canceller = std::make_unique<clutter_canceller>(plan);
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
    d_canceller->subtract(sent, echo, first, d_residue);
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

    d_doppler.weight_groups(energies);
    d_doppler.run(d_profiles, d_plan.columns, map);

    dwell_info info;
    info.freq_hz = d_plan.settings.freq_hz;
    info.pulses = pulses;
    info.profiles = d_profiles;
    if (d_canceller) {
        info.least_power = static_cast<float>(cancellation_depth * d_canceller->clutter_power());
        info.replicas = d_replicas.find(d_canceller->self_correlations(), d_doppler);
    }
    return info;
}

} // namespace gr::isac
