// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/isac/api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace gr::isac
{

/// The CRCs of TS 38.212 5.1.
enum class polar_crc : uint8_t { none, crc6, crc11, crc16, crc24a, crc24b, crc24c };

/// The CRC with that name, such as "crc11" or "none". Throws std::invalid_argument if unknown.
ISAC_API polar_crc polar_crc_named(std::string_view name);
ISAC_API std::string_view name_of(polar_crc crc);
ISAC_API size_t length_of(polar_crc crc);

struct polar_decode_options {
    /// 1 (successive cancellation, SC), 2, 4, 8, 16 or 32.
    int list_size = 8;

    /// Use the full list only for the frames whose CRC fails after a quicker try: SC with a CRC of
    /// 16 bits or more, a quarter of the list with CRC-11. CRC-6 is too weak for this.
    bool adaptive = true;

    /// Weighted min-sum: empty, or one factor from 0 to 4 for each of the N - 1 nodes of the
    /// decoding tree, in heap order (node i has the children 2i + 1 and 2i + 2). A node hands its
    /// left child weight * sign(a) * sign(b) * min(|a|, |b|).
    std::vector<float> weights{};
};

/// A linear code, plus a constant, that turns frames of k() payload bits into frames of n() bits,
/// and LLRs back.
///
/// Bits are bytes, of which only the lowest bit counts. Every call takes any whole number of
/// frames, one after another, and many frames to a call are much faster than one. A codec never
/// changes, so threads may share it. Bad arguments throw std::invalid_argument.
class ISAC_API polar_codec
{
public:
    using sptr = std::shared_ptr<const polar_codec>;

    virtual ~polar_codec() = default;

    virtual size_t n() const = 0;
    virtual size_t k() const = 0;
    virtual polar_crc crc() const = 0;

    /// Throws if decode() would refuse these options.
    virtual void check(const polar_decode_options& options) const = 0;

    void encode(std::span<const uint8_t> bits, std::span<uint8_t> codewords) const;

    /// A positive LLR means bit 1. The scale is free, an infinity is a certain bit, and 0 or NaN
    /// an erased one. `crc_ok` is empty, or receives 1 for each frame whose CRC holds (for every
    /// frame, if there is no CRC) and 0 for the others, which include those with fewer unerased
    /// LLRs than payload and CRC bits.
    void decode(std::span<const float> llr, std::span<uint8_t> bits,
                const polar_decode_options& options = {}, std::span<uint8_t> crc_ok = {}) const;

private:
    // Both get at least one frame, and sizes and options that have been checked.
    virtual void encode_frames(std::span<const uint8_t> bits,
                               std::span<uint8_t> codewords) const = 0;
    virtual void decode_frames(std::span<const float> llr, std::span<uint8_t> bits,
                               const polar_decode_options& options,
                               std::span<uint8_t> crc_ok) const = 0;
};

} // namespace gr::isac
