// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/range/range_kernel.h"

#include <numbers>

namespace gr::isac
{

double band_centre(const pulse_format& format)
{
    return format.carriers() % 2 == 0 ? -0.5 / static_cast<double>(format.body_samples()) : 0;
}

range_kernel::range_kernel(const pulse_format& format, const window& shape)
    : d_shape(shape), d_bandwidth(1 / static_cast<double>(format.oversampling())),
      d_centre(band_centre(format)),
      d_reach(6 * std::max(2, static_cast<int>(format.oversampling())))
{
}

std::complex<double> range_kernel::at(double delay_samples) const
{
    if (std::abs(delay_samples) > d_reach) {
        return 0;
    }
    // A flat part over all frequencies, whose slow sinc needs a taper, and a hump over the band.
    static const window taper("blackman");
    const double flat = sinc(delay_samples) * taper.at(delay_samples / (2 * (d_reach + 1)));
    const double cells = delay_samples * d_bandwidth;
    const double hump = d_bandwidth * (d_shape.transform(cells) - d_shape.edge() * sinc(cells));
    return (d_shape.edge() * flat + hump) *
           std::polar(1.0, 2 * std::numbers::pi * d_centre * delay_samples);
}

std::vector<sample> range_kernel::taps(double shift) const
{
    std::vector<sample> values;
    for (int delay = -d_reach; delay <= d_reach; ++delay) {
        values.emplace_back(at(delay + shift));
    }
    return values;
}

} // namespace gr::isac
