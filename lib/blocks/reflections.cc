// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/reflections.h>

#include "blocks/stream_end.h"
#include "blocks/streams.h"
#include "radar/scene/reflector.h"

namespace gr::isac
{

namespace
{
class reflections_impl final : public reflections
{
public:
    explicit reflections_impl(const echo_scene& scene)
        : gr::block("reflections", streams<sample>(), streams<sample>()), d_reflector(scene)
    {
        set_history(reflector::lookbehind + 1);
        set_tag_propagation_policy(TPP_DONT); // a receiver sees none of the transmitter's tags
        set_min_output_buffer(0, 1 << 16);
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        required[0] = reflector::lookbehind + 1 + (has_ended(*this, 0) ? 0 : reflector::lookahead);
    }

    int general_work(int noutput_items, gr_vector_int& ninput_items,
                     gr_vector_const_void_star& inputs, gr_vector_void_star& outputs) override
    {
        const int held_back = ends_after(*this, 0, ninput_items[0]) ? 0 : reflector::lookahead;
        const int count =
            std::clamp(ninput_items[0] - reflector::lookbehind - held_back, 0, noutput_items);
        const std::span sent(static_cast<const sample*>(inputs[0]), ninput_items[0]);
        d_reflector.reflect({sent, reflector::lookbehind}, nitems_written(0),
                            std::span(static_cast<sample*>(outputs[0]), count));
        consume_each(count);
        return count;
    }

private:
    reflector d_reflector;
};
} // namespace

reflections::sptr reflections::make(const echo_scene& scene)
{
    return gnuradio::make_block_sptr<reflections_impl>(scene);
}

} // namespace gr::isac
