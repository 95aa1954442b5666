// SPDX-License-Identifier: GPL-3.0-or-later
#include "ofdm/equalize.h"

namespace gr::isac
{

namespace
{
// Written on floats and without branches, so that the compiler vectorises it.
template <typename GainAt>
void divide(const float* __restrict received, GainAt gain_at, float noise_var,
            float* __restrict symbols, std::span<float> variances)
{
    for (size_t n = 0; n < variances.size(); ++n) {
        const auto [gain_real, gain_imag] = gain_at(n);
        const float weight = 1 / (gain_real * gain_real + gain_imag * gain_imag);
        const float real = (received[2 * n] * gain_real + received[2 * n + 1] * gain_imag) * weight;
        const float imag = (received[2 * n + 1] * gain_real - received[2 * n] * gain_imag) * weight;
        const bool usable = is_finite(real + imag);
        symbols[2 * n] = usable ? real : 0;
        symbols[2 * n + 1] = usable ? imag : 0;
        variances[n] = usable ? noise_var * weight : std::numeric_limits<float>::infinity();
    }
}
} // namespace

void equalize(std::span<const sample> received, std::span<const sample> gains, float noise_var,
              std::span<sample> symbols, std::span<float> variances)
{
    const auto* in = reinterpret_cast<const float*>(received.data());
    const auto* gain = reinterpret_cast<const float*>(gains.data());
    auto* out = reinterpret_cast<float*>(symbols.data());
    if (gains.empty()) {
        divide(in, [](size_t) { return std::pair{1.F, 0.F}; }, noise_var, out, variances);
    } else {
        const auto gain_at = [gain](size_t n) { return std::pair{gain[2 * n], gain[2 * n + 1]}; };
        divide(in, gain_at, noise_var, out, variances);
    }
}

} // namespace gr::isac
