// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/isac/api.h>

namespace gr::isac
{

/// Divides symbols (input 0) by the channel's gains (input 1; without it, 1), and puts out the
/// results and their noise variances.
///
/// The noise variance before equalising is `noise_var`, until an `isac_noise_var` tag gives
/// another.
class ISAC_API equalizer : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<equalizer>;

    static sptr make(double noise_var = 0.1);

    virtual double noise_var() const = 0;
    virtual void set_noise_var(double noise_var) = 0;
};

} // namespace gr::isac
