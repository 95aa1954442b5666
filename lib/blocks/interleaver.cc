// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/interleaver.h>

#include "blocks/frame_block.h"
#include "blocks/streams.h"
#include "link/permutation.h"

namespace gr::isac
{

namespace
{
template <typename Interface, typename Item, auto Reorder>
class permuting_block final : public Interface, public frame_block
{
public:
    permuting_block(const char* name, permutation order)
        : gr::block(name, streams<Item>(), streams<Item>()),
          frame_block(order.size(), order.size()), d_order(std::move(order))
    {
    }

private:
    void process(size_t frames, const gr_vector_const_void_star& inputs,
                 const gr_vector_void_star& outputs) override
    {
        (d_order.*Reorder)(input<Item>(inputs[0], frames), output<Item>(outputs[0], frames));
    }

    permutation d_order;
};
} // namespace

interleaver::sptr interleaver::make(const std::vector<int>& permutation)
{
    return gnuradio::make_block_sptr<
        permuting_block<interleaver, uint8_t, &permutation::interleave>>(
        "interleaver", isac::permutation(permutation));
}

deinterleaver::sptr deinterleaver::make(const std::vector<int>& permutation)
{
    return gnuradio::make_block_sptr<
        permuting_block<deinterleaver, float, &permutation::deinterleave>>(
        "deinterleaver", isac::permutation(permutation));
}

} // namespace gr::isac
