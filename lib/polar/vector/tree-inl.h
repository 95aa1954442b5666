// SPDX-License-Identifier: GPL-3.0-or-later
// The walk through the decoding tree, for one batch of frames.
#if defined(ISAC_POLAR_TREE) == defined(HWY_TARGET_TOGGLE) // once for each instruction set
#ifdef ISAC_POLAR_TREE
#undef ISAC_POLAR_TREE
#else
#define ISAC_POLAR_TREE
#endif

#include "polar/vector/nodes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::isac::polar::HWY_NAMESPACE
{

/// The LLRs of the XORs of bits `half` apart, by min-sum.
template <size_t Count>
HWY_INLINE void to_left(const ivec* llr, size_t half, ivec* child)
{
    for (size_t i = 0; i < Count; ++i) {
        const ivec a = llr[i];
        const ivec b = llr[half + i];
        child[i] = hn::Max(hn::Min(a, b), hn::SaturatedSub(hn::Zero(di), hn::Max(a, b)));
    }
}

/// The LLRs of bits that are known to repeat `half` apart.
template <size_t Count>
HWY_INLINE void to_right_of_zeros(const ivec* llr, size_t half, ivec* child)
{
    for (size_t i = 0; i < Count; ++i) {
        child[i] = hn::SaturatedAdd(llr[i], llr[half + i]);
    }
}

/// The LLR of the second bit, once their XOR is known to be bit `i` of `word`.
HWY_INLINE ivec bit_node(ivec a, ivec b, uvec word, size_t i)
{
    return hn::IfThenElse(hn::RebindMask(di, hn::TestBit(word, all(1U << i))),
                          hn::SaturatedSub(b, a), hn::SaturatedAdd(b, a));
}

inline HWY_NOINLINE void scale(std::span<ivec> llr, float weight)
{
    const int whole = static_cast<int>(weight);
    const ivec fraction =
        hn::Set(di, static_cast<int16_t>((weight - static_cast<float>(whole)) * 0x8000));
    for (ivec& value : llr) {
        ivec scaled = hn::MulFixedPoint15(value, fraction);
        for (int i = 0; i < whole; ++i) {
            scaled = hn::SaturatedAdd(scaled, value);
        }
        value = scaled;
    }
}

/// A node's LLRs are `runs` runs of `size` vectors. There are L runs, laid out by frame, or, until
/// the first data bit is decided, a single one that all paths share, with a frame in each lane.
template <size_t L>
class alignas(64) tree_walker
{
public:
    /// Where the channel's LLRs go.
    std::span<ivec> root(size_t n) { return {shared_llr(n), n}; }

    void walk(const job& work)
    {
        d_n = work.code.n;
        d_kinds = work.kinds.data();
        d_weights = work.weights;
        d_has_parity_checks = work.code.has_parity_checks;
        d_closer.reset();
        row<L> parents;
        prepare_left_descendants(0, d_n, true, 0);
        any_node(0, d_n, true, d_words.data(), parents);
    }

    /// Word w of each path's codeword, by frame.
    std::span<row<L>> codewords() { return {d_words.data(), words_in(d_n)}; }

    const row<L>& metrics() const { return d_closer.metrics(); }

private:
    ivec* shared_llr(size_t size) { return &d_shared_llr[size]; }
    ivec* path_llr(size_t size) { return L == 1 ? shared_llr(size) : &d_path_llr[size * L]; }

    bool needs_llr(size_t node) const
    {
        return d_kinds[node] != node_kind::skipped && (L > 1 || d_kinds[node] != node_kind::frozen);
    }

    bool all_zero(size_t node) const
    {
        return d_kinds[node] == node_kind::skipped || d_kinds[node] == node_kind::frozen;
    }

    ivec* llr_run(size_t size, bool shared, size_t run)
    {
        return shared ? shared_llr(size) : path_llr(size) + run * size;
    }

    HWY_INLINE void weigh(size_t node, std::span<ivec> left_llr) const
    {
        if (!d_weights.empty() && d_weights[node] != 1) {
            scale(left_llr, d_weights[node]);
        }
    }

    /// Follows one run of a large node's fresh LLRs down to the left while it is in the cache.
    HWY_NOINLINE void prepare_left_descendants(size_t node, size_t size, bool shared, size_t run)
    {
        for (; size > word_bits && !all_zero(node) && needs_llr(2 * node + 1); size /= 2) {
            const ivec* llr = llr_run(size, shared, run);
            ivec* child = llr_run(size / 2, shared, run);
            for (size_t at = 0; at < size / 2; at += word_bits) {
                to_left<word_bits>(llr + at, size / 2, child + at);
            }
            weigh(node, {child, size / 2});
            node = 2 * node + 1;
        }
    }

    /// The shuffle that gives the paths in vector `v` their frames' shared value.
    static HWY_INLINE ivec spreader(size_t v)
    {
        return as_signed(bytes_of(
            hn::ShiftRight<path_list<L>::parent_bits>(lane_in_block() + all(v * block_lanes))));
    }

    /// Makes the LLRs of a large node's right child. `fetch(v)` returns a function that loads the
    /// node's LLR i for the paths in vector v.
    template <class Fetch>
    HWY_INLINE void prepare_right(size_t right, size_t half, const row<L>* left_words, Fetch fetch)
    {
#pragma GCC unroll 1
        for (size_t v = 0; v < L; ++v) {
            const auto llr = fetch(v);
            ivec* child = llr_run(half, false, v);
            for (size_t at = 0; at < half; at += word_bits) {
                const uvec word = left_words[at / word_bits][v];
                for (size_t i = 0; i < word_bits; ++i) {
                    child[at + i] = bit_node(llr(at + i), llr(half + at + i), word, i);
                }
            }
            if (half > word_bits) {
                prepare_left_descendants(right, half, false, v);
            }
        }
    }

    void any_node(size_t node, size_t size, bool shared, row<L>* words, row<L>& parents)
    {
        if (size > word_bits) {
            large_node(node, size, shared, words, parents);
            return;
        }
        if (L > 1 && shared) {
            for (size_t v = 0; v < L; ++v) {
                for (size_t i = 0; i < size; ++i) {
                    path_llr(size)[v * size + i] =
                        hn::TableLookupBytes(shared_llr(size)[i], spreader(v));
                }
            }
        }
        outcome<L> out;
        if (size == word_bits) {
            small_node<word_bits>(node, out);
        } else {
            small_node<word_bits / 2>(node, out);
        }
        *words = out.bits;
        if (L > 1) {
            parents = out.parents;
        }
    }

    HWY_NOINLINE void large_node(size_t node, size_t size, bool shared, row<L>* words,
                                 row<L>& parents)
    {
        const size_t half = size / 2;
        const size_t half_words = half / word_bits;
        if (all_zero(node)) {
            d_closer.frozen(path_llr(size), size);
            for (row<L>& word : std::span(words, 2 * half_words)) {
                word.fill(all(0));
            }
            d_closer.keep_paths(parents);
            return;
        }
        const size_t left = 2 * node + 1;
        if (all_zero(left)) {
            if (needs_llr(left)) {
                d_closer.frozen(path_llr(half), half);
            }
            for (size_t run = 0; run < (shared ? 1 : L); ++run) {
                const ivec* llr = llr_run(size, shared, run);
                ivec* child = llr_run(half, shared, run);
                for (size_t at = 0; at < half; at += word_bits) {
                    to_right_of_zeros<word_bits>(llr + at, half, child + at);
                }
                prepare_left_descendants(left + 1, half, shared, run);
            }
            any_node(left + 1, half, shared, words + half_words, parents);
            std::copy_n(words + half_words, half_words, words);
            return;
        }

        row<L> left_parents;
        any_node(left, half, shared, words, left_parents);
        if (L > 1 && shared) {
            prepare_right(left + 1, half, words, [llr = shared_llr(size)](size_t v) HWY_ATTR {
                return [=, bytes = spreader(v)](size_t i)
                           HWY_ATTR { return hn::TableLookupBytes(llr[i], bytes); };
            });
        } else {
            prepare_right(left + 1, half, words, [&, llr = path_llr(size)](size_t v) HWY_ATTR {
                return [=, from = inherit<L>(left_parents, v)](size_t i)
                           HWY_ATTR { return from(llr + i, size); };
            });
        }
        any_node(left + 1, half, false, words + half_words, parents);
        for (size_t word = 0; word < half_words; ++word) {
            const row<L> left_word = words[word];
            for (size_t v = 0; v < L; ++v) {
                words[word][v] =
                    inherit<L>(parents, v)(left_word.data()) ^ words[half_words + word][v];
            }
        }
        for (size_t v = 0; L > 1 && v < L; ++v) {
            parents[v] = inherit<L>(parents, v)(left_parents.data());
        }
    }

    template <size_t Size>
    HWY_NOINLINE void small_node(size_t node, outcome<L>& out)
    {
        const ivec* llr = path_llr(Size);
        const node_kind kind = d_kinds[node];
        const size_t last_position = (node + 2) * Size - d_n - 1;
        if (kind == node_kind::repetition) {
            d_closer.template repetition<Size>(llr, out);
            if (d_has_parity_checks) {
                d_closer.note_data_bit(last_position, out);
            }
        } else if (kind == node_kind::frozen) {
            d_closer.frozen(llr, Size);
            out.bits.fill(all(0));
            d_closer.keep_paths(out.parents);
        } else if constexpr (Size == 1) {
            d_closer.parity_check(last_position, llr, out);
        } else if (kind == node_kind::split) {
            split_small_node<Size / 2>(node, out);
        } else if (kind == node_kind::uncoded) {
            d_closer.template nearly_uncoded<Size, false>(llr, out);
        } else if constexpr (Size > 2) {
            d_closer.template nearly_uncoded<Size, true>(llr, out);
        }
    }

    template <size_t Half>
    HWY_INLINE void split_small_node(size_t node, outcome<L>& out)
    {
        const size_t left = 2 * node + 1;
        const ivec* llr = path_llr(2 * Half);
        ivec* child = path_llr(Half);
        if (needs_llr(left)) {
#pragma GCC unroll 1
            for (size_t v = 0; v < L; ++v) {
                to_left<Half>(llr + 2 * v * Half, Half, child + v * Half);
            }
            weigh(node, {child, L * Half});
        }
        if (all_zero(left)) {
            if (needs_llr(left)) {
                d_closer.frozen(child, Half);
            }
#pragma GCC unroll 1
            for (size_t v = 0; v < L; ++v) {
                to_right_of_zeros<Half>(llr + 2 * v * Half, Half, child + v * Half);
            }
            small_node<Half>(left + 1, out);
            for (uvec& bits : out.bits) {
                bits |= hn::ShiftLeft<Half>(bits);
            }
            return;
        }

        outcome<L> first;
        small_node<Half>(left, first);
#pragma GCC unroll 1
        for (size_t v = 0; v < L; ++v) {
            const inherit<L> from(first.parents, v);
            const uvec word = first.bits[v];
            for (size_t i = 0; i < Half; ++i) {
                child[v * Half + i] =
                    bit_node(from(llr + i, 2 * Half), from(llr + Half + i, 2 * Half), word, i);
            }
        }
        small_node<Half>(left + 1, out);
        for (size_t v = 0; v < L; ++v) {
            const inherit<L> from(out.parents, v);
            out.bits[v] =
                (from(first.bits.data()) ^ out.bits[v]) | hn::ShiftLeft<Half>(out.bits[v]);
            if (L > 1) {
                out.parents[v] = from(first.parents.data());
            }
        }
    }

    std::array<ivec, 2 * max_n> d_shared_llr;
    std::array<ivec, L == 1 ? 1 : L * max_n> d_path_llr;
    std::array<row<L>, max_n / word_bits> d_words;
    node_closer<L> d_closer;
    size_t d_n;
    const node_kind* d_kinds;
    std::span<const float> d_weights;
    bool d_has_parity_checks;
};

} // namespace gr::isac::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
