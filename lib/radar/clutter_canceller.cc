// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/clutter_canceller.h"

#include "radar/peaks.h"

#include <numeric>

namespace gr::isac
{

namespace
{
constexpr size_t longest_merged_piece = 1536;
constexpr size_t least_groups_a_term = 16;
constexpr double ridge = 1e-5; // the sent samples do not fill the band; each sweep undoes its bias
constexpr int sweeps = 4;

/// The pieces lie back to back, so fewer and longer ones give the same sums with less work.
correlator::layout merged(const radar_plan& plan, ptrdiff_t first_lag, size_t lags)
{
    size_t piece = plan.pulse_samples();
    size_t presum = plan.presum;
    for (; presum > 1 && 2 * piece <= longest_merged_piece; presum /= 2) {
        piece *= 2;
    }
    return {piece, piece, presum, first_lag, lags};
}

double polynomial(const std::vector<double>& coefficients, double x)
{
    return std::accumulate(coefficients.rbegin(), coefficients.rend(), 0.,
                           [x](double sum, double next) { return sum * x + next; });
}

complex_vector weighted_sum(std::span<const sample> rows, const std::vector<double>& weights)
{
    complex_vector sum(rows.size() / weights.size());
    auto* total = reinterpret_cast<double*>(sum.data());
    const auto* values = reinterpret_cast<const float*>(rows.data());
    for (const double weight : weights) {
        for (size_t index = 0; index < 2 * sum.size(); ++index) {
            total[index] += weight * values[index];
        }
        values += 2 * sum.size();
    }
    return sum;
}

std::complex<double> response_at(const complex_vector& lags, ptrdiff_t first_lag,
                                 const range_kernel& kernel, double delay)
{
    const double place = delay - static_cast<double>(first_lag);
    const ptrdiff_t end = std::min(std::ssize(lags), std::lround(place) + kernel.reach() + 1);
    std::complex<double> sum = 0;
    for (auto lag = std::max(0L, std::lround(place) - kernel.reach()); lag < end; ++lag) {
        sum += lags[lag] * kernel.at(place - static_cast<double>(lag));
    }
    return sum;
}
} // namespace

clutter_canceller::clutter_canceller(const radar_plan& plan)
    : d_plan(plan), d_group_samples(plan.presum * plan.pulse_samples()),
      d_cross_correlator(merged(plan, plan.first_tap, plan.taps)),
      d_self_correlator(merged(plan, 1 - static_cast<ptrdiff_t>(plan.taps), 2 * plan.taps - 1)),
      d_fft(2 * plan.taps), d_blocks(d_fft.size())
{
}

double clutter_canceller::place_in_dwell(double time) const
{
    return std::clamp(time / static_cast<double>(d_samples) - 0.5, -0.5, 0.5);
}

void clutter_canceller::fit(stream_view sent, stream_view echo, size_t pulses)
{
    d_samples = pulses * d_plan.pulse_samples();
    const size_t groups = (d_samples + d_group_samples - 1) / d_group_samples;
    const stream_view reference{sent.samples.subspan(sent.origin, d_samples)};
    d_cross.resize(groups * d_plan.taps);
    d_self.resize(groups * (2 * d_plan.taps - 1));
    d_energies.resize(groups);
    d_cross_correlator.correlate(reference, echo, false, d_cross, d_energies);
    d_self_correlator.correlate(reference, sent, false, d_self, d_energies);
    choose_weights(sent, echo);

    const auto moment = [&](std::span<const sample> rows, size_t left, size_t right) {
        std::vector<double> weights = d_weights;
        for (size_t group = 0; group < groups; ++group) {
            const double place = place_in_dwell((static_cast<double>(group) + 0.5) *
                                                static_cast<double>(d_group_samples));
            weights[group] *= polynomial(d_basis[left], place) * polynomial(d_basis[right], place);
        }
        return weighted_sum(rows, weights);
    };
    const size_t terms = d_basis.size();
    std::vector<complex_vector> cross;
    std::vector<complex_vector> self(terms * terms);
    for (size_t left = 0; left < terms; ++left) {
        cross.push_back(moment(d_cross, left, 0));
        for (size_t right = 0; right <= left; ++right) {
            self[left * terms + right] = self[right * terms + left] = moment(d_self, left, right);
        }
    }
    solve(cross, self);
    d_mean_cross = cross.empty() ? complex_vector() : cross.front();
    d_mean_self = self.empty() ? complex_vector() : self.front();
}

/// Leaves the weighted energies summing to 1, and no basis at all if there are none.
void clutter_canceller::choose_weights(stream_view sent, stream_view echo)
{
    const size_t groups = d_energies.size();
    const auto reach = static_cast<ptrdiff_t>(d_plan.taps);
    std::vector<double> places(groups);
    d_weights.assign(groups, 0);
    double total = 0;
    size_t counted = 0;
    for (size_t group = 0; group < groups; ++group) {
        const auto start = static_cast<ptrdiff_t>(group * d_group_samples);
        const auto end = start + static_cast<ptrdiff_t>(d_group_samples);
        places[group] = place_in_dwell(static_cast<double>(start + end) / 2);
        // Where either stream is cut off, the echo is no sum of copies of what we hold.
        if (sent.covers(start - reach, end + reach) &&
            echo.covers(start + d_plan.first_tap, end + d_plan.first_tap + reach)) {
            d_weights[group] = clutter_fit_window().at(places[group]);
            total += d_weights[group] * d_energies[group];
            counted += d_energies[group] > 0 ? 1 : 0;
        }
    }
    d_basis.clear();
    if (!std::isnormal(total)) {
        return;
    }
    std::ranges::transform(d_weights, d_weights.begin(), [=](double w) { return w / total; });

    const auto inner = [&](const std::vector<double>& left, const std::vector<double>& right) {
        double sum = 0;
        for (size_t group = 0; group < groups; ++group) {
            sum += d_weights[group] * d_energies[group] * polynomial(left, places[group]) *
                   polynomial(right, places[group]);
        }
        return sum;
    };
    const size_t terms = 1 + std::min(counted / least_groups_a_term,
                                      d_plan.drift_order_of(d_samples / d_plan.pulse_samples()));
    for (size_t degree = 0; degree < terms; ++degree) {
        std::vector<double> next(terms);
        next[degree] = 1;
        for (const auto& earlier : d_basis) {
            const double overlap = inner(next, earlier);
            std::ranges::transform(next, earlier, next.begin(),
                                   [=](double a, double b) { return a - overlap * b; });
        }
        const double norm = std::sqrt(inner(next, next));
        std::ranges::transform(next, next.begin(), [=](double a) { return a / norm; });
        d_basis.push_back(next);
    }
}

/// The polynomials are orthogonal, so their equations are all but independent: Gauss-Seidel.
void clutter_canceller::solve(const std::vector<complex_vector>& cross,
                              const std::vector<complex_vector>& self)
{
    const size_t terms = cross.size();
    d_taps.assign(terms, complex_vector(d_plan.taps));
    for (size_t step = 0; step < sweeps * terms; ++step) {
        const size_t term = step % terms;
        complex_vector missing = cross[term];
        for (size_t other = 0; other < terms; ++other) {
            subtract_toeplitz_product(self[term * terms + other], d_taps[other], missing);
        }
        complex_vector diagonals = self[term * terms + term];
        diagonals[d_plan.taps - 1] += ridge;
        std::ranges::transform(d_taps[term], solve_toeplitz(diagonals, missing),
                               d_taps[term].begin(), std::plus{});
    }
}

void clutter_canceller::subtract(stream_view sent, ptrdiff_t first, std::span<sample> echo)
{
    std::vector<std::vector<sample>> responses;
    responses.reserve(d_taps.size());
    for (const complex_vector& taps : d_taps) {
        responses.push_back(d_fft.response(std::vector<sample>(taps.begin(), taps.end()), 0));
    }
    lane_values unscaled;
    unscaled.fill(1);
    std::vector<lane_values> shares(d_taps.size());
    const size_t overlap = d_plan.taps - 1;
    const size_t hop = (d_fft.size() - overlap) / 8 * 8;
    d_predicted.resize(lane_count * hop);
    for (size_t done = 0; done < echo.size(); done += d_predicted.size()) {
        const ptrdiff_t time = first + static_cast<ptrdiff_t>(done);
        for (size_t lane = 0; lane < lane_count; ++lane) {
            const double middle = static_cast<double>(time) +
                                  (static_cast<double>(lane) + 0.5) * static_cast<double>(hop);
            for (size_t term = 0; term < shares.size(); ++term) {
                shares[term][lane] =
                    static_cast<float>(polynomial(d_basis[term], place_in_dwell(middle)));
            }
        }
        gather(sent.from(time - d_plan.first_tap - static_cast<ptrdiff_t>(overlap)),
               static_cast<ptrdiff_t>(hop), d_fft.size(), d_blocks);
        d_fft.forward(d_blocks);
        apply_responses(d_blocks, responses, shares, d_blocks);
        d_fft.inverse(d_blocks);
        scatter(std::span(d_blocks).subspan(overlap, hop), unscaled, d_predicted);
        std::ranges::transform(echo.subspan(done), d_predicted, &echo[done], std::minus{});
    }
}

double clutter_canceller::clutter_power() const
{
    if (d_taps.empty()) {
        return 0;
    }
    return std::abs(std::inner_product(
        d_taps.front().begin(), d_taps.front().end(), d_mean_cross.begin(), std::complex<double>(),
        std::plus{}, [](auto tap, auto cross) { return std::conj(tap) * cross; }));
}

std::vector<sample> clutter_canceller::stationary_profile(double delay_fraction) const
{
    std::vector<sample> profile(d_plan.columns);
    if (d_taps.empty()) {
        return profile;
    }
    const range_kernel kernel(d_plan.settings.format, d_plan.range_window);
    const auto echo = [&](double delay) {
        return response_at(d_mean_cross, d_plan.first_tap, kernel, delay + delay_fraction);
    };
    const auto point = [&](double delay) {
        return response_at(d_mean_self, 1 - static_cast<ptrdiff_t>(d_plan.taps), kernel, delay);
    };

    // The leakage is the peak within half a resolution cell of 0, if there is one.
    const double reach = static_cast<double>(d_plan.settings.format.oversampling()) / 2;
    const double place =
        highest_between(-reach, reach, 1e-6, [&](double delay) { return std::norm(echo(delay)); });
    const auto peak = point(0);
    const auto leakage = std::abs(place) < 0.99 * reach ? echo(place) / peak : 0;
    for (size_t column = 0; column < profile.size(); ++column) {
        const double delay =
            (static_cast<double>(column) + d_plan.first_cell) / d_plan.oversampling;
        profile[column] = (echo(delay) - leakage * point(delay - place)) / peak;
    }
    return profile;
}

} // namespace gr::isac
