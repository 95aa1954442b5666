// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

#include <span>

namespace gr::isac
{

/// Base of the blocks that turn frames of `in_frame` items into frames of `out_frame` items.
///
/// It hands over every whole frame at hand and never waits for a second one. Tags of input 0 go
/// to every output, and keep their frame and their relative place in it, so that a block and its
/// inverse return a tag to where it was. The derived class constructs gr::block.
class frame_block : virtual public gr::block
{
public:
    bool check_topology(int ninputs, int noutputs) override;
    bool start() override;
    bool stop() override;
    int fixed_rate_ninput_to_noutput(int ninput) override;
    int fixed_rate_noutput_to_ninput(int noutput) override;
    void forecast(int noutput_items, gr_vector_int& ninput_items_required) override;
    int general_work(int noutput_items, gr_vector_int& ninput_items,
                     gr_vector_const_void_star& input_items,
                     gr_vector_void_star& output_items) override;

protected:
    frame_block(size_t in_frame, size_t out_frame);

    /// `out_frames` has a size for each output; the last one holds for any further outputs.
    /// `lookahead` is how many items beyond a frame the input buffers must be able to hold.
    frame_block(size_t in_frame, std::vector<size_t> out_frames, size_t lookahead = 0);

    /// Called on each tag before it is passed on.
    virtual void adapt_tag(tag_t& /*tag*/) const {}

    /// While this runs, nitems_read() and nitems_written() are the first frame's offsets.
    virtual void process(size_t frames, const gr_vector_const_void_star& inputs,
                         const gr_vector_void_star& outputs) = 0;

    template <typename T>
    std::span<const T> input(const void* items, size_t frames) const
    {
        return {static_cast<const T*>(items), frames * d_in_frame};
    }

    template <typename T>
    std::span<T> output(void* items, size_t frames, size_t port = 0) const
    {
        return {static_cast<T*>(items), frames * out_frame(port)};
    }

private:
    size_t out_frame(size_t port) const;
    void request_large_buffers();
    void forward_tags(size_t frames, size_t outputs);

    size_t d_in_frame;
    std::vector<size_t> d_out_frames;
    size_t d_lookahead;
    bool d_is_sink = false;
    size_t d_counted_frame; // the scheduler counts one number of items for all outputs
    std::vector<tag_t> d_tags;
};

/// Where in a frame of `out_frame` items the tag on item `place` of `in_frame` belongs.
constexpr uint64_t place_in_frame(uint64_t place, uint64_t in_frame, uint64_t out_frame)
{
    // Rounding up when a frame grows and down when it shrinks makes the two inverses.
    return (place * out_frame + (out_frame > in_frame ? in_frame - 1 : 0)) / in_frame;
}

} // namespace gr::isac
