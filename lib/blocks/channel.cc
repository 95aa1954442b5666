// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/channel.h>

#include "blocks/frame_block.h"
#include "blocks/streams.h"
#include "channel/pulse_channel.h"

#include <atomic>

namespace gr::isac
{

namespace
{
class channel_impl final : public channel, public frame_block
{
public:
    channel_impl(double snr_db, const std::string& fading, uint64_t seed,
                 const pulse_format& format)
        : gr::block("channel", streams<sample>(), streams<sample>(1, 2)),
          frame_block(format.pulse_samples(), {format.pulse_samples(), format.carriers()}),
          d_channel(format, fading, seed)
    {
        set_snr_db(snr_db);
    }

    double snr_db() const override { return d_snr_db; }

    void set_snr_db(double snr_db) override
    {
        d_channel.noise_var(snr_db); // throws for an impossible one
        d_snr_db = snr_db;
    }

    bool start() override
    {
        d_tagged_snr_db.reset();
        return frame_block::start();
    }

private:
    void process(size_t pulses, const gr_vector_const_void_star& inputs,
                 const gr_vector_void_star& outputs) override
    {
        const double snr_db = d_snr_db;
        if (d_tagged_snr_db != snr_db) {
            add_item_tag(0, nitems_written(0), noise_var_key(),
                         pmt::from_double(d_channel.noise_var(snr_db)), alias_pmt());
            d_tagged_snr_db = snr_db;
        }
        d_channel.apply(
            input<sample>(inputs[0], pulses), snr_db, d_pulses, output<sample>(outputs[0], pulses),
            outputs.size() > 1 ? output<sample>(outputs[1], pulses, 1) : std::span<sample>());
        d_pulses += pulses;
    }

    pulse_channel d_channel;
    std::atomic<double> d_snr_db;
    std::optional<double> d_tagged_snr_db;
    uint64_t d_pulses = 0;
};
} // namespace

channel::sptr channel::make(double snr_db, const std::string& fading, uint64_t seed,
                            const pulse_format& format)
{
    return gnuradio::make_block_sptr<channel_impl>(snr_db, fading, seed, format);
}

} // namespace gr::isac
