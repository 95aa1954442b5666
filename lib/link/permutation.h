// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "require.h"

#include <cstdint>
#include <span>
#include <vector>

namespace gr::isac
{

/// Reorders each frame of a stream: out[i] = in[order[i]].
class permutation
{
public:
    static constexpr size_t max_size = 1 << 16;

    explicit permutation(const std::vector<int>& order)
    {
        in_range<size_t>("the permutation's length", order.size(), 1, max_size);
        std::vector<bool> seen(order.size());
        for (const int place : order) {
            require(place >= 0 && place < std::ssize(order) && !seen[place],
                    "the permutation must hold each of 0 to ", order.size() - 1, " once; ", place,
                    " is repeated or out of range");
            seen[place] = true;
            d_order.push_back(static_cast<uint16_t>(place));
        }
    }

    size_t size() const { return d_order.size(); }

    permutation inverse() const
    {
        permutation result = *this;
        for (size_t place = 0; place < size(); ++place) {
            result.d_order[d_order[place]] = static_cast<uint16_t>(place);
        }
        return result;
    }

    template <typename T>
    void apply(std::span<const T> in, std::span<T> out) const
    {
        // A local view: stores of bytes could otherwise alias the vector's own pointers.
        const std::span<const uint16_t> order = d_order;
        for (size_t start = 0; start < in.size(); start += order.size()) {
#pragma GCC unroll 8
            for (size_t place = 0; place < order.size(); ++place) {
                out[start + place] = in[start + order[place]];
            }
        }
    }

private:
    std::vector<uint16_t> d_order;
};

} // namespace gr::isac
