// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/polar_scl_decoder.h>

#include "blocks/frame_block.h"
#include "blocks/streams.h"
#include "require.h"

#include <algorithm>
#include <atomic>

namespace gr::isac
{

namespace
{

/// Symbols and booleans are never freed, so a tag need not own them. That spares each copy of it,
/// here and downstream, six atomic changes of reference counts.
tag_t verdict_tag(bool crc_ok)
{
    const auto unowned = [](const pmt::pmt_t& lasting) {
        return pmt::pmt_t(pmt::pmt_t(), lasting.get());
    };
    tag_t tag;
    tag.key = unowned(pmt::intern("crc_ok"));
    tag.value = unowned(pmt::from_bool(crc_ok));
    tag.srcid = unowned(tag.srcid);
    return tag;
}

class polar_scl_decoder_impl final : public polar_scl_decoder, public frame_block
{
public:
    polar_scl_decoder_impl(polar_codec::sptr code, polar_decode_options options,
                           polar_crc_tags crc_tags)
        : gr::block("polar_scl_decoder", streams<float>(), streams<uint8_t>(1, 2)),
          frame_block(code->n(), {code->k(), 1}), d_code(std::move(code)),
          d_options(std::move(options)), d_crc_tags(crc_tags)
    {
    }

    uint64_t crc_failures() const override { return d_crc_failures; }

    bool check_topology(int ninputs, int noutputs) override
    {
        frame_block::check_topology(ninputs, noutputs);
        // A short list gets through the usual batch in the time of a few thread switches, and a
        // second try needs enough failed frames to fill a vector.
        if (d_options.list_size < 4 || (d_options.adaptive && d_code->crc() != polar_crc::none)) {
            const size_t frames = 8 * static_cast<size_t>(output_multiple()) / d_code->k();
            set_output_multiple(static_cast<int>(
                (has_tags() ? std::min(frames, most_tagged_frames) : frames) * d_code->k()));
        }
        return true;
    }

private:
    // GNU Radio keeps a buffer's worth of old tags in a tree, which should stay in the cache.
    static constexpr size_t most_tagged_frames = 4096;

    bool has_tags() const
    {
        return d_crc_tags != polar_crc_tags::none && d_code->crc() != polar_crc::none;
    }

    void process(size_t frames, const gr_vector_const_void_star& inputs,
                 const gr_vector_void_star& outputs) override
    {
        d_crc_ok.resize(d_code->crc() != polar_crc::none || outputs.size() > 1 ? frames : 0);
        d_code->decode(input<float>(inputs[0], frames), output<uint8_t>(outputs[0], frames),
                       d_options, d_crc_ok);
        d_crc_failures += std::ranges::count(d_crc_ok, 0);
        if (has_tags()) {
            tag_verdicts();
        }
        if (outputs.size() > 1) {
            std::ranges::copy(d_crc_ok, output<uint8_t>(outputs[1], frames, 1).begin());
        }
    }

    void tag_verdicts()
    {
        const uint64_t first = nitems_written(0), k = d_code->k();
        for (size_t frame = 0; frame < d_crc_ok.size(); ++frame) {
            if (d_crc_tags == polar_crc_tags::all || !d_crc_ok[frame]) {
                tag_t& tag = d_crc_ok[frame] ? d_passed : d_failed;
                tag.offset = first + frame * k;
                add_item_tag(0, tag);
            }
        }
    }

    polar_codec::sptr d_code;
    polar_decode_options d_options;
    polar_crc_tags d_crc_tags;
    tag_t d_passed = verdict_tag(true);
    tag_t d_failed = verdict_tag(false);
    std::vector<uint8_t> d_crc_ok;
    std::atomic<uint64_t> d_crc_failures = 0;
};

} // namespace

polar_scl_decoder::sptr polar_scl_decoder::make(polar_codec::sptr code,
                                                const polar_decode_options& options,
                                                polar_crc_tags crc_tags)
{
    require(code != nullptr, "polar_scl_decoder needs a code");
    code->check(options);
    return gnuradio::make_block_sptr<polar_scl_decoder_impl>(std::move(code), options, crc_tags);
}

} // namespace gr::isac
