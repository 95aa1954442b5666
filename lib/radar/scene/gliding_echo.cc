// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/scene/gliding_echo.h"

#include "vector/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "radar/scene/gliding_echo.cc"
#include <hwy/foreach_target.h>

#include "radar/lanes/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::isac::HWY_NAMESPACE
{

constexpr size_t block_samples = gliding_echo::block_samples;
constexpr size_t vectors_at_once = 4;

/// Of interleaved values and factors.
HWY_INLINE vec product(vec values, vec factors)
{
    const vec swapped = hn::Reverse2(floats, values);
    return hn::MulAdd(hn::OddEven(swapped, hn::Neg(swapped)), hn::DupOdd(factors),
                      hn::Mul(values, hn::DupEven(factors)));
}

void add_blocks(const gliding_echo& path, std::span<const sample> sent, size_t first,
                std::span<sample> echo)
{
    std::array<sample, block_samples> turns;
    const auto turn = std::polar(1.0, path.radians_a_sample);
    std::complex<double> block_turn = 1;
    for (sample& value : turns) {
        value = block_turn;
        block_turn *= turn;
    }
    const auto* in = reinterpret_cast<const float*>(sent.data());
    auto* out = reinterpret_cast<float*>(echo.data());
    auto gain = path.gain;
    for (size_t start = 0; start < first + echo.size();
         start += block_samples, gain *= block_turn) {
        const auto [real, imag] = broadcast(static_cast<sample>(gain));
        for (size_t part = 0; start >= first && part < 2 * block_samples;
             part += vectors_at_once * width) {
            const size_t place = 2 * (start - first) + part;
            std::array<vec, vectors_at_once> by_taps;
            by_taps.fill(hn::Zero(floats));
            auto by_slopes = by_taps;
            for (size_t tap = 0; tap < path.taps.size(); ++tap) {
#pragma GCC unroll 4
                for (size_t index = 0; index < vectors_at_once; ++index) {
                    const vec values = hn::LoadU(floats, in + place + 2 * tap + index * width);
                    by_taps[index] =
                        hn::MulAdd(values, hn::Set(floats, path.taps[tap]), by_taps[index]);
                    by_slopes[index] =
                        hn::MulAdd(values, hn::Set(floats, path.slopes[tap]), by_slopes[index]);
                }
            }
#pragma GCC unroll 4
            for (size_t index = 0; index < vectors_at_once; ++index) {
                const size_t own = part + index * width;
                const vec counts =
                    hn::DupEven(hn::Iota(floats, static_cast<float>(2 * start + own)));
                const vec time = hn::Mul(counts, hn::Set(floats, 0.5F));
                const vec phasors =
                    product(hn::LoadU(floats, reinterpret_cast<const float*>(turns.data()) + own),
                            hn::OddEven(imag, real));
                const vec values =
                    product(hn::MulAdd(by_slopes[index], time, by_taps[index]), phasors);
                float* sum = out + place + index * width;
                hn::StoreU(hn::Add(hn::LoadU(floats, sum), values), floats, sum);
            }
        }
    }
}

} // namespace gr::isac::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::isac
{

HWY_EXPORT(add_blocks);

void add_echo(const gliding_echo& path, std::span<const sample> sent, size_t first,
              std::span<sample> echo)
{
    HWY_DYNAMIC_DISPATCH(add_blocks)(path, sent, first, echo);
}

} // namespace gr::isac
#endif
