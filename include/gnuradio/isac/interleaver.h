// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/isac/api.h>

namespace gr::isac
{

/// Reorders each frame of bits: out[i] = in[permutation[i]]. Tags stay where they are.
class ISAC_API interleaver : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<interleaver>;

    static sptr make(const std::vector<int>& permutation);
};

/// Undoes the interleaver of the same permutation, on LLRs.
class ISAC_API deinterleaver : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<deinterleaver>;

    static sptr make(const std::vector<int>& permutation);
};

} // namespace gr::isac
