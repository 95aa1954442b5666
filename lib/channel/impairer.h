// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "channel/delay_line.h"

namespace gr::isac
{

/// Applies `impairments` to an endless stream. Any split into calls gives the same bits.
class ISAC_API impairer
{
public:
    impairer(const impairments& settings, uint64_t seed);

    const impairments& settings() const { return d_settings; }

    /// Throws for impossible settings, and then changes nothing.
    void configure(const impairments& settings);

    void push(std::span<const sample> in);

    /// How many outputs can be pulled, once `more_inputs` are pushed too. `ended` says that only
    /// zeros follow them.
    size_t ready(bool ended = false, size_t more_inputs = 0) const;

    /// `carrier`, unless empty, receives each output's turn by carrier offset and phase noise.
    void pull(std::span<sample> out, std::span<sample> carrier = {});

    /// The output at the instant of input `index`.
    uint64_t output_index(uint64_t index) const;

    size_t paths() const;

    /// Before the carrier's turn and the level, output `index` is Σ gain · in(index − delay).
    void paths_at(uint64_t index, std::span<sample> gains, std::span<double> delays_samples);

private:
    void fill_carrier(uint64_t first, std::span<sample> carrier);
    void receive(uint64_t first, std::span<sample> samples);

    uint64_t d_seed;
    impairments d_settings;
    delay_line d_line;
    oscillator d_carrier;
    double d_phase_noise; // of variance 1
    std::vector<float> d_radians;
    std::vector<sample> d_turns;
    std::vector<sample> d_noise;
};

} // namespace gr::isac
