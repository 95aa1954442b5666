// SPDX-License-Identifier: GPL-3.0-or-later
#include "ofdm/equalize.h"

#include "vector/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ofdm/equalize.cc"
#include <hwy/foreach_target.h>

#include "vector/samples-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::isac::HWY_NAMESPACE
{

void divide_by_gains(std::span<const sample> received, std::span<const sample> gains,
                     float noise_var, std::span<sample> symbols, std::span<float> variances)
{
    using limits = std::numeric_limits<float>;
    for (size_t n = 0; n < variances.size(); n += hn::Lanes(floats())) {
        float_vector re, im, gain_re = all(1), gain_im = all(0);
        load(received, n, re, im);
        if (!gains.empty()) {
            load(gains, n, gain_re, gain_im);
        }
        const auto weight = all(1) / hn::MulAdd(gain_re, gain_re, gain_im * gain_im);
        const auto real = hn::MulAdd(re, gain_re, im * gain_im) * weight;
        const auto imag = hn::NegMulAdd(re, gain_im, im * gain_re) * weight;
        const auto usable = hn::Abs(real + imag) <= all(limits::max());
        store(hn::IfThenElseZero(usable, real), hn::IfThenElseZero(usable, imag), symbols, n);
        store(hn::IfThenElse(usable, all(noise_var) * weight, all(limits::infinity())), variances,
              n);
    }
}

} // namespace gr::isac::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::isac
{

HWY_EXPORT(divide_by_gains);

void equalize(std::span<const sample> received, std::span<const sample> gains, float noise_var,
              std::span<sample> symbols, std::span<float> variances)
{
    HWY_DYNAMIC_DISPATCH(divide_by_gains)(received, gains, noise_var, symbols, variances);
}

} // namespace gr::isac
#endif
