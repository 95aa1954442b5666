// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <sstream>
#include <stdexcept>

namespace gr::isac
{

/// Throws std::invalid_argument (ValueError in Python), with `words` joined as its message.
template <typename... Words>
void require(bool holds, const Words&... words)
{
    if (!holds) [[unlikely]] {
        std::ostringstream message;
        (message << ... << words);
        throw std::invalid_argument(message.str());
    }
}

/// Returns `value`, so that a constructor can check a parameter before its members use it.
template <typename T>
T in_range(const char* name, T value, T lowest, T highest)
{
    require(value >= lowest && value <= highest, name, " must be from ", lowest, " to ", highest,
            ", not ", value);
    return value;
}

} // namespace gr::isac
