// SPDX-License-Identifier: GPL-3.0-or-later
#include "channel/noise.h"

#include "vector/targets.h"

#include <algorithm>
#include <array>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "channel/noise.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::isac::HWY_NAMESPACE
{
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t group_items = 64;
using words = hn::CappedTag<uint32_t, group_items>;
using word_vector = hn::Vec<words>;

template <int... Rotations>
HWY_INLINE void mix(word_vector& low, word_vector& high)
{
    ((low = hn::Add(low, high), high = hn::Xor(hn::RotateRight<32 - Rotations>(high), low)), ...);
}

/// Threefry-2x32 with 20 rounds (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3").
HWY_INLINE void threefry(uint64_t key, word_vector& low, word_vector& high)
{
    const auto key_low = static_cast<uint32_t>(key);
    const auto key_high = static_cast<uint32_t>(key >> 32);
    const std::array<uint32_t, 3> keys{key_low, key_high, key_low ^ key_high ^ 0x1BD11BDA};
    HWY_UNROLL(6)
    for (uint32_t step = 0; step < 6; ++step) {
        if (step % 2 == 1) {
            mix<13, 15, 26, 6>(low, high);
        } else if (step > 0) {
            mix<17, 29, 16, 24>(low, high);
        }
        low = hn::Add(low, hn::Set(words(), keys[step % 3]));
        high = hn::Add(high, hn::Set(words(), keys[(step + 1) % 3] + step));
    }
}

/// Box and Muller's transform of 31 bits for the radius and 32 for the angle.
HWY_INLINE void store_gaussian(word_vector radius_bits, word_vector angle_bits, float* pairs)
{
    const hn::RebindToSigned<words> ints;
    const hn::Rebind<float, words> floats;
    const auto uniform =
        hn::MulAdd(hn::ConvertTo(floats, hn::BitCast(ints, hn::ShiftRight<1>(radius_bits))),
                   hn::Set(floats, 0x1p-31F), hn::Set(floats, 0x1p-32F));
    const auto radius = hn::Sqrt(hn::Abs(hn::Log(floats, uniform)));
    const auto angle = hn::Mul(hn::ConvertTo(floats, hn::BitCast(ints, angle_bits)),
                               hn::Set(floats, std::numbers::pi_v<float> * 0x1p-31F));
    hn::StoreInterleaved2(hn::Mul(radius, hn::Cos(floats, angle)),
                          hn::Mul(radius, hn::Sin(floats, angle)), floats, pairs);
}

// Whole aligned groups are made, so that the counter's low word never wraps inside a vector.
void fill_noise(uint64_t key, uint64_t first, std::span<sample> noise)
{
    std::array<sample, group_items> group;
    while (!noise.empty()) {
        const size_t skipped = first % group_items;
        const uint64_t counter = first - skipped;
        for (size_t item = 0; item < group_items; item += hn::Lanes(words())) {
            auto low = hn::Iota(words(), static_cast<uint32_t>(counter + item));
            auto high = hn::Set(words(), static_cast<uint32_t>(counter >> 32));
            threefry(key, low, high);
            store_gaussian(low, high, reinterpret_cast<float*>(&group[item]));
        }
        const size_t taken = std::min(group_items - skipped, noise.size());
        std::copy_n(&group[skipped], taken, noise.data());
        noise = noise.subspan(taken);
        first += taken;
    }
}

} // namespace gr::isac::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::isac
{

HWY_EXPORT(fill_noise);

void gaussian_noise(uint64_t seed, uint32_t stream, uint64_t first, std::span<sample> noise)
{
    constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15; // keeps the streams' keys far apart
    HWY_DYNAMIC_DISPATCH(fill_noise)(seed + stream * golden_ratio, first, noise);
}

} // namespace gr::isac
#endif
