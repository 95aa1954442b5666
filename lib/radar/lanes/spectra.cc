// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/lanes/spectra.h"

#include "vector/targets.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "radar/lanes/spectra.cc"
#include <hwy/foreach_target.h>

#include "radar/lanes/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::isac::HWY_NAMESPACE
{

/// The item of a bit-reversed spectrum that holds the opposite frequency.
HWY_INLINE size_t opposite(size_t index)
{
    return index == 0 ? 0 : index ^ (std::bit_floor(index) - 1);
}

HWY_INLINE complex_vec plus_share(complex_vec sum, sample value, vec share)
{
    const auto values = broadcast(value);
    return {hn::MulAdd(values.real, share, sum.real), hn::MulAdd(values.imag, share, sum.imag)};
}

void cross_multiply(std::span<const lanes> spectrum, std::span<const lanes> reference,
                    std::span<const float> weights, bool add, std::span<lanes> sum,
                    lane_values& energies)
{
    for (size_t lane = 0; lane < lane_count; lane += width) {
        vec energy = hn::LoadU(floats, &energies[lane]);
        for (size_t index = 0; index < sum.size(); ++index) {
            const auto sent = load(reference[index], lane);
            const auto product = times_conjugate(load(spectrum[index], lane), sent);
            store(add ? load(sum[index], lane) + product : product, sum[index], lane);
            energy = hn::MulAdd(power(sent), hn::Set(floats, weights[index]), energy);
        }
        hn::StoreU(energy, floats, &energies[lane]);
    }
}

void cross_multiply_with_image(std::span<const lanes> spectrum, std::span<const lanes> reference,
                               bool add, std::span<lanes> sum, std::span<lanes> image_sum)
{
    for (size_t index = 0; index < sum.size(); ++index) {
        for (size_t lane = 0; lane < lane_count; lane += width) {
            const auto values = load(spectrum[index], lane);
            const auto product = times_conjugate(values, load(reference[index], lane));
            const auto image = values * load(reference[opposite(index)], lane);
            store(add ? load(sum[index], lane) + product : product, sum[index], lane);
            store(add ? load(image_sum[index], lane) + image : image, image_sum[index], lane);
        }
    }
}

void apply_response(std::span<const lanes> from, std::span<const sample> response,
                    std::span<lanes> to)
{
    for (size_t index = 0; index < from.size(); ++index) {
        for (size_t lane = 0; lane < lane_count; lane += width) {
            store(load(from[index], lane) * broadcast(response[index]), to[index], lane);
        }
    }
}

void apply_filters(std::span<const lanes> from, std::span<const shared_filter> filters,
                   std::span<lanes> to)
{
    for (size_t index = 0; index < from.size(); ++index) {
        for (size_t lane = 0; lane < lane_count; lane += width) {
            auto plain = broadcast(0);
            auto image = broadcast(0);
            for (const shared_filter& filter : filters) {
                const vec share = hn::LoadU(floats, &filter.shares[lane]);
                plain = plus_share(plain, filter.response[index], share);
                image = plus_share(image, filter.image_response[index], share);
            }
            store(plain * load(from[index], lane) +
                      times_conjugate(image, load(from[opposite(index)], lane)),
                  to[index], lane);
        }
    }
}

} // namespace gr::isac::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::isac
{

HWY_EXPORT(cross_multiply);
HWY_EXPORT(cross_multiply_with_image);
HWY_EXPORT(apply_response);
HWY_EXPORT(apply_filters);

void cross_multiply(std::span<const lanes> spectrum, std::span<const lanes> reference,
                    std::span<const float> weights, bool add, std::span<lanes> sum,
                    lane_values& energies)
{
    HWY_DYNAMIC_DISPATCH(cross_multiply)(spectrum, reference, weights, add, sum, energies);
}

void cross_multiply_with_image(std::span<const lanes> spectrum, std::span<const lanes> reference,
                               bool add, std::span<lanes> sum, std::span<lanes> image_sum)
{
    HWY_DYNAMIC_DISPATCH(cross_multiply_with_image)(spectrum, reference, add, sum, image_sum);
}

void apply_response(std::span<const lanes> from, std::span<const sample> response,
                    std::span<lanes> to)
{
    HWY_DYNAMIC_DISPATCH(apply_response)(from, response, to);
}

void apply_filters(std::span<const lanes> from, std::span<const shared_filter> filters,
                   std::span<lanes> to)
{
    HWY_DYNAMIC_DISPATCH(apply_filters)(from, filters, to);
}

} // namespace gr::isac
#endif
