// SPDX-License-Identifier: GPL-3.0-or-later
// The list decoder in double precision, for the frames whose LLRs do not fit 16 bits.
#include "polar/kernels.h"

#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace gr::isac::polar
{

namespace
{

constexpr size_t max_list = 32;

/// Far above any float, yet safe to add and to weight.
constexpr double certain = 1e100;

using path_numbers = std::array<uint8_t, max_list>;

/// LLRs (positive for bit 0) and bits are stored position by position, the paths side by side.
class double_decoder
{
public:
    explicit double_decoder(const job& work)
        : d_work(work), d_n(work.code.n), d_list(work.list_size), d_llr(2 * d_n * d_list),
          d_bits(d_n * d_list), d_u(d_n)
    {
    }

    verdict decode(const float* llr, uint8_t* payload)
    {
        for (size_t i = 0; i < d_n; ++i) {
            level(d_n)[i * d_list] =
                std::isnan(llr[i]) ? 0 : std::clamp<double>(-llr[i], -certain, certain);
        }
        d_paths = 1;
        d_metrics[0] = 0;
        d_parities[0] = 0;
        walk(0, d_n, 0);

        path_numbers order = unmoved();
        std::stable_sort(order.begin(), order.begin() + d_paths,
                         [&](size_t a, size_t b) { return d_metrics[a] < d_metrics[b]; });
        const size_t erasures =
            std::count_if(llr, llr + d_n, [](float x) { return !(std::abs(x) > 0); });
        for (size_t rank = 0; rank < d_paths; ++rank) {
            if (read_out(order[rank], payload)) {
                return erasures > d_work.code.most_erasures ? verdict::crc_failed : verdict::passed;
            }
        }
        read_out(order[0], payload);
        return verdict::crc_failed;
    }

private:
    double* level(size_t size) { return &d_llr[size * d_list]; }

    static path_numbers unmoved()
    {
        path_numbers parents;
        std::iota(parents.begin(), parents.end(), 0);
        return parents;
    }

    /// Decodes the node over u[start, start + size), and returns its survivors' parents.
    path_numbers walk(size_t node, size_t size, size_t start)
    {
        const node_kind kind = d_work.kinds[node];
        if (kind == node_kind::skipped || kind == node_kind::frozen) {
            return close_frozen(size, start);
        }
        if (size == 1) {
            return kind == node_kind::parity_check ? close_parity_check(start) : fork(start);
        }

        const size_t list = d_list;
        const size_t span = size / 2 * list;
        const double* llr = level(size);
        double* child = level(size / 2);
        uint8_t* bits = &d_bits[start * list];
        const double weight = d_work.weights.empty() ? 1 : d_work.weights[node];
        for (size_t i = 0; i < span; ++i) {
            child[i] = weight *
                       std::max(std::min(llr[i], llr[span + i]), -std::max(llr[i], llr[span + i]));
        }
        const path_numbers left = walk(2 * node + 1, size / 2, start);

        for (size_t path = 0, paths = d_paths; path < paths; ++path) {
            for (size_t at = 0; at < span; at += list) {
                child[at + path] =
                    llr[span + at + left[path]] + (1 - 2 * bits[at + path]) * llr[at + left[path]];
            }
        }
        path_numbers right = walk(2 * node + 2, size / 2, start + size / 2);

        for (size_t at = 0, paths = d_paths; at < span; at += list) {
            path_numbers sums;
            for (size_t path = 0; path < paths; ++path) {
                sums[path] = bits[at + right[path]] ^ bits[span + at + path];
            }
            std::copy_n(sums.begin(), paths, bits + at);
        }
        for (size_t path = 0; path < d_paths; ++path) {
            right[path] = left[right[path]];
        }
        return right;
    }

    path_numbers close_frozen(size_t size, size_t start)
    {
        for (size_t path = 0; d_paths > 1 && path < d_paths; ++path) {
            for (size_t i = 0; i < size; ++i) {
                d_metrics[path] -= std::min(level(size)[i * d_list + path], 0.0);
            }
        }
        std::fill_n(&d_bits[start * d_list], size * d_list, 0);
        return unmoved();
    }

    path_numbers close_parity_check(size_t position)
    {
        for (size_t path = 0; path < d_paths; ++path) {
            const int bit = d_parities[path] >> position % parity_period & 1;
            d_bits[position * d_list + path] = bit;
            d_metrics[path] -= std::min((1 - 2 * bit) * level(1)[path], 0.0);
        }
        return unmoved();
    }

    /// Each path follows its LLR; then the best flips fill the list or replace its worst paths.
    path_numbers fork(size_t position)
    {
        const double* llr = level(1);
        uint8_t* bits = &d_bits[position * d_list];
        const auto metrics = std::span(d_metrics).first(d_paths);
        const double best = std::ranges::min(metrics);
        std::array<double, max_list> flips;
        for (size_t path = 0; path < d_paths; ++path) {
            metrics[path] -= best; // a large penalty on all must not drown later, small ones
            flips[path] = metrics[path] + std::abs(llr[path]);
            bits[path] = llr[path] < 0;
        }
        path_numbers parents = unmoved();
        d_paths = std::min(2 * d_paths, d_list);
        std::fill(d_metrics.begin() + metrics.size(), d_metrics.begin() + d_paths, INFINITY);
        while (true) {
            double* flip = std::min_element(flips.data(), flips.data() + metrics.size());
            double* worst = std::max_element(d_metrics.data(), d_metrics.data() + d_paths);
            if (*flip >= *worst) {
                break;
            }
            const size_t path = worst - d_metrics.data();
            parents[path] = flip - flips.data();
            bits[path] = llr[parents[path]] >= 0;
            *worst = std::exchange(*flip, INFINITY);
        }
        const path_numbers parities = d_parities;
        for (size_t path = 0; path < d_paths; ++path) {
            d_parities[path] = parities[parents[path]] ^ bits[path] << position % parity_period;
        }
        return parents;
    }

    /// Writes a path's payload, and returns whether its CRC holds.
    bool read_out(size_t path, uint8_t* payload)
    {
        const plan& code = d_work.code;
        const std::span<uint8_t> u = d_u;
        for (size_t i = 0; i < u.size(); ++i) {
            u[i] = d_bits[i * d_list + path];
        }
        for (size_t half = 1; half < u.size(); half *= 2) {
            for (size_t start = 0; start < u.size(); start += 2 * half) {
                for (size_t i = start; i < start + half; ++i) {
                    u[i] ^= u[i + half];
                }
            }
        }
        uint32_t syndrome = 0;
        for (size_t bit = 0; bit < code.data_positions.size(); ++bit) {
            syndrome ^= u[code.data_positions[bit]] * code.syndrome_terms[bit];
        }
        for (size_t bit = 0; bit < code.k; ++bit) {
            payload[bit] = u[code.data_positions[bit]];
        }
        return syndrome == 0;
    }

    const job& d_work;
    size_t d_n;
    size_t d_list;
    std::vector<double> d_llr;
    std::vector<uint8_t> d_bits;
    std::vector<uint8_t> d_u;
    size_t d_paths = 0;
    std::array<double, max_list> d_metrics{};
    path_numbers d_parities{};
};

} // namespace

void decode_doubles(const job& work)
{
    double_decoder decoder(work);
    for (const size_t frame : work.frames) {
        work.verdicts[frame] =
            decoder.decode(work.llr + frame * work.code.n, work.bits + frame * work.code.k);
    }
}

} // namespace gr::isac::polar
