// SPDX-License-Identifier: GPL-3.0-or-later
// Vectors of 16-bit lanes. A batch has as many frames as a vector has lanes.
#if defined(ISAC_POLAR_LANES) == defined(HWY_TARGET_TOGGLE) // once for each instruction set
#ifdef ISAC_POLAR_LANES
#undef ISAC_POLAR_LANES
#else
#define ISAC_POLAR_LANES
#endif

#include "polar/plan.h"

#include <hwy/highway.h>

#include <array>

HWY_BEFORE_NAMESPACE();
namespace gr::isac::polar::HWY_NAMESPACE
{

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<int16_t> di;
constexpr hn::ScalableTag<uint16_t> du;
using ivec = hn::Vec<decltype(di)>;
using uvec = hn::Vec<decltype(du)>;

constexpr size_t batch_frames = hn::MaxLanes(du);

/// Shuffles are fast within 128-bit blocks.
constexpr size_t block_lanes = 8;

HWY_INLINE uvec all(size_t value)
{
    return hn::Set(du, static_cast<uint16_t>(value));
}

HWY_INLINE uvec as_unsigned(ivec v)
{
    return hn::BitCast(du, v);
}

HWY_INLINE ivec as_signed(uvec v)
{
    return hn::BitCast(di, v);
}

/// All ones in the lanes whose highest bit is set.
HWY_INLINE uvec sign_mask(ivec v)
{
    return as_unsigned(hn::ShiftRight<15>(v));
}

/// 2 to the power of 0 to 15. AVX2 cannot shift 16-bit lanes by different amounts.
HWY_INLINE uvec power_of_two(uvec exponent)
{
    alignas(16) static constexpr std::array<uint16_t, 8> bytes{0x0201, 0x0804, 0x2010, 0x8040};
    return hn::TableLookupBytes(hn::LoadDup128(du, bytes.data()),
                                exponent * all(0x0101) ^ all(0x0800));
}

} // namespace gr::isac::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
