// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/ber_probe.h>

#include "blocks/frame_block.h"
#include "blocks/streams.h"
#include "require.h"

#include <atomic>
#include <numeric>

namespace gr::isac
{

namespace
{
class ber_probe_impl final : public ber_probe, public frame_block
{
public:
    explicit ber_probe_impl(size_t window_bits)
        : gr::block("ber_probe", streams<uint8_t>(2, 2), streams<float>(0, 1)),
          frame_block(window_bits, 1), d_window_bits(window_bits)
    {
    }

    uint64_t bits() const override { return d_bits; }
    uint64_t errors() const override { return d_errors; }

private:
    void process(size_t windows, const gr_vector_const_void_star& inputs,
                 const gr_vector_void_star& outputs) override
    {
        uint64_t errors = 0;
        for (size_t window = 0; window < windows; ++window) {
            const auto* sent = &input<uint8_t>(inputs[0], windows)[window * d_window_bits];
            const auto* decoded = &input<uint8_t>(inputs[1], windows)[window * d_window_bits];
            const int wrong = std::inner_product(sent, sent + d_window_bits, decoded, 0,
                                                 std::plus(), std::not_equal_to());
            errors += wrong;
            if (!outputs.empty()) {
                output<float>(outputs[0], windows)[window] =
                    static_cast<float>(wrong) / static_cast<float>(d_window_bits);
            }
        }
        d_bits += windows * d_window_bits;
        d_errors += errors;
    }

    size_t d_window_bits;
    std::atomic<uint64_t> d_bits = 0;
    std::atomic<uint64_t> d_errors = 0;
};
} // namespace

ber_probe::sptr ber_probe::make(int window_bits)
{
    return gnuradio::make_block_sptr<ber_probe_impl>(
        in_range("window_bits", window_bits, 1, 1 << 24));
}

} // namespace gr::isac
