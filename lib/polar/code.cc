// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/polar_code.h>

#include "polar/crc.h"
#include "require.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace gr::isac
{

namespace polar
{
enum class role : uint8_t { data, frozen, parity };
struct plan {
    size_t n, k;
    polar_crc crc;
    std::vector<role> roles;
    std::vector<uint32_t> terms;
};
} // namespace polar
using polar::role;

namespace
{

struct path {
    double metric = 0;
    std::vector<uint8_t> u;
};

struct list_decoder {
    const polar::plan& plan;
    const polar_decode_options& options;
    std::vector<path> paths;

    struct result {
        std::vector<uint8_t> x;
        std::vector<size_t> parents;
    };

    result leaf(const std::vector<double>& llr, size_t at)
    {
        std::vector<std::pair<double, size_t>> candidates;
        for (size_t p = 0; p < paths.size(); ++p) {
            uint8_t parity = 0;
            for (size_t i = at % 5; plan.roles[at] == role::parity && i < at; i += 5)
                parity ^= plan.roles[i] == role::data ? paths[p].u[i] : 0;
            for (uint8_t bit : {0, 1})
                if (plan.roles[at] == role::data || bit == parity)
                    candidates.emplace_back(paths[p].metric + std::max(0.0, bit ? -llr[p] : llr[p]),
                                            2 * p + bit);
        }
        std::ranges::sort(candidates);
        candidates.resize(std::min<size_t>(candidates.size(), options.list_size));
        result out;
        std::vector<path> next;
        for (auto [metric, id] : candidates) {
            next.push_back({metric, paths[id / 2].u});
            next.back().u[at] = id % 2;
            out.x.push_back(id % 2);
            out.parents.push_back(id / 2);
        }
        paths = std::move(next);
        return out;
    }

    result node(const std::vector<double>& llr, size_t size, size_t id)
    {
        if (size == 1)
            return leaf(llr, id + 1 - plan.n);
        const size_t half = size / 2;
        const double weight = options.weights.empty() ? 1 : options.weights[id];
        std::vector<double> child;
        for (size_t p = 0; p < paths.size(); ++p)
            for (size_t i = p * size; i < p * size + half; ++i)
                child.push_back(weight *
                                std::copysign(std::min(std::abs(llr[i]), std::abs(llr[i + half])),
                                              -llr[i] * llr[i + half]));
        const result left = node(child, half, 2 * id + 1);
        child.clear();
        for (size_t p = 0; p < paths.size(); ++p)
            for (size_t i = 0, from = left.parents[p] * size; i < half; ++i, ++from)
                child.push_back(llr[from + half] + (left.x[p * half + i] ? -llr[from] : llr[from]));
        const result right = node(child, half, 2 * id + 2);
        result out;
        for (size_t p = 0; p < paths.size(); ++p) {
            for (size_t i = 0; i < size; ++i)
                out.x.push_back(right.x[p * half + i % half] ^
                                (i < half ? left.x[right.parents[p] * half + i] : 0));
            out.parents.push_back(left.parents[right.parents[p]]);
        }
        return out;
    }
};

} // namespace

polar_code::polar_code(int n, int k, polar_crc crc, const std::optional<std::vector<int>>& frozen,
                       const std::vector<int>& parity_checks)
{
    std::vector<int> order = polar_reliability_order(n);
    const int overhead = static_cast<int>(length_of(crc) + parity_checks.size());
    require(n > overhead, "n = ", n, " leaves no room for a payload beside ", name_of(crc));
    require(k >= 1 && k <= n - overhead, "k must be from 1 to ", n - overhead, " for n = ", n,
            " and crc ", name_of(crc), ", not ", k);
    require(frozen || parity_checks.empty(), "parity checks need a frozen set of their own");
    order.resize(n - k - overhead);
    require(!frozen || frozen->size() == order.size(), "frozen must list ", order.size(),
            " positions, not ", frozen ? frozen->size() : 0);
    std::vector<role> roles(n, role::data);
    for (int at : frozen.value_or(order)) {
        require(roles[in_range("a frozen position", at, 0, n - 1)] == role::data, "position ", at,
                " is listed twice");
        roles[at] = role::frozen;
    }
    for (int at : parity_checks) {
        require(roles[in_range("a parity check's position", at, 0, n - 1)] == role::data,
                "position ", at, " is listed twice");
        roles[at] = role::parity;
    }
    d_plan = std::make_shared<polar::plan>(
        polar::plan{size_t(n), size_t(k), crc, roles, polar::syndrome_terms(crc, k)});
}

size_t polar_code::n() const
{
    return d_plan->n;
}
size_t polar_code::k() const
{
    return d_plan->k;
}
polar_crc polar_code::crc() const
{
    return d_plan->crc;
}

std::vector<int> polar_code::frozen() const
{
    std::vector<int> positions;
    for (size_t at = 0; at < n(); ++at)
        if (d_plan->roles[at] == role::frozen)
            positions.push_back(static_cast<int>(at));
    return positions;
}

void polar_code::check(const polar_decode_options& options) const
{
    const int list_size = options.list_size;
    require(list_size > 0 && list_size <= 32 && std::has_single_bit(unsigned(list_size)),
            "list_size must be 1, 2, 4, 8, 16 or 32, not ", list_size);
    require(options.weights.empty() || options.weights.size() == n() - 1, "weights must hold ",
            n() - 1, " numbers, one for each node of the decoding tree, not ",
            options.weights.size());
    for (const float weight : options.weights)
        in_range("a weight", weight, 0.0F, 4.0F);
}

void polar_code::encode_frames(std::span<const uint8_t> bits, std::span<uint8_t> codewords) const
{
    const auto& [n, k, crc, roles, terms] = *d_plan;
    for (size_t frame = 0; frame < bits.size() / k; ++frame) {
        uint8_t* x = &codewords[frame * n];
        std::array<uint8_t, 5> parity{};
        uint32_t syndrome = 0;
        for (size_t at = 0, i = 0; at < n; ++at) {
            x[at] = roles[at] == role::parity ? parity[at % 5] : 0;
            if (roles[at] != role::data)
                continue;
            x[at] = i < k ? bits[frame * k + i] & 1 : (syndrome & terms[i]) != 0;
            syndrome ^= x[at] * terms[i++];
            parity[at % 5] ^= x[at];
        }
        for (size_t half = 1; half < n; half *= 2)
            for (size_t at = 0; at < n; at += 2 * half)
                for (size_t i = at; i < at + half; ++i)
                    x[i] ^= x[i + half];
    }
}

void polar_code::decode_frames(std::span<const float> llr, std::span<uint8_t> bits,
                               const polar_decode_options& options, std::span<uint8_t> crc_ok) const
{
    const auto& [n, k, crc, roles, terms] = *d_plan;
    for (size_t frame = 0; frame < bits.size() / k; ++frame) {
        std::vector<double> root;
        double largest = 1e-300;
        for (const float value : llr.subspan(frame * n, n))
            largest = std::max<double>(largest, std::isfinite(value) ? std::abs(value) : 0);
        for (const double value : llr.subspan(frame * n, n))
            root.push_back(std::isnan(value) ? 0 : std::clamp(value / largest, -1e4, 1e4));
        list_decoder decoder{*d_plan, options, {{0, std::vector<uint8_t>(n)}}};
        decoder.node(root, n, 0);
        bool passed = false;
        for (const path& candidate : decoder.paths) {
            std::vector<uint8_t> data;
            uint32_t syndrome = 0;
            for (size_t at = 0; at < n; ++at)
                if (roles[at] == role::data) {
                    syndrome ^= candidate.u[at] * terms[data.size()];
                    data.push_back(candidate.u[at]);
                }
            passed = syndrome == 0;
            if (passed || &candidate == decoder.paths.data())
                std::copy_n(data.begin(), k, &bits[frame * k]);
            if (passed)
                break;
        }
        if (!crc_ok.empty())
            crc_ok[frame] = passed;
    }
}

} // namespace gr::isac
