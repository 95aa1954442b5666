// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/frame_block.h"

#include <algorithm>

namespace gr::isac
{

namespace
{
constexpr size_t batch_items = size_t{1} << 16;
}

frame_block::frame_block(size_t in_frame, size_t out_frame)
    : frame_block(in_frame, std::vector{out_frame})
{
}

frame_block::frame_block(size_t in_frame, std::vector<size_t> out_frames, size_t lookahead)
    : d_in_frame(in_frame), d_out_frames(std::move(out_frames)), d_lookahead(lookahead),
      d_counted_frame(std::ranges::max(d_out_frames))
{
    set_tag_propagation_policy(TPP_DONT);
    set_fixed_rate(true); // else a max_noutput_items below one frame stalls the block for ever
    request_large_buffers();
}

size_t frame_block::out_frame(size_t port) const
{
    return d_out_frames[std::min(port, d_out_frames.size() - 1)];
}

// The scheduler sizes the buffers on both sides from the output multiple, before start(). So a
// large multiple until then gives large batches from any upstream block, and no waiting for them.
void frame_block::request_large_buffers()
{
    const size_t frames = std::max(batch_items / std::max(d_in_frame, d_counted_frame),
                                   1 + (d_lookahead + d_in_frame - 1) / d_in_frame);
    set_relative_rate(d_counted_frame, d_in_frame);
    set_output_multiple(static_cast<int>(frames * d_counted_frame));
}

bool frame_block::check_topology(int /*ninputs*/, int noutputs)
{
    // A sink at any other rate than 1 would wait for ever on a stream that ends inside a frame.
    d_is_sink = noutputs == 0;
    d_counted_frame = d_is_sink ? d_in_frame : std::ranges::max(d_out_frames);
    request_large_buffers();
    return true;
}

bool frame_block::start()
{
    set_output_multiple(d_is_sink ? 1 : static_cast<int>(d_counted_frame));
    return true;
}

bool frame_block::stop()
{
    request_large_buffers();
    return true;
}

int frame_block::fixed_rate_ninput_to_noutput(int ninput)
{
    return static_cast<int>(
        std::min<size_t>(ninput / d_in_frame * d_counted_frame, std::numeric_limits<int>::max()));
}

int frame_block::fixed_rate_noutput_to_ninput(int noutput)
{
    return static_cast<int>(noutput / d_counted_frame * d_in_frame);
}

void frame_block::forecast(int /*noutput_items*/, gr_vector_int& ninput_items_required)
{
    std::ranges::fill(ninput_items_required, static_cast<int>(d_in_frame));
}

int frame_block::general_work(int noutput_items, gr_vector_int& ninput_items,
                              gr_vector_const_void_star& input_items,
                              gr_vector_void_star& output_items)
{
    const size_t at_hand = std::ranges::min(ninput_items) / d_in_frame;
    const size_t frames = d_is_sink ? at_hand : std::min(at_hand, noutput_items / d_counted_frame);
    process(frames, input_items, output_items);
    forward_tags(frames, output_items.size());
    consume_each(static_cast<int>(frames * d_in_frame));
    for (size_t port = 0; port < output_items.size(); ++port) {
        produce(static_cast<int>(port), static_cast<int>(frames * out_frame(port)));
    }
    return WORK_CALLED_PRODUCE;
}

void frame_block::forward_tags(size_t frames, size_t outputs)
{
    get_tags_in_window(d_tags, 0, 0, frames * d_in_frame);
    for (tag_t& tag : d_tags) {
        const uint64_t item = tag.offset - nitems_read(0);
        adapt_tag(tag);
        for (unsigned port = 0; port < outputs; ++port) {
            tag.offset = nitems_written(port) + item / d_in_frame * out_frame(port) +
                         place_in_frame(item % d_in_frame, d_in_frame, out_frame(port));
            add_item_tag(port, tag);
        }
    }
}

} // namespace gr::isac
