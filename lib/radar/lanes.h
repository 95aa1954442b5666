// SPDX-License-Identifier: GPL-3.0-or-later
// Sixteen sequences side by side, so that vector code needs no shuffles inside a transform.
#pragma once

#include "radar/stream_view.h"

#include <array>
#include <cstdint>
#include <vector>

namespace gr::isac
{

constexpr size_t lane_count = 16;
using lane_values = std::array<float, lane_count>;

/// One item of each sequence.
struct alignas(64) lanes {
    lane_values real;
    lane_values imag;
};

/// Lane i takes `length` samples from time i·stride on, then zeros. `to` holds at least 8 items.
void gather(stream_view stream, ptrdiff_t stride, size_t length, std::span<lanes> to);

/// Writes lane i, times scales[i], to row i of `rows`, for as many rows as that has.
void scatter(std::span<const lanes> from, const lane_values& scales, std::span<sample> rows);

/// Lane i takes column `first` + i of a matrix, with row n times weights[n], then zeros.
void gather_columns(std::span<const sample> matrix, size_t columns, size_t first,
                    std::span<const float> weights, std::span<lanes> to);

/// Writes |from[n]|² to row rows[n] of a matrix, from column `first` on.
void scatter_powers(std::span<const lanes> from, std::span<const uint32_t> rows, size_t columns,
                    size_t first, std::span<float> matrix);

/// sum (or nothing, unless `add`) + spectrum·conj(reference) to `sum`, which may be `spectrum`.
/// Adds Σ weights·|reference|² to `energies`.
void cross_multiply(std::span<const lanes> spectrum, std::span<const lanes> reference,
                    std::span<const float> weights, bool add, std::span<lanes> sum,
                    lane_values& energies);

/// to = from · Σₖ responses[k]·shares[k]: each lane has its own mixture of some filters.
void apply_responses(std::span<const lanes> from, std::span<const std::vector<sample>> responses,
                     std::span<const lane_values> shares, std::span<lanes> to);

/// Unscaled transforms in place. Spectra are in bit-reversed order, which convolutions never see.
class lane_fft
{
public:
    /// The size is the least power of two that holds `least_size` items, and at least 8.
    explicit lane_fft(size_t least_size);

    size_t size() const { return d_twiddles.size(); }
    void forward(std::span<lanes> items) const;
    void inverse(std::span<lanes> items) const;

    /// The frequency bin that item `index` of a spectrum holds.
    size_t bin(size_t index) const;

    /// The response, divided by size(), of a filter whose taps start at delay `first_delay`.
    std::vector<sample> response(std::span<const sample> taps, ptrdiff_t first_delay) const;

private:
    std::vector<sample> d_twiddles;
};

} // namespace gr::isac
