// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/isac/api.h>

namespace gr::isac
{

/// Compares two streams of bits. The optional output has the error rate of each window.
class ISAC_API ber_probe : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<ber_probe>;

    static sptr make(int window_bits = 128);

    /// Totals over all whole windows so far.
    virtual uint64_t bits() const = 0;
    virtual uint64_t errors() const = 0;
};

} // namespace gr::isac
