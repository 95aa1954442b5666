// SPDX-License-Identifier: GPL-3.0-or-later
// Sorting networks across vectors: each lane is sorted on its own, with no shuffle or branch.
#if defined(ISAC_POLAR_SORT) == defined(HWY_TARGET_TOGGLE) // once for each instruction set
#ifdef ISAC_POLAR_SORT
#undef ISAC_POLAR_SORT
#else
#define ISAC_POLAR_SORT
#endif

#include "polar/vector/lanes-inl.h"

#include <utility>

HWY_BEFORE_NAMESPACE();
namespace gr::isac::polar::HWY_NAMESPACE
{

struct network {
    std::array<std::pair<uint8_t, uint8_t>, 191> pairs{}; // as many as 32 keys need
    size_t size = 0;

    constexpr void compare(size_t low, size_t high) { pairs[size++] = {low, high}; }
};

/// Batcher's odd-even merge sort.
constexpr network sorter(size_t keys)
{
    network net;
    for (size_t sorted = 1; sorted < keys; sorted *= 2) {
        for (size_t gap = sorted; gap > 0; gap /= 2) {
            for (size_t start = gap % sorted; start + gap < keys; start += 2 * gap) {
                for (size_t low = start; low < start + gap; ++low) {
                    if (low / (2 * sorted) == (low + gap) / (2 * sorted)) {
                        net.compare(low, low + gap);
                    }
                }
            }
        }
    }
    return net;
}

/// Sorts keys that first rise and then fall.
constexpr network bitonic_merger(size_t keys)
{
    network net;
    for (size_t gap = keys / 2; gap > 0; gap /= 2) {
        for (size_t low = 0; low < keys; ++low) {
            if (!(low & gap)) {
                net.compare(low, low + gap);
            }
        }
    }
    return net;
}

template <network (*Make)(size_t), size_t Keys>
HWY_INLINE void run_network(std::array<uvec, Keys>& keys)
{
    static constexpr network net = Make(Keys);
#pragma GCC unroll 191
    for (size_t step = 0; step < net.size; ++step) {
        const uvec low = keys[net.pairs[step].first];
        const uvec high = keys[net.pairs[step].second];
        keys[net.pairs[step].first] = hn::Min(low, high);
        keys[net.pairs[step].second] = hn::Max(low, high);
    }
}

} // namespace gr::isac::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
