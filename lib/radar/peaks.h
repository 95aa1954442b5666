// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace gr::isac
{

struct peak {
    double row;
    double column;
    double power;
};

/// Powers in rows by columns. The last row lies next to the first, as Doppler bins do.
struct power_map {
    std::span<const float> cells;
    size_t rows;
    size_t columns;

    size_t wrapped(size_t cell) const { return cell % cells.size(); }

    /// Whether no neighbour is higher. Of equal ones the first counts; edge columns never do.
    bool is_peak(size_t cell) const
    {
        if (cell % columns == 0 || cell % columns == columns - 1) {
            return false;
        }
        for (const size_t middle : {cell + cells.size() - columns, cell, cell + columns}) {
            for (size_t other = wrapped(middle) - 1; other <= wrapped(middle) + 1; ++other) {
                if (cells[other] > cells[cell] || (cells[other] == cells[cell] && other < cell)) {
                    return false;
                }
            }
        }
        return true;
    }

    /// Fits a parabola to the logarithms on each axis: a windowed main lobe is nearly Gaussian.
    peak refine(size_t cell) const
    {
        const double top = cells[cell];
        double log_gain = 0;
        const auto offset = [&](double before, double after) {
            // A null beside the peak is no part of its lobe, and would inflate it without bound.
            const double down_before = -std::log(std::max(before / top, 0.01));
            const double down_after = -std::log(std::max(after / top, 0.01));
            const double curvature = down_before + down_after;
            const double shift = curvature > 0 ? (down_before - down_after) / (2 * curvature) : 0;
            log_gain += shift * (down_before - down_after) / 4;
            return shift;
        };
        const size_t row = cell / columns;
        const double down =
            offset(cells[wrapped(cell + cells.size() - columns)], cells[wrapped(cell + columns)]);
        const double across = offset(cells[cell - 1], cells[cell + 1]);
        return {static_cast<double>(row) + down, static_cast<double>(cell % columns) + across,
                top * std::exp(log_gain)};
    }
};

} // namespace gr::isac
