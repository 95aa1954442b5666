// SPDX-License-Identifier: GPL-3.0-or-later
// The encoder and the decoder, batch by batch.
#if defined(ISAC_POLAR_CODEC) == defined(HWY_TARGET_TOGGLE) // once for each instruction set
#ifdef ISAC_POLAR_CODEC
#undef ISAC_POLAR_CODEC
#else
#define ISAC_POLAR_CODEC
#endif

#include "polar/vector/quantise-inl.h"
#include "polar/vector/tree-inl.h"
#include "polar/vector/words-inl.h"

#include <numeric>

HWY_BEFORE_NAMESPACE();
namespace gr::isac::polar::HWY_NAMESPACE
{

inline void encode_all(const plan& code, std::span<const uint8_t> bits,
                       std::span<uint8_t> codewords)
{
    std::array<uint16_t, batch_frames> in_order;
    std::iota(in_order.begin(), in_order.end(), 0);
    frame_words payload;
    frame_words words;
    const size_t frames = bits.size() / code.k;
    for (size_t first = 0; first < frames; first += batch_frames) {
        const size_t count = std::min(batch_frames, frames - first);
        load_bits(&bits[first * code.k], count, code.k, payload);
        payload_to_u(code, payload, words);
        polar_transform(words, words_in(code.n));
        store_bits(words, code.n, {in_order.data(), count}, &codewords[first * code.n]);
    }
}

/// Metrics need range, for the sums of many weak LLRs that a low rate brings, and LLRs need
/// resolution, for the few weakest ones that decide at a high rate.
inline levels levels_for(const plan& code)
{
    const size_t sixteenths = 16 * code.data_positions.size() / code.n;
    const int typical = sixteenths < 2 ? 5 : sixteenths < 6 ? 6 : sixteenths < 11 ? 7 : 9;
    return {typical, std::min(typical + 6, 14)};
}

/// All ones where the count is above the limit.
HWY_INLINE uvec exceeds(uvec count, size_t limit)
{
    return sign_mask(as_signed(all(limit) - count));
}

/// Picks each frame's best path among those that pass the CRC, or else among all.
/// Returns 1 for the frames in which none passes.
template <size_t L>
uvec choose_path(const plan& code, tree_walker<L>& tree, frame_words& chosen)
{
    const std::span<row<L>> words = tree.codewords();
    for (row<L>& word : words) {
        word = by_path(word);
    }
    uvec best = all(0xFFFF);
    for (size_t path = 0; path < L; ++path) {
        uvec failed = all(0);
        for (const auto& mask : code.crc_masks) {
            failed |= parity_under(mask, &words[0][path], L);
        }
        const uvec rank = hn::ShiftLeft<15>(failed) | (L > 1 ? tree.metrics()[path] : all(0));
        const auto no_better = hn::Min(rank, best) == best;
        for (size_t word = 0; word < words.size(); ++word) {
            chosen[word] = path == 0 ? words[word][0]
                                     : hn::IfThenElse(no_better, chosen[word], words[word][path]);
        }
        best = hn::Min(rank, best);
    }
    return hn::ShiftRight<15>(best);
}

template <size_t L>
void decode_with_list(const job& work)
{
    thread_local const auto storage = std::make_unique_for_overwrite<tree_walker<L>>();
    tree_walker<L>& tree = *storage;
    const plan& code = work.code;
    const levels aim = levels_for(code);
    const size_t most_crushed =
        2 + std::min(code.n / 8, (code.n - code.data_positions.size()) / 3 + code.n / 64);
    frame_words words;
    frame_words payload;
    for (size_t first = 0; first < work.frames.size(); first += batch_frames) {
        const auto frames =
            work.frames.subspan(first, std::min(batch_frames, work.frames.size() - first));
        std::array<const float*, batch_frames> llr;
        for (size_t lane = 0; lane < batch_frames; ++lane) { // spare lanes repeat the last frame
            llr[lane] = work.llr + frames[std::min(lane, frames.size() - 1)] * code.n;
        }

        const size_t next = first + batch_frames;
        const float* upcoming = next + batch_frames <= work.frames.size()
                                    ? work.llr + work.frames[next] * code.n
                                    : nullptr;

        const losses lost = quantise(llr, upcoming, aim, tree.root(code.n));
        tree.walk(work);
        const uvec failed =
            choose_path(code, tree, words) | (all(1) & exceeds(lost.erased, code.most_erasures));
        polar_transform(words, words_in(code.n));
        u_to_payload(code, words, payload);
        store_bits(payload, code.k, frames, work.bits);

        HWY_ALIGN std::array<uint16_t, batch_frames> verdicts;
        const uvec too_wide = exceeds(lost.crushed, most_crushed);
        hn::Store(hn::Max(all(size_t(verdict::passed)) - failed,
                          too_wide & all(size_t(verdict::too_wide))),
                  du, verdicts.data());
        for (size_t lane = 0; lane < frames.size(); ++lane) {
            work.verdicts[frames[lane]] = static_cast<verdict>(verdicts[lane]);
        }
    }
}

inline void decode_all(const job& work)
{
    constexpr std::array decoders{decode_with_list<1>, decode_with_list<2>,  decode_with_list<4>,
                                  decode_with_list<8>, decode_with_list<16>, decode_with_list<32>};
    decoders.at(std::countr_zero(work.list_size))(work);
}

} // namespace gr::isac::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
