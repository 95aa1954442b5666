// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/air_channel.h>

#include "blocks/streams.h"
#include "channel/impairer.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <deque>
#include <mutex>

namespace gr::isac
{

namespace
{
class air_channel_impl final : public air_channel
{
public:
    air_channel_impl(const impairments& settings, uint64_t seed)
        : gr::block("air_channel", streams<sample>(), streams<sample>()), d_impairer(settings, seed)
    {
        set_tag_propagation_policy(TPP_DONT);
        set_min_output_buffer(0, buffer_samples);
    }

    impairments settings() const override
    {
        const std::scoped_lock lock(d_mutex);
        return d_impairer.settings();
    }

    void set_settings(const impairments& settings) override
    {
        const std::scoped_lock lock(d_mutex);
        d_impairer.configure(settings);
    }

    // The samples that are held back leave once the input has ended.
    void forecast(int /*noutput_items*/, gr_vector_int& ninput_items_required) override
    {
        const std::scoped_lock lock(d_mutex);
        ninput_items_required[0] = d_impairer.ready(detail()->input(0)->done()) > 0 ? 0 : 1;
    }

    int general_work(int noutput_items, gr_vector_int& ninput_items,
                     gr_vector_const_void_star& input_items,
                     gr_vector_void_star& output_items) override
    {
        const std::scoped_lock lock(d_mutex);
        const size_t room = noutput_items;
        const size_t taken =
            std::min<size_t>(ninput_items[0], room - std::min(room, d_impairer.ready()));
        d_impairer.push({static_cast<const sample*>(input_items[0]), taken});
        get_tags_in_window(d_new_tags, 0, 0, taken);
        for (tag_t& tag : d_new_tags) {
            tag.offset = d_impairer.output_index(d_inputs + tag.offset - nitems_read(0));
            d_tags.push_back(tag);
        }
        d_inputs += taken;
        consume_each(static_cast<int>(taken));

        const auto reader = detail()->input(0);
        const bool ended = reader->done() && reader->items_available() == 0;
        const size_t count = std::min(room, d_impairer.ready(ended));
        d_impairer.pull({static_cast<sample*>(output_items[0]), count});
        for (; !d_tags.empty() && d_tags.front().offset < d_outputs + count; d_tags.pop_front()) {
            tag_t& tag = d_tags.front();
            tag.offset = nitems_written(0) + std::max(tag.offset, d_outputs) - d_outputs;
            add_item_tag(0, tag);
        }
        d_outputs += count;
        return static_cast<int>(count);
    }

private:
    static constexpr long buffer_samples = 1 << 16;

    mutable std::mutex d_mutex;
    impairer d_impairer;
    uint64_t d_inputs = 0; // the scheduler's own counts may restart with the flowgraph
    uint64_t d_outputs = 0;
    std::vector<tag_t> d_new_tags;
    std::deque<tag_t> d_tags;
};
} // namespace

air_channel::sptr air_channel::make(const impairments& settings, uint64_t seed)
{
    return gnuradio::make_block_sptr<air_channel_impl>(settings, seed);
}

} // namespace gr::isac
