// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/map_points.h"

#include <array>
#include <bit>
#include <cstring>

namespace gr::isac
{

namespace
{
template <size_t Bits>
void map_labels(const uint8_t* bits, const sample* points, std::span<sample> symbols)
{
    static_assert(std::endian::native == std::endian::little);
    for (size_t n = 0; n < symbols.size(); ++n) {
        uint64_t bytes = 0;
        if ((symbols.size() - n) * Bits >= sizeof(bytes)) [[likely]] {
            std::memcpy(&bytes, bits + n * Bits, sizeof(bytes)); // one load, whatever Bits is
        } else {
            std::memcpy(&bytes, bits + n * Bits, Bits);
        }
        // The product gathers byte i's lowest bit into bit 63 − i.
        symbols[n] = points[(bytes & 0x0101010101010101) * 0x8040201008040201 >> (64 - Bits)];
    }
}
} // namespace

void map_points(std::span<const uint8_t> bits, std::span<const sample> points,
                std::span<sample> symbols)
{
    constexpr std::array by_bits{map_labels<1>, map_labels<2>, map_labels<3>, map_labels<4>,
                                 map_labels<5>, map_labels<6>, map_labels<7>, map_labels<8>};
    by_bits.at(std::countr_zero(points.size()) - 1)(bits.data(), points.data(), symbols);
}

} // namespace gr::isac
