// SPDX-License-Identifier: GPL-3.0-or-later
#include "polar/plan.h"

#include "polar/crc.h"

#include <bit>

namespace gr::isac::polar
{

namespace
{

std::vector<uint16_t> packed(const std::vector<uint8_t>& bits)
{
    std::vector<uint16_t> words(words_in(bits.size()));
    for (size_t at = 0; at < bits.size(); ++at) {
        words[at / word_bits] |= bits[at] << at % word_bits;
    }
    return words;
}

std::vector<run> find_runs(const plan& code)
{
    std::vector<run> runs;
    for (size_t word = 0; word < words_in(code.k); ++word) {
        const uint16_t* positions = &code.data_positions[start_of(word, code.k)];
        for (size_t bit = 0; bit < std::min(word_bits, code.k); ++bit) {
            const size_t at = positions[bit];
            if (bit == 0 || at % word_bits == 0 || at != positions[bit - 1] + 1U) {
                runs.push_back({static_cast<uint8_t>(word), static_cast<uint8_t>(bit),
                                static_cast<uint8_t>(at / word_bits),
                                static_cast<uint8_t>(at % word_bits), 0});
            }
            runs.back().mask = 2 * runs.back().mask + 1;
        }
    }
    return runs;
}

void add_crc_bits(plan& code)
{
    for (size_t crc_bit = code.k; crc_bit < code.data_positions.size(); ++crc_bit) {
        std::vector<uint8_t> mask(code.n);
        for (size_t bit = 0; bit <= crc_bit; ++bit) {
            mask[code.data_positions[bit]] =
                (code.syndrome_terms[bit] & code.syndrome_terms[crc_bit]) != 0;
        }
        code.check_bits.push_back({code.data_positions[crc_bit], packed(mask)});

        // The transposed polar transform turns a check on u into one on the codeword.
        for (size_t half = 1; half < code.n; half *= 2) {
            for (size_t at = 0; at < code.n; ++at) {
                if (at & half) {
                    mask[at] ^= mask[at - half];
                }
            }
        }
        code.crc_masks.push_back(packed(mask));
    }
}

void add_parity_checks(plan& code)
{
    for (size_t position = 0; position < code.n; ++position) {
        if (code.roles[position] != role::parity_check) {
            continue;
        }
        std::vector<uint8_t> mask(code.n);
        for (size_t at = position % parity_period; at < position; at += parity_period) {
            mask[at] = code.roles[at] == role::data;
        }
        code.check_bits.push_back({position, packed(mask)});
    }
}

/// The kind of a node of `size` bits, from those of its children.
node_kind merged(node_kind left, node_kind right, size_t size, bool bit_by_bit)
{
    using enum node_kind;
    const bool left_frozen = left == frozen || left == skipped;
    if (left_frozen && right == frozen) {
        return frozen;
    }
    if (size > word_bits) {
        return split;
    }
    if (left_frozen && right == repetition) {
        return repetition;
    }
    if (bit_by_bit) {
        return split;
    }
    // A data leaf is a repetition of one, and a repetition of two has even weight.
    if (left == repetition && right == repetition && size == 2) {
        return uncoded;
    }
    if (left == repetition && right == uncoded && size == 4) {
        return even_weight;
    }
    return (left == even_weight || left == uncoded) && right == uncoded ? left : split;
}

} // namespace

plan::plan(std::vector<role> roles_of_u, size_t payload_bits, polar_crc crc_type)
    : n(roles_of_u.size()), k(payload_bits), crc(crc_type), roles(std::move(roles_of_u)),
      has_parity_checks(std::ranges::count(roles, role::parity_check) > 0),
      syndrome_terms(polar::syndrome_terms(crc, k)),
      most_erasures(crc == polar_crc::none ? n : n - k - length_of(crc))
{
    for (size_t at = 0; at < n; ++at) {
        if (roles[at] == role::data) {
            data_positions.push_back(at);
        }
    }
    kinds = classify({});
    runs = find_runs(*this);
    add_crc_bits(*this);
    add_parity_checks(*this);
}

std::vector<node_kind> plan::classify(std::span<const float> weights) const
{
    using enum node_kind;
    std::vector<node_kind> tree(2 * n - 1);
    for (size_t at = 0; at < n; ++at) {
        tree[n - 1 + at] = at < data_positions.front() ? skipped
                           : roles[at] == role::data   ? repetition
                           : roles[at] == role::frozen ? frozen
                                                       : parity_check;
    }
    for (size_t node = n - 1; node-- > 0;) {
        const node_kind left = tree[2 * node + 1];
        const node_kind right = tree[2 * node + 2];
        if (right == skipped) {
            tree[node] = skipped;
        } else if (!weights.empty() && weights[node] != 1 && left != skipped) {
            tree[node] = split; // the shortcuts hold for plain min-sum only
        } else {
            tree[node] = merged(left, right, n / std::bit_floor(node + 1), has_parity_checks);
        }
    }
    return tree;
}

} // namespace gr::isac::polar
