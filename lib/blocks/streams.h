// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/io_signature.h>
#include <pmt/pmt.h>

namespace gr::isac
{

/// From `fewest` to `most` streams of T.
template <typename T>
io_signature::sptr streams(int fewest = 1, int most = 1)
{
    return io_signature::make(fewest, most, sizeof(T));
}

/// The key of the tag that gives the noise variance of a stream's items from there on.
inline const pmt::pmt_t& noise_var_key()
{
    static const pmt::pmt_t key = pmt::intern("isac_noise_var");
    return key;
}

} // namespace gr::isac
