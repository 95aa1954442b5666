// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/isac/pulse_format.h>

#include <optional>

namespace gr::isac
{

/// Turns each pulse into `carriers` symbols. The stream starts at a pulse's first sample.
///
/// An `isac_noise_var` tag is rescaled from the samples' noise variance to the symbols'.
class ISAC_API ofdm_demod : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<ofdm_demod>;

    /// `fold` is how much of a zero guard is added to the body's start; by default all of it.
    static sptr make(const pulse_format& format = pulse_format(), std::optional<int> fold = {});
};

} // namespace gr::isac
