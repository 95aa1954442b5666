// SPDX-License-Identifier: GPL-3.0-or-later
// The L paths of every frame of a batch, and the choice of which ones survive.
//
// One value for each path of each frame fills L vectors, in one of two layouts:
// - by frame: a frame's paths are neighbouring lanes, so that one byte shuffle reorders them.
//   LLRs and bits are kept this way.
// - by path: vector p holds path p of every frame, so that sorting needs no shuffle. Metrics are
//   kept this way.
#if defined(ISAC_POLAR_PATHS) == defined(HWY_TARGET_TOGGLE) // once for each instruction set
#ifdef ISAC_POLAR_PATHS
#undef ISAC_POLAR_PATHS
#else
#define ISAC_POLAR_PATHS
#endif

#include "polar/vector/sort-inl.h"

#include <bit>

HWY_BEFORE_NAMESPACE();
namespace gr::isac::polar::HWY_NAMESPACE
{

template <size_t L>
using row = std::array<uvec, L>;

/// Each round rotates the binary digits of (vector, lane within its block) left by one.
template <size_t Rounds, size_t L>
HWY_INLINE row<L> interleaved(const row<L>& in)
{
    if constexpr (Rounds == 0 || L == 1) {
        return in;
    } else {
        row<L> out;
#pragma GCC unroll 16
        for (size_t v = 0; v < L / 2; ++v) {
            out[2 * v] = hn::InterleaveLower(du, in[v], in[v + L / 2]);
            out[2 * v + 1] = hn::InterleaveUpper(du, in[v], in[v + L / 2]);
        }
        return interleaved<Rounds - 1>(out);
    }
}

template <size_t L>
HWY_INLINE row<L> by_path(const row<L>& by_frame)
{
    return interleaved<std::countr_zero(block_lanes)>(by_frame);
}

template <size_t L>
HWY_INLINE row<L> by_frame(const row<L>& by_path)
{
    return interleaved<std::countr_zero(L)>(by_path);
}

/// The two byte indices with which a shuffle fetches a lane.
HWY_INLINE uvec bytes_of(uvec lane)
{
    return lane * all(0x0202) + all(0x0100);
}

HWY_INLINE uvec lane_in_block()
{
    return hn::Iota(du, 0) & all(block_lanes - 1);
}

/// Gives each path in vector `v` its parent's value. Paths are never copied: a node reports their
/// parents, as byte indices, and older values are fetched through those when they are next read.
template <size_t L>
class inherit
{
public:
    HWY_INLINE inherit(const row<L>& parents, size_t v) : d_first(v / sources * sources)
    {
        for (size_t source = 0; source < sources; ++source) {
            d_bytes[source] = parents[v] ^ all(source * 0x1010);
            if constexpr (sources > 1) { // zero what lies in another vector
                d_bytes[source] |= sign_mask(as_signed(all(0x0F0F) - d_bytes[source]));
            }
        }
    }

    /// Vector v of the row is `values[v * stride]`.
    template <class V>
    HWY_INLINE V operator()(const V* values, size_t stride = 1) const
    {
        values += d_first * stride;
        if constexpr (L == 1) {
            return *values;
        }
        const hn::DFromV<V> d;
        V fetched = hn::TableLookupBytesOr0(*values, hn::BitCast(d, d_bytes[0]));
        for (size_t source = 1; source < sources; ++source) {
            fetched |=
                hn::TableLookupBytesOr0(values[source * stride], hn::BitCast(d, d_bytes[source]));
        }
        return fetched;
    }

private:
    /// How many vectors one frame's paths take up.
    static constexpr size_t sources = std::max<size_t>(1, L / block_lanes);

    size_t d_first;
    std::array<uvec, sources> d_bytes;
};

/// The paths' metrics. Arguments and results are laid out by frame, unless they say otherwise.
template <size_t L>
class path_list
{
public:
    static constexpr int parent_bits = std::countr_zero(L);
    static constexpr size_t worst_metric = 0x0FF8;

    /// One live path.
    void reset()
    {
        d_metrics.fill(all(worst_metric));
        d_metrics[0] = all(0);
        d_sorted = true;
    }

