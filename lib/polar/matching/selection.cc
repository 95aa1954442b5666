// SPDX-License-Identifier: GPL-3.0-or-later
#include "polar/matching/selection.h"

#include "require.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gr::isac::polar
{

namespace
{
constexpr size_t shortest_useful_run = 8;
}

bit_selection::bit_selection(const std::vector<int>& sent, size_t n) : d_n(n)
{
    std::vector<unsigned> copies(n);
    for (const int entry : sent) {
        const size_t position = in_range("a sent position", entry, 0, static_cast<int>(n) - 1);
        if (d_sent.empty() || position != d_sent.back() + 1U) {
            d_runs.push_back({d_sent.size(), position, 0});
        }
        ++d_runs.back().length;
        ++copies[position];
        d_sent.push_back(position);
    }
    if (d_runs.size() * shortest_useful_run > size()) {
        d_runs.clear();
    }
    d_copy_weight /= static_cast<float>(std::bit_ceil(std::ranges::max(copies)));
    require(d_copy_weight == 1 || std::ranges::min(copies) > 0,
            "a code that repeats bits must send every bit");
}

void bit_selection::select(const uint8_t* __restrict codeword, uint8_t* __restrict sent) const
{
    for (const auto& [sent_at, position, length] : d_runs) {
        std::copy_n(codeword + position, length, sent + sent_at);
    }
    if (!d_runs.empty()) {
        return;
    }
#pragma GCC unroll 8
    for (const uint16_t position : d_sent) {
        *sent++ = codeword[position];
    }
}

void bit_selection::restore(const float* __restrict received, float* __restrict llr) const
{
    if (d_copy_weight < 1) {
        return add_copies(received, llr);
    }
    for (const auto& [sent_at, position, length] : d_runs) {
        std::copy_n(received + sent_at, length, llr + position);
    }
    if (!d_runs.empty()) {
        return;
    }
#pragma GCC unroll 8
    for (const uint16_t position : d_sent) {
        llr[position] = *received++;
    }
}

void bit_selection::add_copies(const float* __restrict received, float* __restrict llr) const
{
    // An erased copy must not erase the others.
    const auto share = [weight = d_copy_weight](float copy) {
        return (std::isnan(copy) ? 0 : copy) * weight;
    };
    std::fill_n(llr, d_n, 0);
    for (const auto [sent_at, position, length] : d_runs) {
        for (size_t i = 0; i < length; ++i) {
            llr[position + i] += share(received[sent_at + i]);
        }
    }
    if (!d_runs.empty()) {
        return;
    }
#pragma GCC unroll 8
    for (const uint16_t position : d_sent) {
        llr[position] += share(*received++);
    }
}

} // namespace gr::isac::polar
