// SPDX-License-Identifier: GPL-3.0-or-later
#include "link/receive/pulse_window.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace gr::isac::link
{

pulse_window folded_window(std::span<const float> paths, float noise_var, int64_t guard_samples)
{
    // The n-th sample outside the body holds the paths that are at least n samples away.
    const int64_t reach = std::ssize(paths) / 2;
    std::vector<float> before(reach + 1);
    std::vector<float> after(reach + 1);
    for (int64_t n = reach; n > 0; --n) {
        before[n - 1] = before[n] + paths[reach - n];
        after[n - 1] = after[n] + paths[reach + n];
    }
    int64_t early = 0;
    int64_t late = 0;
    while (early + late < guard_samples && std::max(before[early], after[late]) > noise_var) {
        ++(before[early] > after[late] ? early : late);
    }
    // Pulses ring between samples, clocks drift and paths fade. A quiet frame can afford room.
    const float wanted = 0.4F / std::sqrt(noise_var + 1e-9F);
    const int64_t room = (guard_samples - early - late) / 2;
    const int64_t margin = wanted < static_cast<float>(room) ? static_cast<int64_t>(wanted) : room;
    return {-early - margin, early + late + 2 * margin};
}

pulse_window prefixed_window(std::span<const float> paths, int64_t guard_samples)
{
    const int64_t reach = std::ssize(paths) / 2;
    std::vector<float> harm(guard_samples + 1);
    for (int64_t index = 0; index < std::ssize(paths); ++index) {
        const auto around = std::span(paths.begin() + std::max<int64_t>(index - 1, 0),
                                      paths.begin() + std::min(index + 2, std::ssize(paths)));
        if (paths[index] < std::ranges::max(around)) {
            continue; // the flank of a path, and no path itself
        }
        for (int64_t lead = 0; lead <= guard_samples; ++lead) {
            const int64_t place = index - reach + lead; // it should be from 0 to the guard
            const auto missed = static_cast<float>(std::max(-place, place - guard_samples));
            // A path near the prefix's end rings beyond it.
            harm[lead] +=
                paths[index] * (std::max(missed, 0.F) + 0.2F / (1 - std::min(missed, 0.F)));
        }
    }
    return {harm.begin() - std::ranges::min_element(harm), 0};
}

} // namespace gr::isac::link
