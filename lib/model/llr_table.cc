// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/llr_table.h"

#include "require.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstring>
#include <memory>
#include <vector>

namespace gr::isac
{

namespace
{
constexpr int fine_cells = 128;      // along each axis
constexpr float noise_margin = 4.5F; // standard deviations beyond the outermost symbol

// A float's exponent and first mantissa bit name its half octave; the rest is the place in it.
constexpr int place_bits = 22;
constexpr uint32_t first_slab = std::bit_cast<uint32_t>(0x1p-22F) >> place_bits;

float lowest_variance(size_t slab)
{
    return std::bit_cast<float>(static_cast<uint32_t>(first_slab + slab) << place_bits);
}

/// Four LLRs: one register on every processor, so that no dispatch is needed.
using quad = float __attribute__((vector_size(16)));

quad blend(quad from, quad to, float share)
{
    return from + (to - from) * share;
}
} // namespace

struct llr_table::slab {
    /// LLR × variance at the slab's lowest variance, and its rise up to the highest.
    struct node {
        quad low;
        quad rise;
    };

    int cells;
    float cells_per_unit;
    std::bitset<size_t{fine_cells} * fine_cells> inexact;
    std::vector<node> grid; // [row][column][quad]

    /// False if the table has no answer. `share` is the variance's place in the slab.
    template <size_t Bits>
    [[gnu::always_inline]] bool look_up(sample symbol, float share, float inverse_variance,
                                        float* llr) const
    {
        constexpr size_t quads = (Bits + 3) / 4;
        const size_t nodes = cells + 1;
        const auto side = static_cast<float>(cells);
        const float x = symbol.real() * cells_per_unit + side / 2;
        const float y = symbol.imag() * cells_per_unit + side / 2;
        if (!(x >= 0 && x < side && y >= 0 && y < side)) {
            return false;
        }
        const auto column = static_cast<int>(x);
        const auto row = static_cast<int>(y);
        if (inexact[row * cells + column]) {
            return false;
        }
        const float right = x - static_cast<float>(column);
        const float up = y - static_cast<float>(row);
        std::array<quad, quads> result;
        for (size_t part = 0; part < quads; ++part) {
            const node* corner = &grid[(row * nodes + column) * quads + part];
            const auto at = [&](size_t step) {
                return corner[step * quads].low + corner[step * quads].rise * share;
            };
            result[part] = inverse_variance * blend(blend(at(0), at(1), right),
                                                    blend(at(nodes), at(nodes + 1), right), up);
        }
        std::memcpy(llr, result.data(), Bits * sizeof(float));
        return true;
    }
};

llr_table::llr_table(int bits_per_symbol, float reach, std::optional<float> tolerance)
    : d_bits(in_range("bits_per_symbol", bits_per_symbol, 1, 8)),
      d_reach(in_range("reach", reach, 0.F, 1000.F)), d_tolerance(tolerance)
{
}

llr_table::~llr_table()
{
    for (const auto& entry : d_slabs) {
        delete entry.load();
    }
}

template <size_t Bits>
const llr_table::slab* llr_table::sample_slab(size_t index, const demapper& exact)
{
    constexpr size_t quads = (Bits + 3) / 4;
    const float low = lowest_variance(index);
    const float high = lowest_variance(index + 1);
    auto made = std::make_unique<slab>();
    // Twelve cells for each row of a square constellation.
    const auto coarse_cells = static_cast<int>(12 * std::sqrt(float{1 << Bits}));
    made->cells = d_tolerance ? fine_cells : std::clamp(coarse_cells, 32, fine_cells);
    const size_t nodes = made->cells + 1;
    made->cells_per_unit =
        static_cast<float>(made->cells) / 2 / (d_reach + noise_margin * std::sqrt(high / 2));

    std::vector<sample> points;
    const auto sample_grid = [&](size_t side, float variance) {
        const auto place = [&](size_t step) {
            return (static_cast<float>(step) - static_cast<float>(side - 1) / 2) /
                   made->cells_per_unit;
        };
        points.clear();
        for (size_t n = 0; n < side * side; ++n) {
            points.emplace_back(place(n % side), place(n / side));
        }
        std::vector<float> llr(points.size() * Bits);
        exact(points, std::vector(points.size(), variance), llr);
        return llr;
    };

    const auto at_low = sample_grid(nodes, low);
    const auto at_high = sample_grid(nodes, high);
    made->grid.resize(nodes * nodes * quads);
    for (size_t n = 0; n < at_low.size(); ++n) {
        auto& node = made->grid[n / Bits * quads + n % Bits / 4];
        node.low[n % Bits % 4] = at_low[n] * low;
        node.rise[n % Bits % 4] = at_high[n] * high - at_low[n] * low;
    }

    const float middle = (low + high) / 2;
    const auto at_centres = d_tolerance ? sample_grid(made->cells, middle) : std::vector<float>();
    const auto close = [tolerance = d_tolerance.value_or(0)](float tabled, float wanted) {
        return std::abs(tabled - wanted) <= tolerance * (4 + std::abs(wanted));
    };
    for (size_t cell = 0; cell < at_centres.size() / Bits; ++cell) {
        std::array<float, Bits> tabled{};
        made->template look_up<Bits>(points[cell], 0.5F, 1 / middle, tabled.data());
        made->inexact[cell] =
            !std::equal(tabled.begin(), tabled.end(), &at_centres[cell * Bits], close);
    }

    // No lock: `exact` may wait for Python's. Of two threads that race here, the first one wins.
    const slab* winner = nullptr;
    return d_slabs[index].compare_exchange_strong(winner, made.get()) ? made.release() : winner;
}

template <size_t Bits>
void llr_table::demap_with(std::span<const sample> symbols, std::span<const float> noise_var,
                           const demapper& exact, std::span<float> llr)
{
    constexpr size_t most_misses = 1 << 14; // bounds the memory
    const size_t stride = noise_var.size() == 1 ? 0 : 1;
    std::vector<size_t> missed;
    const auto answer_misses = [&] {
        std::vector<sample> their_symbols;
        std::vector<float> their_noise_var;
        for (const size_t n : missed) {
            their_symbols.push_back(symbols[n]);
            their_noise_var.push_back(noise_var[n * stride]);
        }
        std::vector<float> their_llr(missed.size() * Bits);
        exact(their_symbols, their_noise_var, their_llr);
        for (size_t miss = 0; miss < missed.size(); ++miss) {
            std::copy_n(&their_llr[miss * Bits], Bits, &llr[missed[miss] * Bits]);
        }
        missed.clear();
    };

    for (size_t n = 0; n < symbols.size(); ++n) {
        const float variance = noise_var[n * stride];
        const auto pattern = std::bit_cast<uint32_t>(variance);
        const uint32_t index = (pattern >> place_bits) - first_slab;
        if (index < slab_count) [[likely]] {
            const slab* found = d_slabs[index].load(std::memory_order_acquire);
            if (found == nullptr) [[unlikely]] {
                found = sample_slab<Bits>(index, exact);
            }
            const float share = static_cast<float>(pattern % (1 << place_bits)) / (1 << place_bits);
            if (found->template look_up<Bits>(symbols[n], share, 1 / variance, &llr[n * Bits]))
                [[likely]] {
                continue;
            }
        }
        missed.push_back(n);
        if (missed.size() == most_misses) {
            answer_misses();
        }
    }
    if (!missed.empty()) {
        answer_misses();
    }
}

void llr_table::demap(std::span<const sample> symbols, std::span<const float> noise_var,
                      const demapper& exact, std::span<float> llr)
{
    using self = llr_table;
    constexpr std::array by_bits{&self::demap_with<1>, &self::demap_with<2>, &self::demap_with<3>,
                                 &self::demap_with<4>, &self::demap_with<5>, &self::demap_with<6>,
                                 &self::demap_with<7>, &self::demap_with<8>};
    (this->*by_bits[d_bits - 1])(symbols, noise_var, exact, llr);
}

} // namespace gr::isac
