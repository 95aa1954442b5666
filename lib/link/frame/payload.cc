// SPDX-License-Identifier: GPL-3.0-or-later
#include "link/frame/payload.h"

#include <boost/crc.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace gr::isac::link
{

namespace
{
static_assert(std::endian::native == std::endian::little);
constexpr uint64_t low_bits = 0x0101010101010101;
constexpr uint64_t mirror = 0x8040201008040201;

uint32_t crc32(std::span<const uint8_t> bytes)
{
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
}

/// Room for `bits`, in whole words.
std::vector<uint8_t> zero_bytes(size_t bits)
{
    return std::vector<uint8_t>((bits + 63) / 64 * 8);
}

void scramble(uint64_t seed, std::span<uint8_t> bytes)
{
    for (size_t index = 0; index < bytes.size() / 8; ++index) {
        uint64_t word = 0;
        std::memcpy(&word, &bytes[index * 8], 8);
        word ^= random_word(seed, index);
        std::memcpy(&bytes[index * 8], &word, 8);
    }
}

void spread(std::span<const uint8_t> bytes, std::span<uint8_t> bits)
{
    const auto bits_of = [&](size_t index) { return bytes[index] * mirror >> 7 & low_bits; };
    const size_t whole = bits.size() / 8;
    for (size_t index = 0; index < whole; ++index) {
        const uint64_t word = bits_of(index);
        std::memcpy(&bits[index * 8], &word, 8);
    }
    if (bits.size() % 8 != 0) {
        const uint64_t word = bits_of(whole);
        std::memcpy(&bits[whole * 8], &word, bits.size() % 8);
    }
}
} // namespace

void random_bits(uint64_t seed, std::span<uint8_t> bits)
{
    auto bytes = zero_bytes(bits.size());
    scramble(seed, bytes);
    spread(bytes, bits);
}

void pack_payload(std::span<const uint8_t> payload, uint16_t sequence, std::span<uint8_t> bits)
{
    auto bytes = zero_bytes(bits.size());
    std::ranges::copy(payload, bytes.begin());
    const uint32_t crc = crc32(payload);
    std::memcpy(&bytes[payload.size()], &crc, crc_bytes);
    scramble(sequence, bytes);
    spread(bytes, bits);
}

bool unpack_payload(std::span<const uint8_t> bits, uint16_t sequence, size_t length,
                    std::vector<uint8_t>& payload)
{
    payload = zero_bytes((length + crc_bytes) * 8);
    for (size_t index = 0; index < length + crc_bytes; ++index) {
        uint64_t word = 0;
        std::memcpy(&word, &bits[index * 8], 8);
        payload[index] = word * mirror >> 56;
    }
    scramble(sequence, payload);
    uint32_t crc = 0;
    std::memcpy(&crc, &payload[length], crc_bytes);
    payload.resize(length);
    return crc == crc32(payload);
}

} // namespace gr::isac::link
