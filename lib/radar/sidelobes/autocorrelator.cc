// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/sidelobes/autocorrelator.h"

#include "require.h"

#include <gnuradio/isac/pulse_format.h>

#include <algorithm>
#include <bit>

namespace gr::isac
{

autocorrelator::autocorrelator(int samples, bool periodic, int first_lag, int lag_step)
    : d_samples(in_range("samples per pulse", samples, 2, pulse_format::max_pulse_samples)),
      d_last_lag(periodic ? d_samples / 2 : d_samples - 1),
      d_first_lag(in_range("first_lag", first_lag, 1, static_cast<int>(d_last_lag))),
      d_lag_step(in_range("lag_step", lag_step, 1, samples)),
      d_forward(periodic ? d_samples : std::bit_ceil(2 * d_samples - 1), fft::direction::forward),
      d_inverse(d_forward.in().size(), fft::direction::inverse)
{
}

std::span<const sample> autocorrelator::correlate(std::span<const sample> pulse)
{
    std::ranges::copy(pulse, d_forward.in().begin());
    std::ranges::transform(d_forward.run(), d_inverse.in().begin(), power);
    const auto acf = d_inverse.run().first(d_samples);
    const float scale = 1 / acf[0].real();
    for (sample& value : acf) {
        value *= scale;
    }
    return acf;
}

float autocorrelator::pslr_db(std::span<const sample> acf) const
{
    if (!is_finite(acf[0].real())) {
        return std::numeric_limits<float>::quiet_NaN();
    }
    float highest = 0;
    for (size_t lag = d_first_lag; lag <= d_last_lag; lag += d_lag_step) {
        highest = std::max(highest, power(acf[lag]));
    }
    return std::min(max_pslr_db, -10 * std::log10(highest));
}

} // namespace gr::isac
