// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/polar_gr_fec_code.h>

#include "require.h"

#include <algorithm>
#include <numeric>

namespace gr::isac
{

namespace
{

constexpr size_t batch_frames = 64;

polar_matched_code bit_reversed(const polar_code& code)
{
    std::vector<int> order{0};
    for (int step = static_cast<int>(code.n()) / 2; step > 0; step /= 2) {
        const size_t known = order.size();
        for (size_t i = 0; i < known; ++i) {
            order.push_back(order[i] + step);
        }
    }
    return {code, {.sent = order}};
}

} // namespace

polar_gr_fec_code::polar_gr_fec_code(int n, int k, const std::vector<int>& frozen,
                                     const std::vector<int>& frozen_values, bool systematic)
    : d_reversed(bit_reversed(polar_code(n, k, polar_crc::none, frozen)))
{
    require(frozen_values.size() <= frozen.size(), "there are ", frozen_values.size(),
            " frozen values for ", frozen.size(), " frozen positions");
    std::vector<uint8_t> frozen_bits(n);
    for (size_t i = 0; i < frozen_values.size(); ++i) {
        frozen_bits[frozen[i]] = in_range("a frozen value", frozen_values[i], 0, 1);
    }
    if (std::ranges::max(frozen_bits) > 0) {
        require(!systematic, "the frozen values of a systematic code must be 0");
        d_offset.resize(n);
        bit_reversed(polar_code(n, n)).encode(frozen_bits, d_offset);
    }
    if (!systematic) {
        return;
    }

    std::vector<int> data(n);
    std::iota(data.begin(), data.end(), 0);
    std::erase_if(data, [&](int position) { return std::ranges::count(frozen, position) > 0; });
    d_systematic_part.emplace(mother(), polar_frame_layout{.sent = data});

    // Encoding twice is systematic only if that map is its own inverse, as it is for every
    // frozen set that follows the positions' reliability.
    std::vector<uint8_t> units(data.size() * data.size()), once(units), twice(units);
    for (size_t i = 0; i < data.size(); ++i) {
        units[i * data.size() + i] = 1;
    }
    d_systematic_part->encode(units, once);
    d_systematic_part->encode(once, twice);
    require(twice == units, "gr-fec's systematic encoder is not systematic with this frozen set");
}

void polar_gr_fec_code::encode_frames(std::span<const uint8_t> bits,
                                      std::span<uint8_t> codewords) const
{
    const size_t length = n(), payload = k(), frames = bits.size() / payload;
    std::vector<uint8_t> precoded;
    for (size_t first = 0; first < frames; first += batch_frames) {
        const size_t count = std::min(batch_frames, frames - first);
        auto in = bits.subspan(first * payload, count * payload);
        const auto out = codewords.subspan(first * length, count * length);
        if (d_systematic_part) {
            precoded.resize(in.size());
            d_systematic_part->encode(in, precoded);
            in = precoded;
        }
        d_reversed.encode(in, out);
        for (size_t at = 0; at < out.size() && !d_offset.empty(); at += length) {
            std::ranges::transform(d_offset, out.subspan(at), &out[at], std::bit_xor{});
        }
    }
}

void polar_gr_fec_code::decode_frames(std::span<const float> llr, std::span<uint8_t> bits,
                                      const polar_decode_options& options,
                                      std::span<uint8_t> crc_ok) const
{
    const size_t length = n(), payload = k(), frames = bits.size() / payload;
    std::vector<float> without_offset;
    std::vector<uint8_t> precoded;
    for (size_t first = 0; first < frames; first += batch_frames) {
        const size_t count = std::min(batch_frames, frames - first);
        auto in = llr.subspan(first * length, count * length);
        const auto out = bits.subspan(first * payload, count * payload);
        if (!d_offset.empty()) {
            without_offset.resize(in.size());
            for (size_t at = 0; at < in.size(); at += length) {
                std::ranges::transform(
                    d_offset, in.subspan(at), &without_offset[at],
                    [](uint8_t flip, float value) { return value * float(1 - 2 * flip); });
            }
            in = without_offset;
        }
        d_reversed.decode(in, out, options);
        if (d_systematic_part) {
            precoded.assign(out.begin(), out.end());
            d_systematic_part->encode(precoded, out);
        }
    }
    std::ranges::fill(crc_ok, 1);
}

} // namespace gr::isac
