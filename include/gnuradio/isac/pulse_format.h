// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/isac/api.h>

#include <cstddef>

namespace gr::isac
{

/// The geometry of one OFDM pulse, shared by every block that handles samples.
///
///     cyclic prefix:  | prefix | body | silence |
///     zero guard:     | body | zeros  | silence |
///
/// `guard` and `silence` count samples before oversampling, as `carriers` does.
class ISAC_API pulse_format
{
public:
    static constexpr int max_carriers = 4096;
    static constexpr int max_oversampling = 16;
    static constexpr int max_pulse_samples = 1 << 20;

    /// Throws std::invalid_argument beyond the limits above, or for a guard longer than the body.
    explicit pulse_format(int carriers = 64, int guard = 16, bool zero_guard = false,
                          int oversampling = 1, int silence = 0);

    size_t carriers() const { return d_carriers; }
    size_t guard() const { return d_guard; }
    bool zero_guard() const { return d_zero_guard; }
    size_t oversampling() const { return d_oversampling; }
    size_t silence() const { return d_silence; }

    size_t body_start() const { return d_zero_guard ? 0 : d_guard * d_oversampling; }
    size_t body_samples() const { return d_carriers * d_oversampling; }
    size_t pulse_samples() const { return (d_carriers + d_guard + d_silence) * d_oversampling; }

private:
    size_t d_carriers;
    size_t d_guard;
    bool d_zero_guard;
    size_t d_oversampling;
    size_t d_silence;
};

} // namespace gr::isac
