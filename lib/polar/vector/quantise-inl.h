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

/// Makes vector i of `halves` the upper halves of LLR i of each frame, for i in [begin, end).
inline void transpose_halves(const std::array<const float*, batch_frames>& frames, size_t begin,
                             size_t end, ivec* halves)
{
    const hn::CappedTag<uint32_t, 8> d;
    const hn::Repartition<uint16_t, decltype(d)> d16;
    const hn::Repartition<uint64_t, decltype(d)> d64;
    const hn::Rebind<float, decltype(d)> floats;
    for (size_t lane = 0; lane < batch_frames; lane += block_lanes) {
        std::array<const float*, block_lanes> rows;
        std::copy_n(&frames[lane], block_lanes, rows.begin());
        for (size_t at = begin; at < end; at += hn::Lanes(d)) {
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

HWY_INLINE ivec size_of_half(ivec half)
{
    return half & hn::Set(di, 0x7FFF);
}

/// Finds each frame's largest finite size, and returns whether all LLRs are finite and nonzero.
inline bool survey(std::span<const ivec> halves, ivec& largest)
{
    const ivec lift = hn::Set(di, 0x8000 - half_infinity); // wraps infinity and NaN to below 0
    ivec highest = lift;
    ivec lowest = hn::Set(di, 0x7FFF);
    for (size_t at = 0; at < halves.size(); at += 2) {
        const ivec first = size_of_half(halves[at]) + lift;
        const ivec second = size_of_half(halves[at + 1]) + lift;
        highest = hn::Max(highest, hn::Max(first, second));
        lowest = hn::Min(lowest, hn::Min(first, second));
    }
    largest = highest - lift;
    return hn::AllTrue(di, lowest > lift);
}

/// For each frame, the highest exponent that quantises to 1 (as any lower one does).
inline uvec floor_exponent(std::span<const ivec> halves, ivec largest, levels aim)
{
    const ivec top = hn::ShiftRight<7>(largest);
    const ivec deepest = hn::Set(di, 12); // no stray value may move the scale far
    ivec depth_sum = hn::Zero(di);
    ivec count = hn::Zero(di);
    // A few dozen samples are enough. An odd step takes them from every bit of a symbol.
    const size_t step = halves.size() < 64 ? 1 : (halves.size() / 64 + 2) | 1;
    for (size_t at = 0; at < halves.size(); at += step) {
        const ivec exponent = hn::ShiftRight<7>(size_of_half(halves[at]));
        const ivec depth = top - exponent;
        const ivec counts = hn::ShiftRight<15>(hn::AndNot(depth, hn::Zero(di) - exponent));
        depth_sum += counts & hn::Min(depth, deepest); // zeros and infinities do not count
        count -= counts;
    }

    // Lower the floor by the rounded mean depth.
    ivec floor = top - hn::Set(di, static_cast<int16_t>(aim.typical));
    depth_sum += hn::ShiftRight<1>(count);
    for (int level = aim.typical; level < aim.highest; ++level) {
        depth_sum -= count;
        floor += hn::ShiftRight<15>(hn::Zero(di) - depth_sum);
    }
    return as_unsigned(hn::Max(floor, hn::Zero(di)));
}

/// How many of each frame's LLRs say little or nothing.
struct losses {
    uvec crushed; ///< too small to keep more than their sign
    uvec erased;
};

/// `Ordinary`, for LLRs that are all finite and nonzero, only saves time.
template <bool Ordinary>
losses halves_to_integers(std::span<ivec> values, uvec floor, const float* upcoming)
{
    uvec crushed = all(0);
    uvec erased = all(0);
    for (ivec& value : values) {
        // This loop waits for no memory, so it has time to fetch the next batch.
        if (upcoming) {
            for (size_t line = 0; line < batch_frames; line += 64 / sizeof(float)) {
                __builtin_prefetch(upcoming + line, 0, 2);
            }
            upcoming += batch_frames;
        }

        const ivec half = size_of_half(value);
        const uvec level = hn::SaturatedSub(hn::ShiftRight<7>(as_unsigned(half)), floor);
        const ivec mantissa =
            hn::OrAnd(hn::Set(di, 0x4000), hn::ShiftLeft<7>(half), hn::Set(di, 0x3F80));
        ivec size = hn::MulFixedPoint15(
            mantissa, as_signed(power_of_two(Ordinary ? level : level & all(15))));
        if constexpr (Ordinary) {
            crushed += hn::SaturatedSub(all(2), as_unsigned(size));
        } else {
            const ivec infinity = hn::Set(di, half_infinity);
            size = hn::IfThenElse(half == infinity, hn::Set(di, 0x7FFF), size);
            const ivec is_erased =
                hn::VecFromMask(di, hn::Or(half == hn::Zero(di), half > infinity));
            size = hn::AndNot(is_erased, size);
            erased -= as_unsigned(is_erased);
            crushed -= as_unsigned(hn::VecFromMask(di, size == hn::Set(di, 1)));
        }
        const ivec negative = hn::ShiftRight<15>(value);
        value = negative - (size ^ negative);
    }
    return {crushed, erased};
}

/// Makes vector i of `llr` LLR i of each frame, negated: from here on, positive means bit 0.
/// `upcoming` is null, or points to a batch's worth of LLRs that are worth having in the cache.
inline HWY_NOINLINE losses quantise(const std::array<const float*, batch_frames>& frames,
                                    const float* upcoming, levels aim, std::span<ivec> llr)
{
    constexpr size_t tile = 128; // its vectors stay in the cache until all their lanes are written
    for (size_t at = 0; at < llr.size(); at += tile) {
        transpose_halves(frames, at, std::min(at + tile, llr.size()), llr.data());
    }
    ivec largest;
    const bool ordinary = survey(llr, largest);
    const uvec floor = floor_exponent(llr, largest, aim);
    return ordinary ? halves_to_integers<true>(llr, floor, upcoming)
                    : halves_to_integers<false>(llr, floor, upcoming);
}

} // namespace gr::isac::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
