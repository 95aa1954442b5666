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
    : d_in_frame(in_frame), d_out_frame(out_frame)
{
    set_relative_rate(out_frame, in_frame);
    set_tag_propagation_policy(TPP_DONT);
    request_large_buffers();
}

// The scheduler sizes the buffers on both sides from the output multiple, before start(). So a
// large multiple until then gives large batches from any upstream block, and no waiting for them.
void frame_block::request_large_buffers()
{
    const size_t frames = std::max<size_t>(1, batch_items / std::max(d_in_frame, d_out_frame));
    set_output_multiple(static_cast<int>(frames * d_out_frame));
}

bool frame_block::start()
{
    set_output_multiple(static_cast<int>(d_out_frame));
    return true;
}

bool frame_block::stop()
{
    request_large_buffers();
    return true;
}

void frame_block::forecast(int /*noutput_items*/, gr_vector_int& ninput_items_required)
{
    std::ranges::fill(ninput_items_required, static_cast<int>(d_in_frame));
}

int frame_block::general_work(int noutput_items, gr_vector_int& ninput_items,
                              gr_vector_const_void_star& input_items,
                              gr_vector_void_star& output_items)
{
    const size_t frames =
        std::min(noutput_items / d_out_frame, std::ranges::min(ninput_items) / d_in_frame);
    process(frames, input_items, output_items);
    forward_tags(frames, output_items.size());
    consume_each(static_cast<int>(frames * d_in_frame));
    return static_cast<int>(frames * d_out_frame);
}

void frame_block::forward_tags(size_t frames, size_t outputs)
{
    get_tags_in_window(d_tags, 0, 0, frames * d_in_frame);
    for (tag_t& tag : d_tags) {
        const uint64_t item = tag.offset - nitems_read(0);
        const uint64_t moved = item / d_in_frame * d_out_frame +
                               place_in_frame(item % d_in_frame, d_in_frame, d_out_frame);
        for (unsigned port = 0; port < outputs; ++port) {
            tag.offset = nitems_written(port) + moved;
            add_item_tag(port, tag);
        }
    }
}

} // namespace gr::isac
