// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples.h"

#include <span>

namespace gr::isac::link
{

/// A phase that is linear over the carriers: `phase` at carrier 0, and `tilt` more at each next.
struct alignment {
    double phase = 0;
    double tilt = 0;

    /// exp(j·that phase) for each carrier, from the lowest frequency up.
    void fill(std::span<sample> carriers) const;

    alignment operator+(alignment other) const { return {phase + other.phase, tilt + other.tilt}; }
    alignment operator-(alignment other) const { return {phase - other.phase, tilt - other.tilt}; }
};

/// Σ response[k + 1]·conj(response[k]). Its angle is the tilt of the response's mean delay.
sample neighbour_correlation(std::span<const sample> response);

/// The alignment that turns `reference` most nearly into `measured`, and takes it out of
/// `measured`. With `coarse`, it finds delays of up to 4 / bandwidth; without, only small ones.
alignment align(std::span<sample> measured, std::span<const sample> reference, bool coarse);

} // namespace gr::isac::link
