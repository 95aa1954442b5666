// SPDX-License-Identifier: GPL-3.0-or-later
// Float LLRs to 16-bit integers, with a scale for each frame.
//
// It is all integer arithmetic on the upper halves of the floats (sign, 8 bits of exponent, 7 of
// mantissa), so every instruction set gives the same numbers.
#if defined(ISAC_POLAR_QUANTISE) == defined(HWY_TARGET_TOGGLE) // once for each instruction set
#ifdef ISAC_POLAR_QUANTISE
#undef ISAC_POLAR_QUANTISE
#else
#define ISAC_POLAR_QUANTISE
#endif

#include "polar/vector/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::isac::polar::HWY_NAMESPACE
{

constexpr uint16_t half_infinity = 0x7F80;

/// Where a frame's magnitudes are put, as powers of two.
struct levels {
    int typical; ///< their geometric mean is just below this, if `highest` allows
    int highest; ///< the finite ones are below this
};

/// Stores each 128-bit block of `v`, the next one `stride` lanes on.
template <class D>
HWY_INLINE void scatter_blocks(D /*d*/, hn::Vec<D> v, int16_t* to, size_t stride)
{
    const hn::Full128<int16_t> block;
    if constexpr (hn::MaxLanes(D()) == 4) {
        hn::Store(hn::BitCast(block, v), block, to);
    } else {
        const hn::Half<D> half;
        hn::Store(hn::BitCast(block, hn::LowerHalf(half, v)), block, to);
        hn::Store(hn::BitCast(block, hn::UpperHalf(half, v)), block, to + stride);
    }
}

/// Makes vector i of `halves` the upper halves of LLR i of each frame.
inline void transpose_halves(const std::array<const float*, batch_frames>& frames, size_t n,
                             ivec* halves)
{
    const hn::CappedTag<uint32_t, 8> d;
    const hn::Repartition<uint16_t, decltype(d)> d16;
    const hn::Repartition<uint64_t, decltype(d)> d64;
    const hn::Rebind<float, decltype(d)> floats;
    for (size_t lane = 0; lane < batch_frames; lane += block_lanes) {
        std::array<const float*, block_lanes> rows;
        std::copy_n(&frames[lane], block_lanes, rows.begin());
        for (size_t at = 0; at < n; at += hn::Lanes(d)) {
            // Rounding away from zero keeps every subnormal from 0, and every NaN from infinity.
            const auto load = [&](size_t row) HWY_ATTR {
                return hn::BitCast(d, hn::LoadU(floats, rows[row] + at)) + hn::Set(d, 0xFFFF);
            };
            const auto pair = [&](size_t row) HWY_ATTR {
                return hn::BitCast(d, hn::OddEven(hn::BitCast(d16, load(row + 1)),
                                                  hn::BitCast(d16, hn::ShiftRight<16>(load(row)))));
            };
            const auto store = [&](size_t offset, auto first, auto second) HWY_ATTR {
                auto* to = reinterpret_cast<int16_t*>(halves + at + offset) + lane;
                const auto a = hn::BitCast(d64, first);
                const auto b = hn::BitCast(d64, second);
                scatter_blocks(d, hn::BitCast(d, hn::InterleaveLower(d64, a, b)), to,
                               4 * batch_frames);
                scatter_blocks(d, hn::BitCast(d, hn::InterleaveUpper(d64, a, b)), to + batch_frames,
                               4 * batch_frames);
            };
            const std::array pairs{pair(0), pair(2), pair(4), pair(6)};
            store(0, hn::InterleaveLower(d, pairs[0], pairs[1]),
                  hn::InterleaveLower(d, pairs[2], pairs[3]));
            store(2, hn::InterleaveUpper(d, pairs[0], pairs[1]),
                  hn::InterleaveUpper(d, pairs[2], pairs[3]));
        }
    }
}

/// The exponent plus one, which wraps to a negative number for infinity and NaN.
HWY_INLINE ivec octave_of(ivec half)
{
    return hn::ShiftRight<7>((half & hn::Set(di, 0x7FFF)) + hn::Set(di, 0x80));
}

/// For each frame, the highest exponent that quantises to 1 (as any lower one does).
inline ivec lowest_exponent(std::span<const ivec> halves, levels aim)
{
    const ivec one = hn::Set(di, 1);
    ivec top = one;
    for (const ivec half : halves)
        top = hn::Max(top, octave_of(half));

    // Zeros and infinities say nothing about the scale, and no stray value may say too much.
    const ivec deepest = hn::Set(di, 12);
    ivec depth_sum = hn::Zero(di);
    ivec count = hn::Zero(di);
    for (const ivec half : halves) {
        const ivec octave = octave_of(half);
        const auto counts = octave > one;
        depth_sum += hn::IfThenElseZero(counts, hn::Min(top - octave, deepest));
        count -= hn::VecFromMask(di, counts);
    }

    // Lower the floor by the rounded mean depth.
    ivec floor = top - hn::Set(di, static_cast<int16_t>(1 + aim.typical));
    depth_sum += hn::ShiftRight<1>(count);
    for (int level = aim.typical; level < aim.highest; ++level) {
        depth_sum -= count;
        floor += hn::VecFromMask(di, depth_sum > hn::Zero(di));
    }
    return floor;
}

/// Makes vector i of `llr` LLR i of each frame, negated: from here on, positive means bit 0.
/// Returns for each frame how many LLRs were too small to keep more than their sign.
inline uvec quantise(const std::array<const float*, batch_frames>& frames, levels aim,
                     std::span<ivec> llr)
{
    transpose_halves(frames, llr.size(), llr.data());
    const uvec floor = as_unsigned(hn::Max(lowest_exponent(llr, aim), hn::Zero(di)));
    const ivec infinity = hn::Set(di, half_infinity);
    ivec crushed = hn::Zero(di);
    for (ivec& value : llr) {
        ivec size = value & hn::Set(di, 0x7FFF);
        const auto erased = hn::Or(size == hn::Zero(di), size > infinity);
        const auto certain = size == infinity;
        const uvec level = hn::SaturatedSub(hn::ShiftRight<7>(as_unsigned(size)), floor);
        const ivec mantissa = (hn::ShiftLeft<7>(size) & hn::Set(di, 0x3F80)) | hn::Set(di, 0x4000);
        size = hn::MulFixedPoint15(mantissa, as_signed(power_of_two(level & all(15))));
        size = hn::IfThenZeroElse(erased, hn::IfThenElse(certain, hn::Set(di, 0x7FFF), size));
        crushed -= hn::VecFromMask(di, size == hn::Set(di, 1));
        const ivec negative = hn::ShiftRight<15>(value);
        value = negative - (size ^ negative);
    }
    return as_unsigned(crushed);
}

} // namespace gr::isac::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
