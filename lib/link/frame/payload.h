// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gr::isac::link
{

constexpr size_t crc_bytes = 4;

/// Word `index` of the SplitMix64 sequence of `seed`: all of a frame's randomness comes from it.
constexpr uint64_t random_word(uint64_t seed, uint64_t index)
{
    uint64_t word = seed + (index + 1) * 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

/// The seed's words, low byte first and each byte's high bit first, one bit to a byte.
void random_bits(uint64_t seed, std::span<uint8_t> bits);

/// Fills `bits` with the payload, its CRC-32 and zeros, all scrambled by the sequence number.
void pack_payload(std::span<const uint8_t> payload, uint16_t sequence, std::span<uint8_t> bits);

/// Reads the first `length` bytes back into `payload`, and returns whether their CRC-32 holds.
bool unpack_payload(std::span<const uint8_t> bits, uint16_t sequence, size_t length,
                    std::vector<uint8_t>& payload);

} // namespace gr::isac::link
