// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/polar_code.h>

#include "polar/kernels.h"
#include "require.h"

#include <array>
#include <bit>
#include <numeric>

namespace gr::isac
{

using polar::role;
using polar::verdict;

namespace
{

/// Frames are taken this many at a time, so that the few that need a second try still fill vectors.
constexpr size_t chunk_frames = 2048;

/// The list to try first. Each of its wrong paths passes a CRC of r bits once in 2^r times, and
/// that must stay rare beside the errors of the full list.
size_t first_list_size(polar_crc crc, size_t list_size)
{
    const size_t crc_bits = length_of(crc);
    return crc_bits >= 16 ? 1 : crc_bits >= 11 ? std::max<size_t>(1, list_size / 4) : list_size;
}

/// Decodes up to chunk_frames frames, each by the fastest means that does it justice.
void decode_chunk(polar::job work, size_t count, bool adaptive)
{
    std::array<uint16_t, chunk_frames> storage;
    std::span<uint16_t> frames(storage.data(), count);
    std::iota(frames.begin(), frames.end(), 0);
    const auto drop = [&](auto done) {
        const auto rest = std::ranges::remove_if(
            frames, [&](uint16_t frame) { return done(work.verdicts[frame]); });
        work.frames = frames = frames.first(frames.size() - rest.size());
    };

    work.frames = frames;
    polar::job first_try = work;
    first_try.list_size = first_list_size(work.code.crc, work.list_size);
    if (adaptive && first_try.list_size < work.list_size) {
        polar::decode_vectors(first_try);
        drop([](verdict result) { return result == verdict::passed; });
    }
    polar::decode_vectors(work);
    drop([](verdict result) { return result != verdict::too_wide; });
    if (!frames.empty()) {
        polar::decode_doubles(work);
    }
}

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
        roles[at] = role::parity_check;
    }
    d_plan = std::make_shared<polar::plan>(std::move(roles), k, crc);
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
    for (size_t at = 0; at < n(); ++at) {
        if (d_plan->roles[at] == role::frozen) {
            positions.push_back(static_cast<int>(at));
        }
    }
    return positions;
}

polar_code polar_code::shortened_by(size_t known_bits) const
{
    auto plan = std::make_shared<polar::plan>(*d_plan);
    if (crc() != polar_crc::none) {
        plan->most_erasures -= std::min(known_bits, plan->most_erasures);
    }
    polar_code shortened = *this;
    shortened.d_plan = std::move(plan);
    return shortened;
}

void polar_code::check(const polar_decode_options& options) const
{
    const int list_size = options.list_size;
    require(list_size > 0 && list_size <= 32 && std::has_single_bit(unsigned(list_size)),
            "list_size must be 1, 2, 4, 8, 16 or 32, not ", list_size);
    require(options.weights.empty() || options.weights.size() == n() - 1, "weights must hold ",
            n() - 1, " numbers, one for each node of the decoding tree, not ",
            options.weights.size());
    for (const float weight : options.weights) {
        in_range("a weight", weight, 0.0F, 4.0F);
    }
}

void polar_code::encode_frames(std::span<const uint8_t> bits, std::span<uint8_t> codewords) const
{
    polar::encode_vectors(*d_plan, bits, codewords);
}

void polar_code::decode_frames(std::span<const float> llr, std::span<uint8_t> bits,
                               const polar_decode_options& options, std::span<uint8_t> crc_ok) const
{
    const polar::plan& code = *d_plan;
    std::vector<polar::node_kind> weighted_kinds;
    if (!options.weights.empty()) {
        weighted_kinds = code.classify(options.weights);
    }

    std::array<verdict, chunk_frames> verdicts;
    const size_t frames = llr.size() / code.n;
    for (size_t first = 0; first < frames; first += chunk_frames) {
        const size_t count = std::min(chunk_frames, frames - first);
        decode_chunk({.code = code,
                      .kinds = options.weights.empty() ? code.kinds : weighted_kinds,
                      .weights = options.weights,
                      .list_size = static_cast<size_t>(options.list_size),
                      .frames = {},
                      .llr = &llr[first * code.n],
                      .bits = &bits[first * code.k],
                      .verdicts = verdicts.data()},
                     count, options.adaptive);
        for (size_t frame = 0; !crc_ok.empty() && frame < count; ++frame) {
            crc_ok[first + frame] = verdicts[frame] == verdict::passed;
        }
    }
}

} // namespace gr::isac
