// SPDX-License-Identifier: GPL-3.0-or-later
#include "link/receive/channel_tracker.h"

#include "link/phasors.h"
#include "link/receive/time_smoother.h"
#include "vector/wide.h"

#include <utility>

namespace gr::isac::link
{

namespace
{
constexpr float least_noise_var = 1e-7F; // of a frame whose power is near 1
constexpr float least_reference_step = 0.3F;
constexpr double wander_step = 0.05;
constexpr double most_clock_offset = 1e-3;
constexpr float spur_ratio = 5;

/// A carrier with more noise than this holds a tone.
float spur_limit(const std::vector<float>& variances)
{
    // Most frames have none, which a count shows in far less time than the median takes.
    const float highest = std::ranges::max(variances);
    const auto is_far_lower = [highest](float variance) { return spur_ratio * variance < highest; };
    if (std::ranges::count_if(variances, is_far_lower) <= std::ssize(variances) / 2) {
        return highest;
    }
    std::vector<float> sorted = variances;
    std::ranges::nth_element(sorted, sorted.begin() + std::ssize(sorted) / 2);
    // Below a hundredth of the signal a tone does no harm, and distortion would look like one.
    return std::max(spur_ratio * sorted[sorted.size() / 2], 0.01F);
}

template <typename Rows>
auto row(Rows& rows, size_t index, size_t width)
{
    return std::span(rows).subspan(index * width, width);
}

std::vector<sample> pulses_by_frequency(std::span<const sample> symbols, size_t carriers)
{
    std::vector<sample> all;
    for (size_t pulse = 0; pulse < symbols.size() / carriers; ++pulse) {
        std::ranges::copy(by_frequency(row(symbols, pulse, carriers)), std::back_inserter(all));
    }
    return all;
}
} // namespace

channel_tracker::channel_tracker(const frame_format& format)
    : d_format(format), d_carriers(format.carriers()), d_reader(format.pulse()),
      d_basis(d_carriers), d_training(by_frequency(format.training())), d_reference(d_carriers),
      d_spur_var(d_carriers)
{
}

double channel_tracker::tilt_per_sample() const
{
    return -turn / static_cast<double>(d_format.pulse().body_samples());
}

int64_t channel_tracker::shift_at(double place) const
{
    const double pulses = place - d_anchors[0].place;
    const double most =
        most_clock_offset * pulses * static_cast<double>(d_format.pulse().pulse_samples());
    return std::lround(std::clamp(d_drift.over(pulses).tilt / tilt_per_sample(), -most, most));
}

alignment channel_tracker::shifted(int64_t shift) const
{
    return {0, -static_cast<double>(shift) * tilt_per_sample()};
}

void channel_tracker::read_known(const sample_history& history, std::span<const sample> known,
                                 std::span<sample> mean)
{
    const size_t pulses = known.size() / d_carriers;
    d_pulses.resize(known.size());
    std::ranges::fill(mean, sample{});
    for (size_t pulse = 0; pulse < pulses; ++pulse) {
        const auto carriers = row(d_pulses, pulse, d_carriers);
        d_reader.read(history, pulse, 0, carriers);
        for (size_t k = 0; k < d_carriers; ++k) {
            carriers[k] = times_conj(carriers[k], known[pulse * d_carriers + k]);
            mean[k] += carriers[k] * (1 / static_cast<float>(pulses));
        }
    }
}

ISAC_WIDE void channel_tracker::find_noise(std::span<const sample> mean)
{
    const size_t pulses = d_pulses.size() / d_carriers;
    const float share = 1 / static_cast<float>(pulses - 1);
    std::ranges::fill(d_spur_var, 0);
    for (size_t pulse = 0; pulse < pulses; ++pulse) {
        for (size_t k = 0; k < d_carriers; ++k) {
            d_spur_var[k] += power(d_pulses[pulse * d_carriers + k] - mean[k]) * share;
        }
    }
    const float limit = spur_limit(d_spur_var);
    float sum = 0;
    float count = 0;
    for (float& variance : d_spur_var) {
        if (!(variance > limit)) {
            sum += std::exchange(variance, 0);
            ++count;
        }
    }
    d_noise_var = std::max(sum / count, least_noise_var);
}

void channel_tracker::bridge_spurs(std::span<sample> response) const
{
    for (size_t k = 0; k < d_carriers; ++k) {
        if (d_spur_var[k] > 0) {
            size_t above = k;
            while (above < d_carriers && d_spur_var[above] > 0) {
                ++above;
            }
            const sample next = response[above < d_carriers ? above : k - 1];
            const sample last = k > 0 ? response[k - 1] : next;
            response[k] = last + (next - last) / static_cast<float>(above - k + 1);
        }
    }
}

void channel_tracker::learn_head(const sample_history& history, std::span<const sample> known)
{
    const size_t pulses = known.size() / d_carriers;
    const double middle = static_cast<double>(pulses - 1) / 2;
    d_measured.resize(d_carriers);
    read_known(history, known, d_measured);
    find_noise(d_measured);
    for (size_t k = 0; k < d_carriers; ++k) {
        d_measured[k] = d_spur_var[k] > 0 ? 0 : d_measured[k];
    }
    double rise = 0;
    double spread = 0;
    for (size_t pulse = 0; pulse < pulses; ++pulse) {
        const double time = static_cast<double>(pulse) - middle;
        rise += time * std::arg(correlate(row(d_pulses, pulse, d_carriers), d_measured));
        spread += time * time;
    }
    if (is_finite(static_cast<float>(rise))) {
        frame_lock retuned = lock();
        retuned.frequency += rise / spread / static_cast<double>(d_format.pulse().pulse_samples());
        d_reader.set_lock(retuned);
    }

    read_known(history, known, d_measured);
    find_noise(d_measured);
    bridge_spurs(d_measured);
    std::vector<sample> terms(d_basis.terms());
    d_basis.centre_on(std::arg(neighbour_correlation(d_measured)));
    d_basis.analyse(d_measured, terms);
    const auto gains = d_basis.gains(terms, d_noise_var / static_cast<float>(pulses));
    d_basis.synthesise(terms, gains, d_reference);
    d_head_orders = gains.size();
    d_channel_power = energy(d_reference) / static_cast<float>(d_carriers);
    d_anchors.assign(1, {middle, {}});
    d_head_delay = neighbour_correlation(d_reference);
    d_wander = 0;
    d_drift = {};
    d_drift.add_tilt(0, middle);
}

std::optional<header> channel_tracker::begin(const sample_history& history, const frame_lock& lock)
{
    d_reader.set_lock(lock);
    d_fraction = 0;
    std::vector<sample> known;
    for (const float sign : preamble_signs) {
        std::ranges::transform(by_frequency(d_format.preamble()), std::back_inserter(known),
                               [sign](sample symbol) { return symbol * sign; });
    }
    learn_head(history, known);

    std::vector<sample> symbols(d_format.header_pulses() * d_carriers);
    for (size_t pulse = 0; pulse < d_format.header_pulses(); ++pulse) {
        const auto carriers = row(symbols, pulse, d_carriers);
        d_reader.read(history, preamble_pulses + pulse, 0, carriers);
        for (size_t k = 0; k < d_carriers; ++k) {
            carriers[k] =
                times_conj(carriers[k], d_reference[k]) / std::max(d_noise_var, d_spur_var[k]);
        }
        std::ranges::rotate(carriers, carriers.begin() + std::ssize(carriers) / 2);
    }
    return d_format.read_header(symbols);
}

void channel_tracker::adopt(const sample_history& history, const header& fields,
                            const frame_layout& layout)
{
    d_layout = layout;
    std::vector<sample> known(layout.head_pulses * d_carriers);
    d_format.write_head(fields, known);
    learn_head(history, pulses_by_frequency(known, d_carriers));

    std::vector<sample> response = d_reference;
    const std::vector<sample> flat(d_carriers, 1);
    for (int step = 0; step < 3; ++step) {
        d_fraction += align(response, flat, false).tilt / tilt_per_sample();
    }
}

int64_t channel_tracker::next_end() const
{
    const size_t place = d_layout.training_place(d_anchors.size() - 1);
    return d_reader.end_of(place, shift_at(static_cast<double>(place)));
}

int64_t channel_tracker::position() const
{
    const size_t pulses = d_anchors.size() == 1 ? d_format.head_pulses()
                                                : static_cast<size_t>(d_anchors.back().place) + 1;
    return lock().start + static_cast<int64_t>(pulses * d_format.pulse().pulse_samples()) +
           shift_at(static_cast<double>(pulses));
}

bool channel_tracker::advance(const sample_history& history)
{
    const size_t pulse = d_layout.training_place(d_anchors.size() - 1);
    const auto place = static_cast<double>(pulse);
    const alignment expected =
        d_anchors.back().turned + d_drift.over(place - d_anchors.back().place);
    std::vector<sample> response(d_carriers);
    d_pulses.resize(d_carriers);
    d_reader.read(history, pulse, shift_at(place), response);
    (expected + shifted(shift_at(place))).fill(d_pulses);
    for (size_t k = 0; k < d_carriers; ++k) {
        response[k] = times_conj(response[k], times(d_training[k], d_pulses[k]));
    }
    bridge_spurs(response);
    const alignment turned = expected + align(response, d_reference, true);
    if (!is_training(response)) {
        return false;
    }
    follow(response, {place, turned});
    return true;
}

// It matches the channel so far. Or, after a fast fade, it is at least smooth and at the same
// delay.
bool channel_tracker::is_training(std::span<const sample> aligned) const
{
    // Other pulses reach about 2 / carriers in either measure, and training at 0 dB 1/2 and 1/4.
    const float least = std::clamp(9 / static_cast<float>(d_carriers), 0.05F, 0.3F);
    const float strength = energy(aligned);
    const float match = power(correlate(aligned, d_reference)) / energy(d_reference) / strength;
    const sample neighbours = neighbour_correlation(aligned) / strength;
    const double moved = std::arg(times_conj(neighbours, neighbour_correlation(d_reference)));
    return is_finite(match) &&
           (match > least || (power(neighbours) > 2 * least && std::abs(moved) < turn / 8));
}

void channel_tracker::follow(std::span<const sample> aligned, const anchor& found)
{
    float misfit = 0;
    for (size_t k = 0; k < d_carriers; ++k) {
        misfit += power(aligned[k] - d_reference[k]) / static_cast<float>(d_carriers);
    }
    const float step = std::max(1 - d_noise_var / misfit, least_reference_step);
    const float weight = std::abs(correlate(aligned, d_reference));
    for (size_t k = 0; k < d_carriers; ++k) {
        d_reference[k] += (aligned[k] - d_reference[k]) * step;
    }
    const double wander = std::arg(times_conj(neighbour_correlation(d_reference), d_head_delay));
    d_wander += is_finite(static_cast<float>(wander)) ? wander_step * (wander - d_wander) : 0;

    const anchor& last = d_anchors.back();
    d_drift.add_phase(found.turned.phase - last.turned.phase, found.place - last.place, weight);
    d_drift.add_tilt(found.turned.tilt + d_wander, found.place);
    d_anchors.push_back(found);
    d_measured.insert(d_measured.end(), aligned.begin(), aligned.end());
}

void channel_tracker::smooth()
{
    const size_t anchors = d_anchors.size();
    std::vector<sample> terms(anchors * d_basis.terms());
    for (size_t index = 0; index < anchors; ++index) {
        d_basis.analyse(row(d_measured, index, d_carriers), row(terms, index, d_basis.terms()));
    }
    std::vector<float> weights(anchors, 1);
    weights[0] = static_cast<float>(d_layout.head_pulses);
    const size_t judged = std::min((d_head_orders + 2) * d_basis.bands(), d_basis.terms());
    const float term_var = smooth_over_time(terms, weights, judged, d_noise_var);
    const auto gains = d_basis.gains(terms, term_var);
    const auto carriers = static_cast<float>(d_carriers);
    d_error_var = term_var * static_cast<float>(gains.size() * d_basis.bands()) / carriers;

    d_smoothed.resize(d_measured.size());
    float misfit = 0;
    for (size_t index = 0; index < anchors; ++index) {
        const auto measured = row(d_measured, index, d_carriers);
        const auto smoothed = row(d_smoothed, index, d_carriers);
        d_basis.synthesise(row(terms, index, d_basis.terms()), gains, smoothed);
        d_anchors[index].turned = d_anchors[index].turned + align(measured, smoothed, false);
        for (size_t k = 0; k < d_carriers && index > 0; ++k) {
            misfit += power(measured[k] - smoothed[k]);
        }
    }
    // The fit takes up some of a training pulse's noise: about as much as it keeps.
    const float head_count = (weights[0] - 1) * carriers;
    const float count = static_cast<float>(anchors - 1) *
                        std::max(carriers * (1 - d_error_var / d_noise_var) - 1, 0.F);
    d_noise_var =
        std::max((d_noise_var * head_count + misfit) / (head_count + count), least_noise_var);
    d_channel_power = energy(d_smoothed) / static_cast<float>(d_smoothed.size());
}

void channel_tracker::equalise(const sample_history& history, std::span<sample> symbols,
                               std::span<float> noise_var)
{
    smooth();
    for (size_t segment = 0; segment < d_layout.segments(); ++segment) {
        const size_t first = segment * segment_pulses * d_carriers;
        equalise_segment(history, segment, symbols.subspan(first), noise_var.subspan(first));
    }
}

ISAC_WIDE void channel_tracker::equalise_segment(const sample_history& history, size_t segment,
                                                 std::span<sample> symbols,
                                                 std::span<float> noise_var)
{
    const anchor& from = d_anchors[segment];
    const anchor& to = d_anchors[segment + 1];
    const size_t first = d_layout.data_place(segment * segment_pulses);
    const double pulses = to.place - from.place;
    const double lead = static_cast<double>(first) - from.place;
    const int64_t shift = shift_at((from.place + to.place) / 2);

    // The drift turns at an even pace. All the rest goes the straight way, even through a fade.
    d_pulses.resize(4 * d_carriers);
    const auto received = row(d_pulses, 0, d_carriers);
    const auto turned = row(d_pulses, 1, d_carriers);
    const auto step = row(d_pulses, 2, d_carriers);
    const auto late = row(d_pulses, 3, d_carriers);
    const auto early = row(d_smoothed, segment, d_carriers);
    d_drift.over(1).fill(step);
    (from.turned + d_drift.over(lead) + shifted(shift)).fill(turned);
    (to.turned - from.turned - d_drift.over(pulses)).fill(late);
    std::ranges::transform(late, row(d_smoothed, segment + 1, d_carriers), late.begin(), times);
    const float noise = d_noise_var + d_error_var;

    for (size_t place = first; place < d_layout.training_place(segment); ++place) {
        d_reader.read(history, place, shift, received);
        const auto share = static_cast<float>((static_cast<double>(place) - from.place) / pulses);
        const auto divide = [&](size_t lowest, size_t count, sample* __restrict out,
                                float* __restrict variances) {
            for (size_t n = 0; n < count; ++n) {
                const size_t k = lowest + n;
                const sample gain = times(early[k] + (late[k] - early[k]) * share, turned[k]);
                const float inverse = 1 / (power(gain) + 1e-12F);
                out[n] = times_conj(received[k], gain) * inverse;
                variances[n] = std::max(noise, d_spur_var[k]) * inverse;
            }
        };
        const size_t negative = d_carriers / 2;
        const size_t start = (place - first) * d_carriers;
        divide(negative, d_carriers - negative, &symbols[start], &noise_var[start]);
        const size_t rest = start + d_carriers - negative;
        divide(0, negative, &symbols[rest], &noise_var[rest]);
        std::ranges::transform(turned, step, turned.begin(), times);
    }
}

frame_measures channel_tracker::measures() const
{
    const pulse_format& pulse = d_format.pulse();
    const double folded =
        static_cast<double>(lock().window_samples) / static_cast<double>(pulse.body_samples());
    const double whole = std::round(d_fraction);
    const alignment each = d_drift.over(1 / static_cast<double>(pulse.pulse_samples()));
    return {.offset = lock().start + static_cast<int64_t>(whole),
            .fraction = d_fraction - whole,
            .snr_db = 10 * std::log10(d_channel_power * folded / d_noise_var),
            .level_db =
                10 * std::log10(double{d_channel_power}) - 20 * std::log10(double{lock().gain}),
            .frequency_offset = (lock().frequency + each.phase) / turn,
            .clock_offset_ppm = 1e6 * each.tilt / tilt_per_sample()};
}

} // namespace gr::isac::link
