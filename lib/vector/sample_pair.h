// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <cstring>

namespace gr::isac
{

/// Two samples, for sums, which the compiler may not reorder into vectors by itself.
using sample_pair = float __attribute__((vector_size(16)));

inline sample_pair load_pair(const sample* from)
{
    sample_pair value;
    std::memcpy(&value, from, sizeof(value));
    return value;
}

inline sample_pair twice(sample value)
{
    return sample_pair{value.real(), value.imag(), value.real(), value.imag()};
}

inline sample_pair swap_parts(sample_pair values)
{
    return sample_pair{values[1], values[0], values[3], values[2]};
}

inline sample total(sample_pair values)
{
    return {values[0] + values[2], values[1] + values[3]};
}

} // namespace gr::isac
