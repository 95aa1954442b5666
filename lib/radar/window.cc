// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/window.h"

#include "require.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace gr::isac
{

using std::numbers::pi;

double sinc(double x)
{
    return x == 0 ? 1 : std::sin(pi * x) / (pi * x);
}

window::window(const std::string& name)
{
    static const std::map<std::string, window> known{{"none", {1, 0, 0}},
                                                     {"hann", {0.5, 0.5, 0}},
                                                     {"hamming", {0.54, 0.46, 0}},
                                                     {"blackman", {0.42, 0.5, 0.08}}};
    require(known.contains(name), "a window must be none, hann, hamming or blackman, not '", name,
            "'");
    *this = known.at(name);
}

window::window(double constant, double once, double twice) : d_terms{constant, once, twice}
{
    double highest = 0;
    for (size_t index = d_envelope.size(); index-- > 0;) {
        const double offset = static_cast<double>(index) / envelope_steps_per_cell;
        highest = std::max(highest, std::abs(transform(offset)) / mean());
        d_envelope[index] = static_cast<float>(highest);
    }
}

double window::at(double position) const
{
    return d_terms[0] + d_terms[1] * std::cos(2 * pi * position) +
           d_terms[2] * std::cos(4 * pi * position);
}

std::vector<float> window::sampled(size_t count) const
{
    std::vector<float> values(count);
    for (size_t index = 0; index < count; ++index) {
        values[index] = static_cast<float>(
            at((static_cast<double>(index) + 0.5) / static_cast<double>(count) - 0.5));
    }
    return values;
}

double window::transform(double offset) const
{
    return d_terms[0] * sinc(offset) + d_terms[1] / 2 * (sinc(offset - 1) + sinc(offset + 1)) +
           d_terms[2] / 2 * (sinc(offset - 2) + sinc(offset + 2));
}

double window::envelope(double offset) const
{
    const double x = std::abs(offset);
    if (x < envelope_cells - 1) {
        return d_envelope[static_cast<size_t>(x * envelope_steps_per_cell)];
    }
    const double sidelobes =
        d_terms[0] / x - d_terms[1] * x / (x * x - 1) + d_terms[2] * x / (x * x - 4);
    return std::abs(sidelobes) / (pi * mean());
}

double window::noise_correlation(double offset) const
{
    // The transform of the squared window: one more convolution with the cosines.
    const auto squared = [this](double x) {
        return d_terms[0] * transform(x) + d_terms[1] / 2 * (transform(x - 1) + transform(x + 1)) +
               d_terms[2] / 2 * (transform(x - 2) + transform(x + 2));
    };
    return std::abs(squared(offset)) / squared(0);
}

double window::independent_offset() const
{
    double offset = 0;
    while (noise_correlation(offset) > 0.22) {
        offset += 0.05;
    }
    return offset;
}

double window::loss_db() const
{
    const double ripple = (d_terms[1] * d_terms[1] + d_terms[2] * d_terms[2]) / 2;
    return 10 * std::log10(1 + ripple / (mean() * mean()));
}

const window& clutter_fit_window()
{
    static const window hann("hann");
    return hann;
}

} // namespace gr::isac
