// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/isac/pulse_format.h>
#include <gnuradio/isac/range_filter.h>

namespace gr::isac
{

/// Correlates the echo (input 1) with the body of each sent pulse (input 0), and puts out `cells`
/// complex range cells for each pulse, from `first_cell` on. A cell is one sample of delay,
/// unless `filter` oversamples.
///
/// The window may reach into other pulses' intervals. Outside the stream, the echo counts as 0.
class ISAC_API matched_filter : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<matched_filter>;

    static sptr make(const pulse_format& format = pulse_format(), int first_cell = 0,
                     int cells = 64, const range_filter& filter = {});

    /// The matched filter's output SNR at a peak over the input SNR per sample, in white noise.
    virtual double gain_db() const = 0;
};

} // namespace gr::isac
