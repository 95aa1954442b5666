// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/clutter/fit_correlator.h"

#include "radar/lanes/spectra.h"

namespace gr::isac
{

namespace
{
constexpr size_t longest_merged_piece = 1536;

/// A group's pulses lie back to back, so a few long pieces give the same sums with less work.
size_t piece_samples(const radar_plan& plan)
{
    size_t pulses = 1;
    while (pulses < plan.presum && 2 * pulses * plan.pulse_samples() <= longest_merged_piece) {
        pulses *= 2;
    }
    return pulses * plan.pulse_samples();
}
} // namespace

fit_correlator::fit_correlator(const radar_plan& plan)
    : d_group_samples(plan.presum * plan.pulse_samples()), d_piece_samples(piece_samples(plan)),
      d_fft(d_piece_samples + 2 * plan.taps - 2), d_reference(d_fft.size()),
      d_spectrum(d_piece_samples < d_group_samples ? d_fft.size() : 0)
{
    d_streams[0].rows = {plan.first_tap, plan.taps, {}, {}};
    d_streams[1].rows = {1 - static_cast<ptrdiff_t>(plan.taps), 2 * plan.taps - 1, {}, {}};
    for (stream_state& state : d_streams) {
        state.plain.resize(d_fft.size());
        state.image.resize(d_fft.size());
    }
}

void fit_correlator::correlate(stream_view sent, stream_view echo, size_t samples)
{
    const size_t count = (samples + d_group_samples - 1) / d_group_samples;
    for (stream_state& state : d_streams) {
        state.rows.plain.resize(count * state.rows.lags);
        state.rows.image.resize(count * state.rows.lags);
    }
    const stream_view reference{sent.samples.subspan(sent.origin, samples)};
    for (size_t group = 0; group < count; group += lane_count) {
        for (size_t piece = 0; piece < d_group_samples / d_piece_samples; ++piece) {
            const auto start =
                static_cast<ptrdiff_t>(group * d_group_samples + piece * d_piece_samples);
            gather(reference.from(start), static_cast<ptrdiff_t>(d_group_samples), d_piece_samples,
                   d_reference);
            d_fft.forward(d_reference);
            add_piece(d_streams[1], sent.from(start), piece, group);
            add_piece(d_streams[0], echo.from(start), piece, group);
        }
    }
}

void fit_correlator::add_piece(stream_state& state, stream_view stream, size_t piece,
                               size_t first_group)
{
    // With one piece to a group, both streams work in the same buffers, which stay in the cache.
    stream_state& sums = d_spectrum.empty() ? d_streams[0] : state;
    const size_t lags = state.rows.lags;
    auto& spectrum = piece == 0 ? sums.plain : d_spectrum;
    gather(stream.from(state.rows.first_lag), static_cast<ptrdiff_t>(d_group_samples),
           d_piece_samples + lags - 1, spectrum);
    d_fft.forward(spectrum);
    cross_multiply_with_image(spectrum, d_reference, piece > 0, sums.plain, sums.image);
    if ((piece + 1) * d_piece_samples < d_group_samples) {
        return;
    }
    lane_values scales;
    scales.fill(1 / static_cast<float>(d_fft.size()));
    const size_t count = std::min(lane_count, groups() - first_group);
    const auto finish = [&](std::span<lanes> sum, std::span<sample> rows) {
        d_fft.inverse(sum);
        scatter(sum.first(lags), scales, rows.subspan(first_group * lags, count * lags));
    };
    finish(sums.plain, state.rows.plain);
    finish(sums.image, state.rows.image);
}

double fit_correlator::energy(size_t group) const
{
    return std::max(0.F, self().plain[group * self().lags + self().lags / 2].real());
}

} // namespace gr::isac
