// SPDX-License-Identifier: GPL-3.0-or-later
// The nodes that are closed in one step. Their LLRs are L runs of `Size` vectors, by frame.
#if defined(ISAC_POLAR_NODES) == defined(HWY_TARGET_TOGGLE) // once for each instruction set
#ifdef ISAC_POLAR_NODES
#undef ISAC_POLAR_NODES
#else
#define ISAC_POLAR_NODES
#endif

#include "polar/vector/paths-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::isac::polar::HWY_NAMESPACE
{

/// What a node of up to one word decided.
template <size_t L>
struct outcome {
    row<L> bits;
    row<L> parents; ///< of each path, among those that entered the node
};

/// What deciding 0 costs.
HWY_INLINE uvec penalty_of(ivec llr)
{
    return as_unsigned(hn::Zero(di) - hn::Min(llr, hn::Zero(di)));
}

template <size_t L>
class node_closer
{
public:
    void reset()
    {
        if constexpr (L > 1) {
            d_list.reset();
        }
        d_parities.fill(all(0));
    }

    const row<L>& metrics() const { return d_list.metrics(); }

    static HWY_INLINE void keep_paths(row<L>& parents)
    {
        for (size_t v = 0; v < L; ++v) {
            parents[v] = path_list<L>::unmoved(v);
        }
    }

    HWY_INLINE void frozen(const ivec* llr, size_t size)
    {
        if constexpr (L > 1) {
            row<L> penalties;
            for (size_t v = 0; v < L; ++v, llr += size) {
                uvec sum = penalty_of(llr[0]);
                for (size_t i = 1; i < size; ++i) {
                    sum = hn::SaturatedAdd(sum, penalty_of(llr[i]));
                }
                penalties[v] = sum;
            }
            penalise(penalties);
        }
    }

    template <size_t Size>
    HWY_INLINE void repetition(const ivec* llr, outcome<L>& out)
    {
        row<L> likelier;
        row<L> penalties;
        row<L> costs;
#pragma GCC unroll 1
        for (size_t v = 0; v < L; ++v, llr += Size) {
            uvec if_zero = all(0);
            uvec if_one = all(0);
            for (size_t i = 0; i < Size; ++i) {
                const ivec positive = hn::Max(llr[i], hn::Zero(di));
                if_zero = hn::SaturatedAdd(if_zero, as_unsigned(positive - llr[i]));
                if_one = hn::SaturatedAdd(if_one, as_unsigned(positive));
            }
            penalties[v] = hn::Min(if_zero, if_one);
            costs[v] = hn::Max(if_zero, if_one) - penalties[v];
            likelier[v] = hn::VecFromMask(du, penalties[v] == if_zero) ^ all(0xFFFF);
        }
        if constexpr (L == 1) {
            out.bits[0] = likelier[0] & all((1U << Size) - 1);
        } else {
            if (Size > 1) {
                penalise(penalties);
            }
            decide(likelier, costs, Size, out);
        }
    }

    /// An uncoded node, or one of even weight: take the signs, then try flipping the weakest.
    template <size_t Size, bool Even>
    HWY_INLINE void nearly_uncoded(const ivec* llr, outcome<L>& out)
    {
        row<L> penalties;
#pragma GCC unroll 1
        for (size_t v = 0; v < L; ++v, llr += Size) {
            uvec bits = all(0);
            uvec odd = all(0);
            uvec weakest = all(0xFFFF);
            for (size_t i = 0; i < Size; ++i) {
                const uvec one = sign_mask(llr[i]);
                bits |= one & all(1U << i);
                odd ^= one;
                const uvec size = hn::Min(as_unsigned(hn::Abs(llr[i])), all(0x0FFF));
                const uvec rank = hn::ShiftLeft<4>(size) | all(i);
                weakest = hn::Min(weakest, rank);
                if (L > 1) {
                    d_ranks[v * Size + i] = rank;
                }
            }
            if constexpr (Even) {
                d_balance_bit[v] = bit_of(weakest);
                bits ^= d_balance_bit[v] & odd;
                penalties[v] = size_of(weakest) & odd;
                d_balance_cost[v] = (size_of(weakest) ^ odd) - odd;
            }
            out.bits[v] = bits;
            if (L > 1) {
                d_weakest[v] = weakest;
            }
        }
        if constexpr (L > 1) {
            if (Even) {
                penalise(penalties);
            }
            keep_paths(out.parents);
            // A survivor can differ from the signs only in the L - 1 weakest free bits.
            for (size_t flip = 0; flip < std::min(L - 1, Size - Even); ++flip) {
                if (Even || flip > 0) {
                    next_weakest<Size>();
                }
                if (!try_flip<Even>(out)) {
                    break;
                }
            }
        }
    }

    /// Enters the data bit that was just decided into the parity checks' shift register.
    HWY_NOINLINE void note_data_bit(size_t position, const outcome<L>& decided)
    {
        const row<L> before = d_parities;
        for (size_t v = 0; v < L; ++v) {
            d_parities[v] = inherit<L>(decided.parents, v)(before.data()) ^
                            (decided.bits[v] & all(1)) * all(1U << position % parity_period);
        }
    }

    HWY_NOINLINE void parity_check(size_t position, const ivec* llr, outcome<L>& out)
    {
        std::array<ivec, L> agreement;
        for (size_t v = 0; v < L; ++v) {
            const auto one = hn::TestBit(d_parities[v], all(1U << position % parity_period));
            out.bits[v] = hn::IfThenElseZero(one, all(1));
            agreement[v] = hn::IfThenElse(hn::RebindMask(di, one),
                                          hn::SaturatedSub(hn::Zero(di), llr[v]), llr[v]);
        }
        frozen(agreement.data(), 1);
        keep_paths(out.parents);
    }

private:
    // A rank is an LLR's magnitude, and below it 4 bits for its place in the node.
    static HWY_INLINE uvec size_of(uvec rank) { return hn::ShiftRight<4>(rank); }
    static HWY_INLINE uvec bit_of(uvec rank) { return power_of_two(rank & all(15)); }

    HWY_NOINLINE void penalise(const row<L>& penalties) { d_list.penalise(penalties); }

    HWY_NOINLINE void decide(const row<L>& likelier, const row<L>& costs, size_t size,
                             outcome<L>& out)
    {
        row<L> flipped;
        d_list.template fork<false>(costs, out.parents, flipped);
        for (size_t v = 0; v < L; ++v) {
            out.bits[v] =
                (inherit<L>(out.parents, v)(likelier.data()) ^ flipped[v]) & all((1U << size) - 1);
        }
    }

    template <size_t Size>
    HWY_INLINE void next_weakest()
    {
#pragma GCC unroll 1
        for (size_t v = 0; v < L; ++v) {
            // Ranks are distinct, and those already taken wrap round to the top.
            const uvec from = d_weakest[v] + all(1);
            uvec gap = d_ranks[v * Size] - from;
            for (size_t i = 1; i < Size; ++i) {
                gap = hn::Min(gap, d_ranks[v * Size + i] - from);
            }
            d_weakest[v] = from + gap;
        }
    }

    /// Forks on the bit in d_weakest. False if no path took it, as none will a stronger one.
    template <bool Even>
    HWY_NOINLINE bool try_flip(outcome<L>& out)
    {
        row<L> costs;
        row<L> ranks;
        for (size_t v = 0; v < L; ++v) {
            ranks[v] = inherit<L>(out.parents, v)(d_weakest.data());
            costs[v] = Even ? size_of(ranks[v]) + d_balance_cost[v] : size_of(ranks[v]);
        }
        row<L> parents;
        row<L> flipped;
        if (!d_list.template fork<true>(costs, parents, flipped)) {
            return false;
        }

        // A frame's paths may span several vectors, which must all be read before one is written.
        constexpr size_t span = std::max<size_t>(1, L / block_lanes);
        for (size_t first = 0; first < L; first += span) {
            row<span> bits, origins, balance_bit, balance_cost;
            for (size_t i = 0, v = first; i < span; ++i, ++v) {
                const inherit<L> from(parents, v);
                uvec change = bit_of(from(ranks.data()));
                if constexpr (Even) {
                    balance_bit[i] = from(d_balance_bit.data());
                    balance_cost[i] = (from(d_balance_cost.data()) ^ flipped[v]) - flipped[v];
                    change |= balance_bit[i];
                }
                bits[i] = from(out.bits.data()) ^ (change & flipped[v]);
                origins[i] = from(out.parents.data());
            }
            for (size_t i = 0, v = first; i < span; ++i, ++v) {
                out.bits[v] = bits[i];
                out.parents[v] = origins[i];
                if constexpr (Even) {
                    d_balance_bit[v] = balance_bit[i];
                    d_balance_cost[v] = balance_cost[i];
                }
            }
        }
        return true;
    }

    path_list<L> d_list;
    row<L> d_parities;

    // Of the paths as they entered the node.
    std::array<uvec, L * word_bits> d_ranks;
    row<L> d_weakest;

    // To keep the weight even, each flip also flips the weakest bit, at this (signed) cost.
    row<L> d_balance_bit;
    row<L> d_balance_cost;
};

} // namespace gr::isac::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
