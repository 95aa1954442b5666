// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/polar_encoder.h>

#include "blocks/frame_block.h"
#include "blocks/streams.h"
#include "require.h"

namespace gr::isac
{

namespace
{

class polar_encoder_impl final : public polar_encoder, public frame_block
{
public:
    explicit polar_encoder_impl(polar_codec::sptr code)
        : gr::block("polar_encoder", streams<uint8_t>(), streams<uint8_t>()),
          frame_block(code->k(), code->n()), d_code(std::move(code))
    {
    }

private:
    void process(size_t frames, const gr_vector_const_void_star& inputs,
                 const gr_vector_void_star& outputs) override
    {
        d_code->encode(input<uint8_t>(inputs[0], frames), output<uint8_t>(outputs[0], frames));
    }

    polar_codec::sptr d_code;
};

} // namespace

polar_encoder::sptr polar_encoder::make(polar_codec::sptr code)
{
    require(code != nullptr, "polar_encoder needs a code");
    return gnuradio::make_block_sptr<polar_encoder_impl>(std::move(code));
}

} // namespace gr::isac
