// SPDX-License-Identifier: GPL-3.0-or-later
#if defined(ISAC_VECTOR_TRANSPOSE) == defined(HWY_TARGET_TOGGLE) // once for each instruction set
#ifdef ISAC_VECTOR_TRANSPOSE
#undef ISAC_VECTOR_TRANSPOSE
#else
#define ISAC_VECTOR_TRANSPOSE
#endif

#include <hwy/highway.h>

#include <array>

HWY_BEFORE_NAMESPACE();
namespace gr::isac::HWY_NAMESPACE
{
namespace hn = hwy::HWY_NAMESPACE;

/// Swaps the rows and the lanes of a square.
template <class Vector, size_t Width, size_t Rounds = Width>
HWY_INLINE std::array<Vector, Width> transposed(const std::array<Vector, Width>& rows)
{
    if constexpr (Rounds == 1) {
        return rows;
    } else {
        const hn::DFromV<Vector> d;
        std::array<Vector, Width> next;
#pragma GCC unroll 8
        for (size_t index = 0; index < Width / 2; ++index) {
            next[index] = hn::ConcatEven(d, rows[2 * index + 1], rows[2 * index]);
            next[index + Width / 2] = hn::ConcatOdd(d, rows[2 * index + 1], rows[2 * index]);
        }
        return transposed<Vector, Width, Rounds / 2>(next);
    }
}

} // namespace gr::isac::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
