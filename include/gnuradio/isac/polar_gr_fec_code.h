// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/isac/polar_matched_code.h>

namespace gr::isac
{

/// The code that gr-fec's polar encoders send: bit-reversed codewords without a CRC.
class ISAC_API polar_gr_fec_code final : public polar_codec
{
public:
    /// The arguments are gr-fec's. `frozen_values` go with `frozen`, and missing ones are 0.
    /// `systematic` is its polar_encoder_systematic, whose frozen bits are all 0.
    polar_gr_fec_code(int n, int k, const std::vector<int>& frozen,
                      const std::vector<int>& frozen_values = {}, bool systematic = false);

    size_t n() const override { return d_reversed.n(); }
    size_t k() const override { return d_reversed.k(); }
    polar_crc crc() const override { return polar_crc::none; }
    void check(const polar_decode_options& options) const override { d_reversed.check(options); }

    const polar_code& mother() const { return d_reversed.mother(); }

private:
    void encode_frames(std::span<const uint8_t> bits, std::span<uint8_t> codewords) const override;
    void decode_frames(std::span<const float> llr, std::span<uint8_t> bits,
                       const polar_decode_options& options,
                       std::span<uint8_t> crc_ok) const override;

    polar_matched_code d_reversed;

    /// What the frozen bits add to every codeword; empty if they are all 0.
    std::vector<uint8_t> d_offset;

    /// If systematic: encodes, and keeps only the positions that are not frozen.
    std::optional<polar_matched_code> d_systematic_part;
};

} // namespace gr::isac
