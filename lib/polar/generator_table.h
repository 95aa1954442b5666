// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/isac/polar_codec.h>

#include <array>

namespace gr::isac::polar
{

/// Encodes one frame at a time, where the codec's own encoder would leave most lanes idle.
///
/// CRC, polar transform and rate matching are all linear, so a codeword is that of zeros plus a
/// row of the generator matrix for each payload bit that is set. The table holds the 16 sums of
/// each four rows.
class generator_table
{
public:
    /// 512 bits of a codeword, the first one lowest.
    struct alignas(64) piece {
        std::array<uint8_t, 64> bytes;
    };
    static constexpr size_t piece_bits = 8 * sizeof(piece);
    static constexpr size_t group_bits = 4;
    using sums = std::array<piece, 1U << group_bits>;

    /// False for a payload below four bits, and for a table that would outgrow the cache.
    static bool suits(const polar_codec& code);

    explicit generator_table(const polar_codec& code);

    /// k() bits to n(), as polar_codec::encode.
    void encode(const uint8_t* bits, uint8_t* codeword) const;

private:
    size_t d_k;
    size_t d_n;
    std::vector<sums> d_sums; // by piece, then by group
};

} // namespace gr::isac::polar
