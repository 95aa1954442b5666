// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/isac/polar_codec.h>

#include <algorithm>

namespace gr::isac::polar
{

constexpr size_t max_n = 1024;

/// The kernels pack bits into 16-bit words, the first bit lowest.
constexpr size_t word_bits = 16;

constexpr size_t words_in(size_t bits)
{
    return (bits + word_bits - 1) / word_bits;
}

/// The first bit of a word of a frame. The last word overlaps its neighbour, not the next frame.
constexpr size_t start_of(size_t word, size_t frame_bits)
{
    return std::min(word * word_bits, std::max(frame_bits, word_bits) - word_bits);
}

/// A parity-check bit is the XOR of the earlier data bits at multiples of this distance.
constexpr size_t parity_period = 5;

/// What a position of u carries. Data is the payload and then its CRC.
enum class role : uint8_t { data, frozen, parity_check };

/// How a node of the decoding tree is decoded. All but `split` are closed without descending,
/// and leave the list that descending would.
enum class node_kind : uint8_t {
    split,
    skipped,      ///< frozen, and ahead of all data: there is only one path to penalise
    frozen,       ///< all bits are 0
    repetition,   ///< only the last bit is data
    even_weight,  ///< only the first bit is frozen
    uncoded,      ///< all bits are data
    parity_check, ///< a leaf
};

/// Bits that are neighbours both in a word of the payload and in a word of u.
struct run {
    uint8_t payload_word, payload_shift, u_word, u_shift;
    uint16_t mask;
};

/// A CRC or parity-check bit: the XOR of the bits of u under a mask.
struct check_bit {
    size_t position;
    std::vector<uint16_t> mask;
};

/// All that is worked out once for a code.
struct plan {
    plan(std::vector<role> roles_of_u, size_t payload_bits, polar_crc crc_type);

    /// The kinds of the tree's 2n - 1 nodes, in heap order, under these weights (or none).
    std::vector<node_kind> classify(std::span<const float> weights) const;

    size_t n;
    size_t k;
    polar_crc crc;
    std::vector<role> roles;
    bool has_parity_checks;
    std::vector<uint16_t> data_positions;
    std::vector<uint32_t> syndrome_terms; ///< of each data bit
    std::vector<node_kind> kinds;         ///< without weights
    std::vector<run> runs;
    std::vector<check_bit> check_bits; ///< in the order in which to compute them

    /// The CRC holds if the codeword has even weight under each of these masks.
    std::vector<std::vector<uint16_t>> crc_masks;

    /// With more erased LLRs the CRC counts as failed: a tie falls to zeros, whose CRC holds.
    size_t most_erasures;
};

/// What became of a frame.
enum class verdict : uint8_t {
    crc_failed,
    passed,
    too_wide, ///< its LLRs span more than 16 bits can hold
};

/// Frames to decode: `llr`, `bits` and `verdicts` are indexed by the numbers in `frames`.
struct job {
    const plan& code;
    std::span<const node_kind> kinds;
    std::span<const float> weights;
    size_t list_size;
    std::span<const uint16_t> frames;
    const float* llr;
    uint8_t* bits;
    verdict* verdicts;
};

} // namespace gr::isac::polar
