// SPDX-License-Identifier: GPL-3.0-or-later
#include "polar/generator_table.h"

#include "vector/targets.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "polar/generator_table.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::isac::polar::HWY_NAMESPACE
{
namespace hn = hwy::HWY_NAMESPACE;

/// The lowest bits of four bytes as a number, the first one lowest.
HWY_INLINE size_t group_value(const uint8_t* bits)
{
    const uint32_t bytes = bits[0] | bits[1] << 8U | bits[2] << 16U | uint32_t{bits[3]} << 24U;
    return (bytes & 0x01010101U) * 0x10204080U >> 28U;
}

void add_rows(const generator_table::sums* table, const uint8_t* bits, size_t k, uint8_t* codeword,
              size_t n)
{
    using piece = generator_table::piece;
    constexpr size_t group_bits = generator_table::group_bits;
    constexpr hn::CappedTag<uint8_t, sizeof(piece)> d;
    constexpr size_t lanes = hn::MaxLanes(d);
    for (size_t start = 0; start < n; start += generator_table::piece_bits) {
        std::array<hn::Vec<decltype(d)>, sizeof(piece) / lanes> sum;
        sum.fill(hn::Zero(d));
        const auto add_group = [&](size_t first) HWY_ATTR {
            const piece& rows = (*table++)[group_value(bits + first)];
            for (size_t part = 0; part < sum.size(); ++part) {
                sum[part] ^= hn::Load(d, &rows.bytes[part * lanes]);
            }
        };
        for (size_t first = 0; first + group_bits < k; first += group_bits) {
            add_group(first);
        }
        add_group(k - group_bits);

        HWY_ALIGN std::array<uint8_t, sizeof(piece) + 8> packed; // LoadMaskBits may read 8 bytes
        for (size_t part = 0; part < sum.size(); ++part) {
            hn::Store(sum[part], d, &packed[part * lanes]);
        }
        const size_t count = std::min(generator_table::piece_bits, n - start);
        for (size_t at = 0; at < count; at += lanes) {
            const auto unpacked =
                hn::IfThenElseZero(hn::LoadMaskBits(d, &packed[at / 8]), hn::Set(d, 1));
            if (at + lanes <= count) {
                hn::StoreU(unpacked, d, codeword + start + at);
            } else {
                HWY_ALIGN std::array<uint8_t, lanes> whole;
                hn::Store(unpacked, d, whole.data());
                std::memcpy(codeword + start + at, whole.data(), count - at);
            }
        }
    }
}

} // namespace gr::isac::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::isac::polar
{

HWY_EXPORT(add_rows);

namespace
{
constexpr size_t largest_table_bytes = 1 << 20;

size_t groups_in(size_t k)
{
    return (k - 1) / generator_table::group_bits + 1;
}

size_t entries_for(const polar_codec& code)
{
    return ((code.n() - 1) / generator_table::piece_bits + 1) * groups_in(code.k());
}
} // namespace

bool generator_table::suits(const polar_codec& code)
{
    return code.k() >= group_bits && entries_for(code) * sizeof(sums) <= largest_table_bytes;
}

generator_table::generator_table(const polar_codec& code)
    : d_k(code.k()), d_n(code.n()), d_sums(entries_for(code))
{
    constexpr size_t values = std::tuple_size_v<sums>;
    std::vector<uint8_t> payloads(values * d_k), codewords(values * d_n), of_zeros(d_n);
    for (size_t group = 0; group < groups_in(d_k); ++group) {
        // The last group overlaps its neighbour, and ignores the bits that they share.
        const size_t first = std::min(group * group_bits, d_k - group_bits);
        std::ranges::fill(payloads, 0);
        for (size_t value = 0; value < values; ++value) {
            for (size_t bit = group * group_bits; bit < first + group_bits; ++bit) {
                payloads[value * d_k + bit] = value >> (bit - first) & 1U;
            }
        }
        code.encode(payloads, codewords);
        for (size_t value = 0; value < values; ++value) {
            for (size_t at = 0; at < d_n; ++at) {
                piece& sum = d_sums[at / piece_bits * groups_in(d_k) + group][value];
                sum.bytes[at % piece_bits / 8] |= (codewords[value * d_n + at] ^ of_zeros[at])
                                                  << at % 8;
            }
        }
        std::copy_n(codewords.begin(), d_n, of_zeros.begin()); // only the first group adds it
    }
}

void generator_table::encode(const uint8_t* bits, uint8_t* codeword) const
{
    HWY_DYNAMIC_DISPATCH(add_rows)(d_sums.data(), bits, d_k, codeword, d_n);
}

} // namespace gr::isac::polar
#endif
