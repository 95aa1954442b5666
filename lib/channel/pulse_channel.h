// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ofdm/modem.h"

#include <string>
#include <vector>

namespace gr::isac
{

/// Fading and white noise at a true Es/N0 per carrier, for symbols of mean power 1.
///
/// What happens to a pulse depends on the seed and the pulse's index alone.
class ISAC_API pulse_channel
{
public:
    /// `fading` is "awgn" (none) or "rayleigh" (a new CN(0, 1) gain for each carrier and pulse).
    pulse_channel(const pulse_format& format, const std::string& fading, uint64_t seed);

    /// The noise variance of a sample. Throws unless `snr_db` is from −100 to 200, or +infinity.
    double noise_var(double snr_db) const;

    /// `gains` receives each carrier's gain, unless it is empty.
    void apply(std::span<const sample> sent, double snr_db, uint64_t first_pulse,
               std::span<sample> received, std::span<sample> gains);

private:
    /// What only a fading channel needs.
    struct fader {
        explicit fader(const pulse_format& format);

        ofdm_demodulator demodulator;
        ofdm_modulator modulator;
        std::vector<sample> gains;
        std::vector<sample> symbols;
        std::vector<sample> faded;
    };

    std::span<const sample> fade(fader& parts, std::span<const sample> pulse, uint64_t index) const;

    pulse_format d_format;
    uint64_t d_seed;
    std::optional<fader> d_fader;
};

} // namespace gr::isac
