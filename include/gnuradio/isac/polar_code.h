// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/isac/polar_codec.h>

#include <optional>
#include <string>

namespace gr::isac
{

namespace polar
{
struct plan;
}

/// The positions 0 to n - 1, least reliable first (TS 38.212 Table 5.3.1.2-1).
ISAC_API std::vector<int> polar_reliability_order(int n);

/// Highway's names for the instruction sets that the codec can use here, the default first.
ISAC_API std::vector<std::string> polar_instruction_sets();

/// Makes the whole process use one of them, for tests and benchmarks. All give the same bits.
ISAC_API void polar_use_instruction_set(std::string_view name);

/// A polar code x = u G, where G is a Kronecker power of [1 0; 1 1], with no bit reversal.
///
/// The payload and then its CRC fill, in ascending order, the positions of u that are neither
/// frozen to 0 nor parity checks. The decoder is min-sum successive cancellation with a list.
class ISAC_API polar_code final : public polar_codec
{
public:
    /// `n` is a power of two from 8 to 1024, and `k` counts the payload without its CRC.
    /// `frozen` lists, in any order, the positions that carry nothing; by default they are the
    /// least reliable ones. `parity_checks` are the positions of the parity-check bits of
    /// TS 38.212 5.3.1.2, and need `frozen` to be given.
    polar_code(int n, int k, polar_crc crc = polar_crc::none,
               const std::optional<std::vector<int>>& frozen = std::nullopt,
               const std::vector<int>& parity_checks = {});

    size_t n() const override;
    size_t k() const override;
    polar_crc crc() const override;
    void check(const polar_decode_options& options) const override;

    /// The frozen positions, ascending.
    std::vector<int> frozen() const;

private:
    friend class polar_matched_code;

    /// The same code, for frames in which so many LLRs are known and say nothing of the payload.
    polar_code shortened_by(size_t known_bits) const;

    void encode_frames(std::span<const uint8_t> bits, std::span<uint8_t> codewords) const override;
    void decode_frames(std::span<const float> llr, std::span<uint8_t> bits,
                       const polar_decode_options& options,
                       std::span<uint8_t> crc_ok) const override;

    std::shared_ptr<const polar::plan> d_plan;
};

} // namespace gr::isac
