// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/isac/polar_codec.h>

namespace gr::isac
{

/// Encodes each k() bits of a byte stream, one bit to a byte, into n() bits.
class ISAC_API polar_encoder : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<polar_encoder>;

    static sptr make(polar_codec::sptr code);
};

} // namespace gr::isac
