// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/pulse_format.h>

#include "require.h"

namespace gr::isac
{

pulse_format::pulse_format(int carriers, int guard, bool zero_guard, int oversampling, int silence)
    : d_carriers(in_range("carriers", carriers, 2, max_carriers)),
      d_guard(in_range("guard", guard, 0, carriers)), d_zero_guard(zero_guard),
      d_oversampling(in_range("oversampling", oversampling, 1, max_oversampling)),
      d_silence(
          in_range("silence", silence, 0, max_pulse_samples / oversampling - carriers - guard))
{
}

} // namespace gr::isac
