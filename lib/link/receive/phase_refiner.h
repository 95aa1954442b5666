// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <span>
#include <vector>

namespace gr::isac::link
{

/// Takes out the phase that each data pulse has by itself, which training pulses cannot see.
///
/// Each symbol is compared with its nearest centre. The pulses' phases are then trusted only as far
/// as they vary more than noise explains, so that wrong decisions in a weak frame cost nothing.
class phase_refiner
{
public:
    /// Without centres, it changes nothing.
    explicit phase_refiner(std::span<const sample> centres);

    void refine(std::span<sample> symbols, std::span<const float> noise_var, size_t carriers) const;

private:
    static constexpr int cells = 48; // along each axis

    float d_cells_per_unit = 0;
    std::vector<sample> d_nearest;
};

} // namespace gr::isac::link
