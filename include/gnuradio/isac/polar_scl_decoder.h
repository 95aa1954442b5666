// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/isac/polar_codec.h>

namespace gr::isac
{

/// Which frames get their CRC verdict, as the boolean tag "crc_ok" on their first bit. A tag
/// costs more than decoding a short frame does.
enum class polar_crc_tags : uint8_t { none, failed, all };

/// Decodes each n() LLRs of a float stream into k() bits, one to a byte.
///
/// An optional second output has a byte for each frame: 0 if its CRC fails, and otherwise 1.
class ISAC_API polar_scl_decoder : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<polar_scl_decoder>;

    static sptr make(polar_codec::sptr code, const polar_decode_options& options = {},
                     polar_crc_tags crc_tags = polar_crc_tags::failed);

    /// How many frames have failed their CRC so far.
    virtual uint64_t crc_failures() const = 0;
};

} // namespace gr::isac
