// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/isac/pulse_format.h>

namespace gr::isac
{

/// A seeded channel with a true Es/N0 per carrier. Output 0 has the received samples, and the
/// optional output 1 each carrier's gain.
///
/// The first pulse, and the first after each change of SNR, has an `isac_noise_var` tag.
class ISAC_API channel : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<channel>;

    /// `fading` is "awgn" or "rayleigh".
    static sptr make(double snr_db, const std::string& fading = "awgn", uint64_t seed = 0,
                     const pulse_format& format = pulse_format());

    virtual double snr_db() const = 0;
    virtual void set_snr_db(double snr_db) = 0;
};

} // namespace gr::isac
