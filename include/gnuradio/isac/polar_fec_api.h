// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/fec/generic_decoder.h>
#include <gnuradio/fec/generic_encoder.h>
#include <gnuradio/isac/polar_codec.h>

// Definitions for the blocks of GNU Radio's FEC API. A frame is one codeword until
// set_frame_size() makes it a packet of several, so each block needs a definition of its own.

namespace gr::isac
{

/// A packet that is not whole payloads is logged as an error, and encodes to nothing.
class ISAC_API polar_fec_encoder : public fec::generic_encoder
{
public:
    using sptr = std::shared_ptr<polar_fec_encoder>;

    static sptr make(polar_codec::sptr code);

protected:
    polar_fec_encoder() : generic_encoder("polar_fec_encoder") {}
};

/// A packet that is not whole codewords is logged as an error, and decodes to zeros.
class ISAC_API polar_fec_decoder : public fec::generic_decoder
{
public:
    using sptr = std::shared_ptr<polar_fec_decoder>;

    /// With `batch`, the frames of one work call of gr::fec::decoder are decoded together, before
    /// that call returns. That block is recognised by its calls to get_history(); turn `batch`
    /// off for a block of your own that calls it three times between frames.
    static sptr make(polar_codec::sptr code, const polar_decode_options& options = {},
                     bool batch = true);

    /// How many of the code's frames have failed their CRC so far.
    virtual uint64_t crc_failures() const = 0;

protected:
    polar_fec_decoder() : generic_decoder("polar_fec_decoder") {}
};

} // namespace gr::isac
