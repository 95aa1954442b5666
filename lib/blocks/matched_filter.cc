// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/matched_filter.h>

#include "blocks/frame_block.h"
#include "blocks/stream_end.h"
#include "blocks/streams.h"
#include "radar/range/pulse_compressor.h"

namespace gr::isac
{

namespace
{
constexpr int sent_port = 0;
constexpr int echo_port = 1;

class matched_filter_impl final : public matched_filter, public frame_block
{
public:
    matched_filter_impl(pulse_compressor compressor, size_t pulse_samples, size_t cells)
        : gr::block("matched_filter", streams<sample>(2, 2), streams<sample>()),
          frame_block(pulse_samples, {cells}, compressor.lookahead()),
          d_compressor(std::move(compressor)),
          d_behind(static_cast<int>(d_compressor.lookbehind())),
          d_ahead(static_cast<int>(d_compressor.lookahead()))
    {
        set_history(d_behind + 1);
    }

    double gain_db() const override { return d_compressor.gain_db(); }

    void forecast(int noutput_items, gr_vector_int& required) override
    {
        frame_block::forecast(noutput_items, required);
        required[sent_port] += d_behind;
        required[echo_port] += d_behind + (has_ended(*this, echo_port) ? 0 : d_ahead);
    }

    int general_work(int noutput_items, gr_vector_int& ninput_items,
                     gr_vector_const_void_star& inputs, gr_vector_void_star& outputs) override
    {
        d_echo_samples = ninput_items[echo_port];
        const int held_back =
            d_behind + (ends_after(*this, echo_port, d_echo_samples) ? 0 : d_ahead);
        gr_vector_int usable{ninput_items[sent_port] - d_behind,
                             std::max(0, d_echo_samples - held_back)};
        return frame_block::general_work(noutput_items, usable, inputs, outputs);
    }

private:
    void process(size_t pulses, const gr_vector_const_void_star& inputs,
                 const gr_vector_void_star& outputs) override
    {
        const auto* sent = static_cast<const sample*>(inputs[sent_port]) + d_behind;
        const std::span echo(static_cast<const sample*>(inputs[echo_port]), d_echo_samples);
        d_compressor.compress(input<sample>(sent, pulses), echo, d_behind,
                              output<sample>(outputs[0], pulses));
    }

    pulse_compressor d_compressor;
    int d_behind;
    int d_ahead;
    int d_echo_samples = 0;
};
} // namespace

matched_filter::sptr matched_filter::make(const pulse_format& format, int first_cell, int cells,
                                          const range_filter& filter)
{
    return gnuradio::make_block_sptr<matched_filter_impl>(
        pulse_compressor(format, first_cell, cells, filter), format.pulse_samples(), cells);
}

} // namespace gr::isac
