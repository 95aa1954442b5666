// SPDX-License-Identifier: GPL-3.0-or-later
// Radix-2² transforms: decimation in frequency forwards, and its transpose backwards.
#include "radar/lanes/lane_fft.h"

#include "vector/targets.h"

#include <bit>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "radar/lanes/lane_fft.cc"
#include <hwy/foreach_target.h>

#include "radar/lanes/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::isac::HWY_NAMESPACE
{

/// a − j·b and a + j·b.
HWY_INLINE std::array<complex_vec, 2> quarter_turns(complex_vec a, complex_vec b)
{
    return {complex_vec{hn::Add(a.real, b.imag), hn::Sub(a.imag, b.real)},
            complex_vec{hn::Sub(a.real, b.imag), hn::Add(a.imag, b.real)}};
}

/// One butterfly on four items `quarter` apart. It turns by twiddles[turn], unless that is 1.
template <bool Forward, bool Turns>
HWY_INLINE void butterfly(lanes* items, size_t quarter, const sample* twiddles, size_t turn)
{
    const auto once = broadcast(twiddles[turn]);
    const auto twice = broadcast(twiddles[2 * turn]);
    const auto thrice = broadcast(twiddles[3 * turn]);
    for (size_t lane = 0; lane < lane_count; lane += width) {
        const auto a = load(items[0], lane);
        auto b = load(items[quarter], lane);
        auto c = load(items[2 * quarter], lane);
        auto d = load(items[3 * quarter], lane);
        if constexpr (Forward) {
            const auto [first, third] = quarter_turns(a - c, b - d);
            const auto second = (a + c) - (b + d);
            store((a + c) + (b + d), items[0], lane);
            store(Turns ? second * twice : second, items[quarter], lane);
            store(Turns ? first * once : first, items[2 * quarter], lane);
            store(Turns ? third * thrice : third, items[3 * quarter], lane);
        } else {
            if constexpr (Turns) {
                b = times_conjugate(b, twice);
                c = times_conjugate(c, once);
                d = times_conjugate(d, thrice);
            }
            const auto [third, first] = quarter_turns(a - b, c - d);
            store((a + b) + (c + d), items[0], lane);
            store(first, items[quarter], lane);
            store((a + b) - (c + d), items[2 * quarter], lane);
            store(third, items[3 * quarter], lane);
        }
    }
}

template <bool Forward>
HWY_INLINE void stage(lanes* items, size_t size, const sample* twiddles, size_t step)
{
    butterfly<Forward, false>(items, size / 4, twiddles, 0);
    for (size_t index = 1; index < size / 4; ++index) {
        butterfly<Forward, true>(items + index, size / 4, twiddles, index * step);
    }
}

template <bool Forward>
HWY_INLINE void last_stage(lanes* items, size_t size, size_t part, const sample* twiddles)
{
    for (lanes* next = items; next < items + size; next += part) {
        if (part == 4) {
            butterfly<Forward, false>(next, 1, twiddles, 0);
            continue;
        }
        for (size_t lane = 0; lane < lane_count; lane += width) {
            const auto a = load(next[0], lane);
            const auto b = load(next[1], lane);
            store(a + b, next[0], lane);
            store(a - b, next[1], lane);
        }
    }
}

/// Depth first, so that each part is finished while it is in the cache.
template <bool Forward>
void transform(lanes* items, size_t size, const sample* twiddles, size_t step)
{
    if constexpr (Forward) {
        stage<true>(items, size, twiddles, step);
    }
    if (size <= 16) {
        last_stage<Forward>(items, size, size / 4, twiddles);
    } else {
        for (size_t start = 0; start < size; start += size / 4) {
            transform<Forward>(items + start, size / 4, twiddles, 4 * step);
        }
    }
    if constexpr (!Forward) {
        stage<false>(items, size, twiddles, step);
    }
}

void forward_lanes(std::span<lanes> items, const sample* twiddles)
{
    transform<true>(items.data(), items.size(), twiddles, 1);
}

void inverse_lanes(std::span<lanes> items, const sample* twiddles)
{
    transform<false>(items.data(), items.size(), twiddles, 1);
}

} // namespace gr::isac::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::isac
{

HWY_EXPORT(forward_lanes);
HWY_EXPORT(inverse_lanes);

lane_fft::lane_fft(size_t least_size) : d_twiddles(std::bit_ceil(std::max<size_t>(least_size, 8)))
{
    const double step = -2 * std::numbers::pi / static_cast<double>(size());
    for (size_t index = 0; index < size(); ++index) {
        d_twiddles[index] = std::polar(1.0, step * static_cast<double>(index));
    }
}

void lane_fft::forward(std::span<lanes> items) const
{
    HWY_DYNAMIC_DISPATCH(forward_lanes)(items, d_twiddles.data());
}

void lane_fft::inverse(std::span<lanes> items) const
{
    HWY_DYNAMIC_DISPATCH(inverse_lanes)(items, d_twiddles.data());
}

size_t lane_fft::bin(size_t index) const
{
    size_t reversed = 0;
    for (size_t bit = 1; bit < size(); bit *= 2) {
        reversed = 2 * reversed + ((index & bit) != 0 ? 1 : 0);
    }
    return reversed;
}

std::vector<sample> lane_fft::response(std::span<const sample> taps, ptrdiff_t first_delay) const
{
    std::vector<lanes> items(size());
    for (size_t index = 0; index < taps.size(); ++index) {
        lanes& item = items[(index + first_delay) & (size() - 1)];
        item.real[0] = taps[index].real();
        item.imag[0] = taps[index].imag();
    }
    forward(items);
    std::vector<sample> result(size());
    std::ranges::transform(items, result.begin(), [this](const lanes& item) {
        return sample(item.real[0], item.imag[0]) / static_cast<float>(size());
    });
    return result;
}

} // namespace gr::isac
#endif
