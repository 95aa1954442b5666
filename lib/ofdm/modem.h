// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ofdm/fft.h"

#include <gnuradio/isac/pulse_format.h>

#include <optional>

namespace gr::isac
{

/// Symbols to pulses: body[n] = Σ s[k]·exp(j2π·f(k)·n / (N·oversampling)) / √N.
///
/// Symbols are in FFT order: f(k) is k below N/2 and k − N from there on. A body has the mean
/// power of its symbols, at any oversampling. A NaN spoils its own pulse only.
class ISAC_API ofdm_modulator
{
public:
    explicit ofdm_modulator(const pulse_format& format);

    void modulate(std::span<const sample> symbols, std::span<sample> pulses);

private:
    pulse_format d_format;
    fft d_ifft;
};

/// Pulses to symbols: the inverse of ofdm_modulator.
class ISAC_API ofdm_demodulator
{
public:
    /// With a zero guard, its first `fold` samples (before oversampling; by default all) are added
    /// to the body's start. That makes a channel of up to `fold` samples of delay circular.
    explicit ofdm_demodulator(const pulse_format& format, std::optional<int> fold = {});

    void demodulate(std::span<const sample> pulses, std::span<sample> symbols);

    /// A symbol's noise variance, for white noise of variance 1 in the samples.
    double noise_gain() const;

private:
    pulse_format d_format;
    size_t d_fold_samples;
    fft d_fft;
};

} // namespace gr::isac
