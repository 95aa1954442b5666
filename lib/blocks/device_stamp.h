// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pmt/pmt.h>

#include <cmath>
#include <optional>

namespace gr::isac
{

/// A device's time. Whole seconds stay apart from their fraction: a double is too coarse for it.
struct device_stamp {
    uint64_t seconds;
    double fraction;

    /// Tags hold a tuple, and a sink's messages a pair.
    static std::optional<device_stamp> of(const pmt::pmt_t& value)
    {
        const bool is_tuple = pmt::is_tuple(value) && pmt::length(value) == 2;
        if (!is_tuple && !pmt::is_pair(value)) {
            return std::nullopt;
        }
        const auto whole = is_tuple ? pmt::tuple_ref(value, 0) : pmt::car(value);
        const auto rest = is_tuple ? pmt::tuple_ref(value, 1) : pmt::cdr(value);
        if (!pmt::is_real(rest) || !std::isfinite(pmt::to_double(rest)) ||
            !(pmt::is_uint64(whole) || pmt::is_integer(whole))) {
            return std::nullopt;
        }
        return device_stamp{pmt::is_uint64(whole) ? pmt::to_uint64(whole)
                                                  : static_cast<uint64_t>(pmt::to_long(whole)),
                            pmt::to_double(rest)};
    }
};

} // namespace gr::isac
