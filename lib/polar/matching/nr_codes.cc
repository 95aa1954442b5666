// SPDX-License-Identifier: GPL-3.0-or-later
// The codes of TS 38.212. Numbers in comments are its clauses; in one codeword, `info` is its K
// (payload and CRC), `e` its E and `n` its N.
#include <gnuradio/isac/polar_matched_code.h>

#include "require.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace gr::isac
{

namespace
{

constexpr int longest_mother = 1024;

int divide_up(int dividend, int divisor)
{
    return (dividend + divisor - 1) / divisor;
}

int power_of_two_from(int value)
{
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(value)));
}

// 5.3.1
int mother_length(int info, int e)
{
    const int above = power_of_two_from(e);
    const bool repeat_a_little = 16 * e <= 9 * above && 16 * info < 9 * e;
    return std::clamp(std::min(repeat_a_little ? above / 2 : above, power_of_two_from(8 * info)),
                      32, longest_mother);
}

bool is_shortened(int n, int info, int e)
{
    return e < n && 16 * info > 7 * e;
}

// 5.4.1.1 and 5.4.1.2: the sub-block interleaver and the circular buffer.
std::vector<int> selected_positions(int n, int info, int e)
{
    constexpr std::array<int, 32> sub_blocks{0,  1,  2,  4,  3,  5,  6,  7,  8,  16, 9,
                                             17, 10, 18, 11, 19, 12, 20, 13, 21, 14, 22,
                                             15, 23, 24, 25, 26, 28, 27, 29, 30, 31};
    const int width = n / 32;
    const int start = e < n && !is_shortened(n, info, e) ? n - e : 0;
    std::vector<int> positions;
    for (int at = start; at < start + e; ++at) {
        positions.push_back(sub_blocks[at % n / width] * width + at % width);
    }
    return positions;
}

// 5.4.1.3: written into a triangle by rows, and read by columns.
std::vector<int> channel_interleaved(const std::vector<int>& values)
{
    size_t side = 0;
    while (side * (side + 1) / 2 < values.size()) {
        ++side;
    }
    std::vector<int> interleaved;
    for (size_t column = 0; column < side; ++column) {
        for (size_t at = column, row_length = side; row_length > column && at < values.size();
             at += row_length--) {
            interleaved.push_back(values[at]);
        }
    }
    return interleaved;
}

// 5.4.1.1: the positions that may carry bits, least reliable first.
std::vector<int> usable_positions(int n, int info, const std::vector<int>& sent)
{
    const int e = static_cast<int>(sent.size());
    std::vector<bool> usable(n);
    for (const int position : sent) {
        usable[position] = true;
    }
    if (e < n && !is_shortened(n, info, e)) {
        std::fill_n(usable.begin(),
                    4 * e >= 3 * n ? divide_up(3 * n - 2 * e, 4) : divide_up(9 * n - 4 * e, 16),
                    false);
    }
    std::vector<int> order = polar_reliability_order(n);
    std::erase_if(order, [&](int position) { return !usable[position]; });
    return order;
}

// 5.3.1.2 and 6.3.1.3.1: the three parity checks among `active`, which is least reliable first.
std::vector<int> parity_positions(std::span<const int> active, int info, int e)
{
    std::vector<int> positions(active.begin(), active.begin() + 3);
    if (e - info + 3 > 192) { // the most reliable of the lightest rows of G
        positions.back() =
            *std::ranges::min_element(active.rbegin(), active.rend() - 3, {}, [](int position) {
                return std::popcount(static_cast<unsigned>(position));
            });
    }
    return positions;
}

polar_code mother_code(int n, int payload, polar_crc crc, int parity_checks,
                       const std::vector<int>& sent)
{
    const int info = payload + static_cast<int>(length_of(crc));
    const std::vector<int> usable = usable_positions(n, info, sent);
    require(std::ssize(usable) >= info + parity_checks, sent.size(), " bits cannot carry ", info);
    const auto active = std::span(usable).last(info + parity_checks);
    std::vector<int> frozen(n);
    std::iota(frozen.begin(), frozen.end(), 0);
    std::erase_if(frozen, [&](int position) { return std::ranges::count(active, position) > 0; });
    return {n, payload, crc, frozen,
            parity_checks ? parity_positions(active, info, static_cast<int>(sent.size()))
                          : std::vector<int>{}};
}

// 5.2.1 and 6.3.1.5: `k` bits in `frame_bits`, shared equally among the codewords.
polar_frame_layout split(int k, int frame_bits, int codewords)
{
    return {.sent = {},
            .codewords = codewords,
            .payload_fill = divide_up(k, codewords) * codewords - k,
            .frame_fill = frame_bits % codewords};
}

} // namespace

std::shared_ptr<polar_matched_code> polar_matched_code::nr_uplink(int k, int e)
{
    require(k >= 12 && k <= 1706, "k must be from 12 to 1706 in the 5G uplink, not ", k);
    const polar_crc crc = k < 20 ? polar_crc::crc6 : polar_crc::crc11;
    const int crc_bits = static_cast<int>(length_of(crc)), parity_checks = k < 20 ? 3 : 0;
    const int fewest_codewords = k >= 1013 ? 2 : 1;
    const int lowest =
        fewest_codewords * (divide_up(k, fewest_codewords) + crc_bits + parity_checks);
    const int highest = k >= 360 ? 2 * 8192 + 1 : 8192;
    require(e >= lowest && e <= highest, "e must be from ", lowest, " to ", highest, " for k = ", k,
            " in the 5G uplink, not ", e);

    const int codewords = k >= 360 && e >= 1088 ? 2 : fewest_codewords;
    const int payload = divide_up(k, codewords), info = payload + crc_bits, each = e / codewords;
    const int n = mother_length(info, each);
    polar_frame_layout layout = split(k, e, codewords);
    layout.sent = channel_interleaved(selected_positions(n, info, each));
    layout.shortened = is_shortened(n, info, each);
    return std::make_shared<polar_matched_code>(
        mother_code(n, payload, crc, parity_checks, layout.sent), layout);
}

std::shared_ptr<polar_matched_code> polar_matched_code::for_pulse(int coded_bits, int k,
                                                                  polar_crc crc)
{
    in_range("coded_bits", coded_bits, 16, 1 << 20);
    const int codewords = divide_up(coded_bits, longest_mother), each = coded_bits / codewords;
    const int crc_bits = static_cast<int>(length_of(crc));
    require(each > crc_bits, coded_bits, " bits leave no room for a payload beside ", name_of(crc));
    require(k >= 1 && k <= codewords * (each - crc_bits), "the payload must be from 1 to ",
            codewords * (each - crc_bits), " bits in a pulse of ", coded_bits, " with crc ",
            name_of(crc), ", not ", k);

    const int payload = divide_up(k, codewords), info = payload + crc_bits;
    const int n = power_of_two_from(each) == each ? each : mother_length(info, each);
    polar_frame_layout layout = split(k, coded_bits, codewords);
    if (n == each) {
        layout.sent.resize(n);
        std::iota(layout.sent.begin(), layout.sent.end(), 0);
    } else {
        // Each pass over the codeword goes in ascending order, and so moves in long runs.
        layout.sent = selected_positions(n, info, each);
        for (int pass = 0; pass < each; pass += n) {
            std::ranges::sort(std::span(layout.sent).subspan(pass, std::min(n, each - pass)));
        }
    }
    layout.shortened = is_shortened(n, info, each);
    return std::make_shared<polar_matched_code>(mother_code(n, payload, crc, 0, layout.sent),
                                                layout);
}

} // namespace gr::isac
