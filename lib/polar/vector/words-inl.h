// SPDX-License-Identifier: GPL-3.0-or-later
// Frames of packed bits: vector w holds word w of every frame of a batch.
#if defined(ISAC_POLAR_WORDS) == defined(HWY_TARGET_TOGGLE) // once for each instruction set
#ifdef ISAC_POLAR_WORDS
#undef ISAC_POLAR_WORDS
#else
#define ISAC_POLAR_WORDS
#endif

#include "polar/vector/lanes-inl.h"

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace gr::isac::polar::HWY_NAMESPACE
{

using frame_words = std::array<uvec, max_n / word_bits>;

/// Packs `frames` consecutive frames of `width` bytes.
inline void load_bits(const uint8_t* bytes, size_t frames, size_t width, frame_words& words)
{
    const hn::Full128<uint8_t> d;
    for (size_t word = 0; word < words_in(width); ++word) {
        HWY_ALIGN std::array<uint16_t, batch_frames> lanes{};
        const uint8_t* from = bytes + start_of(word, width);
        for (size_t frame = 0; frame < frames; ++frame, from += width) {
            std::array<uint8_t, word_bits> padded{};
            if (width < word_bits) {
                std::memcpy(padded.data(), from, width);
            }
            const auto bits = hn::LoadU(d, width < word_bits ? padded.data() : from);
            std::array<uint8_t, 8> mask{};
            hn::StoreMaskBits(d, hn::TestBit(bits, hn::Set(d, 1)), mask.data());
            lanes[frame] = mask[0] | mask[1] << 8;
        }
        words[word] = hn::Load(du, lanes.data());
    }
}

HWY_INLINE hn::Vec128<uint8_t> unpacked(uint16_t word)
{
    const hn::Full128<uint8_t> d;
    const hn::Full128<uint64_t> d64;
    const auto halves = hn::TableLookupBytes(hn::BitCast(d, hn::Set(hn::Full128<uint16_t>(), word)),
                                             hn::ShiftRight<3>(hn::Iota(d, 0)));
    return hn::Min(halves & hn::BitCast(d, hn::Set(d64, 0x8040201008040201)), hn::Set(d, 1));
}

/// Unpacks `width` bits of each lane to the frame of `bytes` that `frames` names for it.
inline HWY_NOINLINE void store_bits(const frame_words& words, size_t width,
                                    std::span<const uint16_t> frames, uint8_t* bytes)
{
    const hn::Full128<uint8_t> d;
    const size_t last = words_in(width) - 1;
    HWY_ALIGN std::array<std::array<uint16_t, batch_frames>, max_n / word_bits> lanes;
    for (size_t word = 0; word <= last; ++word) {
        hn::Store(words[word], du, lanes[word].data());
    }
    for (size_t lane = 0; lane < frames.size(); ++lane) {
        uint8_t* to = bytes + frames[lane] * width;
        for (size_t word = 0; word < last; ++word) {
            hn::StoreU(unpacked(lanes[word][lane]), d, to + word * word_bits);
        }
        if (width >= word_bits) {
            hn::StoreU(unpacked(lanes[last][lane]), d, to + width - word_bits);
        } else {
            std::array<uint8_t, word_bits> padded;
            hn::StoreU(unpacked(lanes[0][lane]), d, padded.data());
            std::memcpy(to, padded.data(), width);
        }
    }
}

/// Multiplies by the generator matrix, which is its own inverse.
inline void polar_transform(frame_words& words, size_t count)
{
    for (uvec& word : std::span(words.data(), count)) {
        word ^= hn::ShiftRight<1>(word) & all(0x5555);
        word ^= hn::ShiftRight<2>(word) & all(0x3333);
        word ^= hn::ShiftRight<4>(word) & all(0x0F0F);
        word ^= hn::ShiftRight<8>(word);
    }
    for (size_t half = 1; half < count; half *= 2) {
        for (size_t start = 0; start < count; start += 2 * half) {
            for (size_t word = start; word < start + half; ++word) {
                words[word] ^= words[word + half];
            }
        }
    }
}

/// The XOR of the bits under `mask`, as 0 or 1. The words lie `stride` apart.
HWY_INLINE uvec parity_under(const std::vector<uint16_t>& mask, const uvec* words, size_t stride)
{
    uvec sum = all(0);
    for (size_t word = 0; word < mask.size(); ++word) {
        sum ^= words[word * stride] & all(mask[word]);
    }
    sum ^= hn::ShiftLeft<8>(sum);
    sum ^= hn::ShiftLeft<4>(sum);
    sum ^= hn::ShiftLeft<2>(sum);
    return hn::ShiftRight<15>(sum ^ hn::ShiftLeft<1>(sum));
}

inline void payload_to_u(const plan& code, const frame_words& payload, frame_words& u)
{
    std::fill_n(u.begin(), words_in(code.n), all(0));
    for (const run& bits : code.runs) {
        u[bits.u_word] |= hn::ShiftLeftSame(
            hn::ShiftRightSame(payload[bits.payload_word], bits.payload_shift) & all(bits.mask),
            bits.u_shift);
    }
    for (const check_bit& bit : code.check_bits) {
        u[bit.position / word_bits] |= hn::ShiftLeftSame(
            parity_under(bit.mask, u.data(), 1), static_cast<int>(bit.position % word_bits));
    }
}

inline void u_to_payload(const plan& code, const frame_words& u, frame_words& payload)
{
    std::fill_n(payload.begin(), words_in(code.k), all(0));
    for (const run& bits : code.runs) {
        payload[bits.payload_word] |= hn::ShiftLeftSame(
            hn::ShiftRightSame(u[bits.u_word], bits.u_shift) & all(bits.mask), bits.payload_shift);
    }
}

} // namespace gr::isac::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
