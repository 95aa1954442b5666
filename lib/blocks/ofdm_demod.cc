// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/ofdm_demod.h>

#include "blocks/frame_block.h"
#include "blocks/streams.h"
#include "ofdm/modem.h"

namespace gr::isac
{

namespace
{
class ofdm_demod_impl final : public ofdm_demod, public frame_block
{
public:
    ofdm_demod_impl(const pulse_format& format, std::optional<int> fold)
        : gr::block("ofdm_demod", streams<sample>(), streams<sample>()),
          frame_block(format.pulse_samples(), format.carriers()), d_demodulator(format, fold)
    {
    }

private:
    void process(size_t pulses, const gr_vector_const_void_star& inputs,
                 const gr_vector_void_star& outputs) override
    {
        d_demodulator.demodulate(input<sample>(inputs[0], pulses),
                                 output<sample>(outputs[0], pulses));
    }

    void adapt_tag(tag_t& tag) const override
    {
        if (tag.key == noise_var_key() && pmt::is_real(tag.value)) {
            tag.value = pmt::from_double(pmt::to_double(tag.value) * d_demodulator.noise_gain());
        }
    }

    ofdm_demodulator d_demodulator;
};
} // namespace

ofdm_demod::sptr ofdm_demod::make(const pulse_format& format, std::optional<int> fold)
{
    return gnuradio::make_block_sptr<ofdm_demod_impl>(format, fold);
}

} // namespace gr::isac
