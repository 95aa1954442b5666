// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/io_signature.h>
#include <gnuradio/isac/polar_scl_decoder.h>

#include "blocks/frame_block.h"
#include "require.h"

#include <algorithm>
#include <atomic>

namespace gr::isac
{

namespace
{

class polar_scl_decoder_impl final : public polar_scl_decoder, public frame_block
{
public:
    polar_scl_decoder_impl(polar_codec::sptr code, polar_decode_options options,
                           polar_crc_tags crc_tags)
        : gr::block("polar_scl_decoder", io_signature::make(1, 1, sizeof(float)),
                    io_signature::make(1, 1, sizeof(uint8_t))),
          frame_block(code->n(), code->k()), d_code(std::move(code)), d_options(std::move(options)),
          d_crc_tags(crc_tags)
    {
    }

    uint64_t crc_failures() const override { return d_crc_failures; }

    bool check_topology(int ninputs, int noutputs) override
    {
        frame_block::check_topology(ninputs, noutputs);
        // A short list gets through the usual batch in the time of a few thread switches, and a
        // second try needs enough failed frames to fill a vector.
        if (d_options.list_size < 4 || (d_options.adaptive && d_code->crc() != polar_crc::none)) {
            set_output_multiple(8 * output_multiple());
        }
        return true;
    }

private:
    void process(size_t frames, const gr_vector_const_void_star& inputs,
                 const gr_vector_void_star& outputs) override
    {
        d_crc_ok.resize(d_code->crc() == polar_crc::none ? 0 : frames);
        d_code->decode(input<float>(inputs[0], frames), output<uint8_t>(outputs[0], frames),
                       d_options, d_crc_ok);
        d_crc_failures += std::ranges::count(d_crc_ok, 0);
        if (d_crc_tags != polar_crc_tags::none) {
            tag_verdicts();
        }
    }

    void tag_verdicts()
    {
        for (size_t frame = 0; frame < d_crc_ok.size(); ++frame) {
            if (d_crc_tags == polar_crc_tags::all || !d_crc_ok[frame]) {
                add_item_tag(0, nitems_written(0) + frame * d_code->k(), d_key,
                             pmt::from_bool(d_crc_ok[frame]));
            }
        }
    }

    polar_codec::sptr d_code;
    polar_decode_options d_options;
    polar_crc_tags d_crc_tags;
    pmt::pmt_t d_key = pmt::intern("crc_ok");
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
