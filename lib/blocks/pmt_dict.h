// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pmt/pmt.h>

#include <initializer_list>

namespace gr::isac
{

/// A dictionary of distinct keys, without the search that dict_add makes for each.
inline pmt::pmt_t dict_of(std::initializer_list<std::pair<const char*, pmt::pmt_t>> entries,
                          pmt::pmt_t rest = pmt::make_dict())
{
    for (const auto& [key, value] : entries) {
        rest = pmt::acons(pmt::intern(key), value, rest);
    }
    return rest;
}

} // namespace gr::isac
