// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "require.h"
#include "vector/bit_selection.h"

#include <span>

namespace gr::isac
{

/// An interleaver for any whole number of frames.
class permutation
{
public:
    static constexpr size_t max_size = 1 << 16;

    explicit permutation(const std::vector<int>& order) : d_selection(order, checked_size(order)) {}

    size_t size() const { return d_selection.size(); }

    /// out[i] = in[order[i]]
    void interleave(std::span<const uint8_t> in, std::span<uint8_t> out) const
    {
        d_selection.select({in.data(), size()}, {out.data(), size()}, in.size() / size());
    }

    /// out[order[i]] = in[i]
    void deinterleave(std::span<const float> in, std::span<float> out) const
    {
        d_selection.restore({in.data(), size()}, {out.data(), size()}, in.size() / size());
    }

private:
    static size_t checked_size(const std::vector<int>& order)
    {
        in_range<size_t>("the permutation's length", order.size(), 1, max_size);
        std::vector<bool> seen(order.size());
        for (const int place : order) {
            require(place >= 0 && place < std::ssize(order) && !seen[place],
                    "the permutation must hold each of 0 to ", order.size() - 1, " once; ", place,
                    " is repeated or out of range");
            seen[place] = true;
        }
        return order.size();
    }

    bit_selection d_selection;
};

} // namespace gr::isac
