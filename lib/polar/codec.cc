// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/polar_codec.h>

#include "require.h"

namespace gr::isac
{

namespace
{

size_t count_frames(size_t in_items, size_t in_frame, size_t out_items, size_t out_frame)
{
    const size_t frames = in_items / in_frame;
    require(frames * in_frame == in_items, "the input must be whole frames of ", in_frame, ", not ",
            in_items, " items");
    require(frames * out_frame == out_items, "the output must hold ", frames * out_frame,
            " bits, not ", out_items);
    return frames;
}

} // namespace

void polar_codec::encode(std::span<const uint8_t> bits, std::span<uint8_t> codewords) const
{
    if (count_frames(bits.size(), k(), codewords.size(), n()) > 0) {
        encode_frames(bits, codewords);
    }
}

void polar_codec::decode(std::span<const float> llr, std::span<uint8_t> bits,
                         const polar_decode_options& options, std::span<uint8_t> crc_ok) const
{
    check(options);
    const size_t frames = count_frames(llr.size(), n(), bits.size(), k());
    require(crc_ok.empty() || crc_ok.size() == frames, "crc_ok must hold ", frames,
            " verdicts, not ", crc_ok.size());
    if (frames > 0) {
        decode_frames(llr, bits, options, crc_ok);
    }
}

} // namespace gr::isac
