// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace gr::isac::link
{

/// The recent part of a stream, addressed by position. Zeros stand before its start.
class sample_history
{
public:
    /// Larger parts would overflow the receiver's sums of squares.
    static constexpr float largest_part = 1e12F;

    explicit sample_history(size_t lead_in)
        : d_samples(lead_in), d_size(lead_in), d_first(-static_cast<int64_t>(lead_in))
    {
    }

    int64_t end() const { return d_first + static_cast<int64_t>(d_size); }
    const sample* at(int64_t position) const { return &d_samples[position - d_first]; }

    /// Stores NaNs, infinities and absurd values as 0, and returns how many samples had one.
    size_t append(std::span<const sample> samples)
    {
        d_samples.resize(std::max(d_samples.size(), d_size + samples.size()));
        const auto* from = reinterpret_cast<const float*>(samples.data());
        auto* to = reinterpret_cast<float*>(&d_samples[d_size]);
        d_size += samples.size();
        uint32_t replaced = 0;
        for (size_t n = 0; n < 2 * samples.size(); ++n) {
            to[n] = is_sane(from[n]) ? from[n] : 0;
            replaced += is_sane(from[n]) ? 0 : 1;
        }
        return replaced == 0 ? 0 : std::ranges::count_if(samples, [](sample value) {
            return !is_sane(value.real()) || !is_sane(value.imag());
        });
    }

    void forget_before(int64_t position)
    {
        const int64_t unwanted = std::min(position, end()) - d_first;
        if (2 * unwanted > static_cast<int64_t>(d_size)) { // so no sample is moved twice
            d_size -= unwanted;
            std::copy_n(d_samples.begin() + unwanted, d_size, d_samples.begin());
            d_first += unwanted;
        }
    }

private:
    static bool is_sane(float part) { return std::abs(part) <= largest_part; }

    std::vector<sample> d_samples;
    size_t d_size;
    int64_t d_first;
};

} // namespace gr::isac::link
