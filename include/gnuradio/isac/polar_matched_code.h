// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/isac/polar_code.h>

namespace gr::isac
{

class bit_selection;

/// How a frame is made from codewords of a mother code.
struct polar_frame_layout {
    /// The mother codeword's position behind each bit that is sent. Positions may repeat.
    std::vector<int> sent;

    /// Whether the positions not sent are known to be 0 (shortened), or unknown (punctured).
    bool shortened = false;

    /// Codewords in a frame, one after another.
    int codewords = 1;

    /// Zeros before the payload and after the last codeword, fewer than `codewords` of each.
    int payload_fill = 0;
    int frame_fill = 0;
};

/// A polar code of any length: one or more equal codewords, punctured, shortened or repeated.
///
/// A frame passes its CRC if every codeword in it does. Decoder weights are the mother code's.
class ISAC_API polar_matched_code final : public polar_codec
{
public:
    polar_matched_code(polar_code mother, const polar_frame_layout& layout);

    /// The code of 5G uplink control information, TS 38.212 6.3.1.2 to 6.3.1.5: `k` payload bits
    /// (the standard's A, 12 to 1706) to `e` bits.
    static std::shared_ptr<polar_matched_code> nr_uplink(int k, int e);

    /// Fills a pulse of 16 to 2^20 bits with as few equal codewords as can be, each with its own
    /// CRC. Lengths are matched as in TS 38.212, but the bits keep their order: a power of two up
    /// to 1024 gives polar_code(coded_bits, k, crc) itself.
    static std::shared_ptr<polar_matched_code> for_pulse(int coded_bits, int k,
                                                         polar_crc crc = polar_crc::crc11);

    size_t n() const override { return d_n; }
    size_t k() const override { return d_k; }
    polar_crc crc() const override { return d_mother.crc(); }
    void check(const polar_decode_options& options) const override { d_mother.check(options); }

    const polar_code& mother() const { return d_mother; }
    size_t codewords() const { return d_codewords; }

private:
    void encode_frames(std::span<const uint8_t> bits, std::span<uint8_t> codewords) const override;
    void decode_frames(std::span<const float> llr, std::span<uint8_t> bits,
                       const polar_decode_options& options,
                       std::span<uint8_t> crc_ok) const override;

    size_t frames_per_batch(size_t frames) const;
    size_t selection_passes() const;

    polar_code d_mother;
    std::shared_ptr<const bit_selection> d_selection;
    size_t d_codewords;
    size_t d_payload_fill;
    size_t d_frame_fill;
    size_t d_k;
    size_t d_n;
    polar_code d_decoder; // the mother code, aware of any shortening
};

} // namespace gr::isac
