// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/equalizer.h>

#include "blocks/frame_block.h"
#include "blocks/log.h"
#include "blocks/streams.h"
#include "ofdm/equalize.h"
#include "require.h"

#include <atomic>

namespace gr::isac
{

namespace
{
class equalizer_impl final : public equalizer, public frame_block
{
public:
    explicit equalizer_impl(double noise_var)
        : gr::block("equalizer", streams<sample>(1, 2),
                    io_signature::makev(1, 2, {sizeof(sample), sizeof(float)})),
          frame_block(1, 1)
    {
        set_noise_var(noise_var);
    }

    double noise_var() const override { return d_noise_var; }

    void set_noise_var(double noise_var) override
    {
        d_noise_var = in_range("noise_var", noise_var, 0., 1e30);
    }

private:
    void process(size_t count, const gr_vector_const_void_star& inputs,
                 const gr_vector_void_star& outputs) override
    {
        const auto received = input<sample>(inputs[0], count);
        const auto gains = inputs.size() > 1 ? input<sample>(inputs[1], count) : received.first(0);
        const auto symbols = output<sample>(outputs[0], count);
        d_unwanted.resize(outputs.size() > 1 ? 0 : count);
        const auto variances = outputs.size() > 1 ? output<float>(outputs[1], count) : d_unwanted;

        size_t done = 0;
        const auto equalize_up_to = [&](size_t end) {
            const size_t size = end - done;
            equalize(received.subspan(done, size),
                     gains.empty() ? gains : gains.subspan(done, size),
                     static_cast<float>(d_noise_var), symbols.subspan(done, size),
                     variances.subspan(done, size));
            done = end;
        };
        get_tags_in_window(d_changes, 0, 0, count, noise_var_key());
        for (const tag_t& change : d_changes) {
            equalize_up_to(change.offset - nitems_read(0));
            if (pmt::is_real(change.value) && pmt::to_double(change.value) >= 0) {
                d_noise_var = pmt::to_double(change.value);
            } else {
                log_error(*d_logger, "ignored an isac_noise_var tag of " +
                                         pmt::write_string(change.value) +
                                         ": it must be a double >= 0");
            }
        }
        equalize_up_to(count);
    }

    std::atomic<double> d_noise_var;
    std::vector<tag_t> d_changes;
    std::vector<float> d_unwanted;
};
} // namespace

equalizer::sptr equalizer::make(double noise_var)
{
    return gnuradio::make_block_sptr<equalizer_impl>(noise_var);
}

} // namespace gr::isac
