// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/detection/cfar_scan.h"

#include "vector/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "radar/detection/cfar_scan.cc"
#include <hwy/foreach_target.h>

#include "radar/lanes/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::isac::HWY_NAMESPACE
{

/// How far `width` cells are above their thresholds: only the sign counts.
///
/// The order statistic needs no sorting: a cell crosses if few enough training cells reach
/// cell / factor. Both tallies only grow, so most vectors are given up after a few of them.
template <bool Ordered>
HWY_INLINE vec headroom(const cfar_scan& scan, const float* cells)
{
    const vec level = hn::Mul(hn::LoadU(floats, cells), hn::Set(floats, 1 / scan.factor));
    const vec one = hn::Set(floats, 1);
    const auto term = [&](size_t index) HWY_ATTR {
        const vec training = hn::LoadU(floats, cells + scan.offsets[index]);
        return Ordered ? hn::IfThenZeroElse(hn::Lt(training, level), one) : training;
    };
    const size_t count = scan.offsets.size();
    vec left = Ordered ? hn::Set(floats, static_cast<float>(count - scan.rank + 1)) : level;
    size_t index = 0;
    for (; index + 16 <= count; index += 16) {
        const auto four = [&](size_t first) HWY_ATTR {
            return hn::Add(hn::Add(term(first), term(first + 1)),
                           hn::Add(term(first + 2), term(first + 3)));
        };
        left = hn::Sub(left, hn::Add(four(index), four(index + 4)));
        left = hn::Sub(left, hn::Add(four(index + 8), four(index + 12)));
        if (hn::AllFalse(floats, hn::Gt(left, hn::Zero(floats)))) {
            return left;
        }
    }
    for (; index < count; ++index) {
        left = hn::Sub(left, term(index));
    }
    return left;
}

std::vector<uint32_t> scan_map(const cfar_scan& scan)
{
    std::vector<uint32_t> found;
    for (size_t row = 0; row < scan.rows; ++row) {
        for (size_t column = 0; column < scan.columns; column += width) {
            const float* cells = scan.cells + row * scan.pitch + column;
            const vec left =
                scan.rank > 0 ? headroom<true>(scan, cells) : headroom<false>(scan, cells);
            if (hn::AllFalse(floats, hn::Gt(left, hn::Zero(floats)))) {
                continue;
            }
            lane_values values;
            hn::StoreU(left, floats, values.data());
            for (size_t lane = 0; lane < std::min(width, scan.columns - column); ++lane) {
                if (values[lane] > 0) {
                    found.push_back(row * scan.columns + column + lane);
                }
            }
        }
    }
    return found;
}

} // namespace gr::isac::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::isac
{

HWY_EXPORT(scan_map);

std::vector<uint32_t> scan_for_crossings(const cfar_scan& scan)
{
    return HWY_DYNAMIC_DISPATCH(scan_map)(scan);
}

} // namespace gr::isac
#endif