    /// The parents of paths that stayed as they were.
    static HWY_INLINE uvec unmoved(size_t v)
    {
        return bytes_of(lane_in_block() + all(v * block_lanes % L));
    }

    HWY_INLINE void penalise(const row<L>& penalties)
    {
        const row<L> penalty = by_path(penalties);
        uvec best = all(0xFFFF);
        for (size_t path = 0; path < L; ++path) {
            d_metrics[path] = hn::SaturatedAdd(d_metrics[path], penalty[path]);
            best = hn::Min(best, d_metrics[path]);
        }
        for (uvec& metric : d_metrics) {
            metric = hn::Min(metric - best, all(worst_metric));
        }
        d_sorted = false;
    }

    /// Offers each path a flip at a cost, and keeps the best L of the 2L. `flipped` becomes all
    /// ones for the survivors that took it.
    ///
    /// If `MaySkip`, and no frame's list would change, it returns false and sets nothing. A frame
    /// cannot tell whether its neighbours prevented that.
    template <bool MaySkip>
    HWY_INLINE bool fork(const row<L>& costs, row<L>& parents, row<L>& flipped)
    {
        row<L> flips = by_path(costs);
        uvec best_flip = all(0xFFFF);
        for (size_t path = 0; path < L; ++path) {
            flips[path] = hn::SaturatedAdd(flips[path], d_metrics[path]);
            best_flip = hn::Min(best_flip, flips[path]);
        }
        if (MaySkip && d_sorted &&
            hn::AllTrue(du, hn::SaturatedSub(d_metrics[L - 1], best_flip) == all(0))) {
            return false;
        }
        keep_best(flips, parents, flipped);
        return true;
    }

    /// By path; 0 for the best.
    const row<L>& metrics() const { return d_metrics; }

private:
    /// A sort key is a metric, then whether the path took the flip, then its parent. Above L = 8
    /// that leaves the metric fewer than its 12 bits, so it goes in steps of 8 from this value on.
    static constexpr size_t coarse_from = L == 16 ? 1536 : 576;

    static HWY_INLINE uvec key(uvec metric, size_t origin)
    {
        if constexpr (L > 8) {
            metric = hn::Min(metric, hn::ShiftRight<3>(metric) + all(coarse_from / 8 * 7));
        }
        return hn::ShiftLeft<parent_bits + 1>(metric) | all(origin);
    }

    static HWY_INLINE uvec metric_in(uvec key)
    {
        const uvec steps = hn::ShiftRight<parent_bits + 1>(key);
        if constexpr (L > 8) {
            return hn::Max(steps, hn::SaturatedSub(hn::ShiftLeft<3>(steps), all(coarse_from * 7)));
        }
        return steps;
    }

    HWY_NOINLINE void keep_best(const row<L>& flip_metrics, row<L>& parents, row<L>& flipped)
    {
        row<L> keys;
        row<L> flips;
#pragma GCC unroll 32
        for (size_t path = 0; path < L; ++path) {
            flips[path] = key(hn::Min(flip_metrics[path], all(worst_metric)), L + path);
        }
        run_network<sorter>(flips);
#pragma GCC unroll 32
        for (size_t path = 0; path < L; ++path) {
            keys[path] = key(d_metrics[path], path);
        }
        if (!d_sorted) {
            run_network<sorter>(keys);
        }
#pragma GCC unroll 32
        for (size_t path = 0; path < L; ++path) {
            keys[path] = hn::Min(keys[path], flips[L - 1 - path]);
        }
        run_network<bitonic_merger>(keys);
        d_sorted = true;

#pragma GCC unroll 32
        for (size_t path = 0; path < L; ++path) {
            d_metrics[path] = metric_in(keys[path]);
        }
        keys = by_frame(keys);
        const uvec first_path = bytes_of(hn::AndNot(all(L - 1), lane_in_block()));
#pragma GCC unroll 32
        for (size_t v = 0; v < L; ++v) {
            parents[v] = (keys[v] & all(L - 1)) * all(0x0202) + first_path;
            flipped[v] = sign_mask(as_signed(hn::ShiftLeft<15 - parent_bits>(keys[v])));
        }
    }

    row<L> d_metrics;
    bool d_sorted;
};

} // namespace gr::isac::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
