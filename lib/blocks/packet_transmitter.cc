// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/packet_transmitter.h"

#include "blocks/log.h"
#include "blocks/packet_metadata.h"
#include "blocks/streams.h"
#include "link/transmit/burst_queue.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/block_registry.h>
#include <gnuradio/buffer.h>

#include <condition_variable>
#include <deque>

namespace gr::isac
{

namespace
{
class packet_transmitter_impl : public packet_transmitter
{
public:
    packet_transmitter_impl(const pulse_format& format, model_finder find,
                            const send_choices& defaults, int burst_pulses,
                            const std::string& length_tag, int queue_packets)
        : gr::block("packet_transmitter", io_signature::make(0, 0, 0), streams<sample>()),
          d_pulse_samples(format.pulse_samples()),
          d_burst_pulses(in_range("burst_pulses", burst_pulses, 0,
                                  static_cast<int>(most_burst_samples / d_pulse_samples))),
          d_capacity(in_range("queue_packets", queue_packets, 1, 1 << 16)),
          d_length_key(pmt::intern(length_tag)), d_defaults(std::move(find)),
          d_bursts(format, d_burst_pulses)
    {
        require(!length_tag.empty(), "length_tag must not be empty");
        packet_transmitter_impl::choose(defaults);
        // One burst must be able to play from the buffer while the next one is made.
        set_min_output_buffer(0, static_cast<long>(std::clamp<size_t>(
                                     2 * d_burst_pulses * d_pulse_samples, 1 << 18, 1 << 24)));
        message_port_register_in(pmt::intern("packets"));
        set_msg_handler(pmt::intern("packets"), [this](const auto& pdu) { take_pdu(pdu); });
        message_port_register_in(pmt::intern("feedback"));
        set_msg_handler(pmt::intern("feedback"), [this](const auto& snr) { take_feedback(snr); });
    }

    void choose(const send_choices& choices) override
    {
        d_defaults.choose(choices, d_bursts.builder());
    }

    std::optional<uint16_t> send(std::span<const uint8_t> payload, const send_choices& choices,
                                 double timeout_s) override
    {
        return enqueue(payload, choices, nullptr, timeout_s);
    }

    void close() override
    {
        const std::lock_guard lock(d_mutex);
        d_closed = true;
        d_room.notify_all();
        wake();
    }

    std::map<std::string, uint64_t> counters() const override
    {
        const std::lock_guard lock(d_mutex);
        auto all = d_counters;
        all["queued"] = d_queue.size();
        return all;
    }

    std::optional<std::string> error() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_error;
    }

    bool start() override
    {
        const std::lock_guard lock(d_mutex);
        d_stopped_at.reset();
        if (nitems_written(0) == 0) { // a new stream must not begin inside a burst
            d_bursts.clear();
            d_tags.clear();
        }
        return true;
    }

    bool stop() override
    {
        const std::lock_guard lock(d_mutex);
        d_stopped_at = std::chrono::steady_clock::now();
        return true;
    }

    int general_work(int noutput_items, gr_vector_int& /*ninput_items*/,
                     gr_vector_const_void_star& /*input_items*/,
                     gr_vector_void_star& output_items) override
    {
        try {
            if (detail()->output(0)->done() || (d_bursts.samples_left() == 0 && !refill())) {
                return WORK_DONE;
            }
        } catch (const std::exception& failure) { // one that left here would hang the flowgraph
            log_error(*d_logger, std::string("stopped: ") + failure.what());
            const std::lock_guard lock(d_mutex);
            d_error = failure.what();
            return WORK_DONE;
        }
        const size_t count = d_bursts.take(
            {static_cast<sample*>(output_items[0]), static_cast<size_t>(noutput_items)});
        if (count == 0) {
            sleep_until_woken();
        }
        for (; !d_tags.empty() && d_tags.front().offset < nitems_written(0) + count;
             d_tags.pop_front()) {
            add_item_tag(0, d_tags.front());
        }
        const std::lock_guard lock(d_mutex);
        d_counters["clipped_pulses"] = d_bursts.clipped_pulses();
        return static_cast<int>(count);
    }

private:
    static constexpr size_t most_burst_samples = 1 << 25;
    static constexpr size_t batch_pulses = 2048;

    struct waiting {
        link::packet item;
        size_t pulses;
        pmt::pmt_t tx_time;
    };

    std::optional<uint16_t> enqueue(std::span<const uint8_t> payload, const send_choices& choices,
                                    const pmt::pmt_t& tx_time, double timeout_s)
    {
        link::packet item{{payload.begin(), payload.end()}, 0, d_defaults.with(choices)};
        const size_t pulses = d_bursts.builder().layout(item).pulses();
        require(d_burst_pulses == 0 || pulses <= d_burst_pulses, "a packet of ", payload.size(),
                " bytes needs ", pulses, " pulses, and burst_pulses is ", d_burst_pulses);

        std::unique_lock lock(d_mutex);
        d_room.wait_for(lock, std::chrono::duration<double>(timeout_s),
                        [this] { return d_queue.size() < d_capacity || d_closed; });
        if (d_error) {
            throw std::runtime_error("the transmitter failed: " + *d_error);
        }
        if (d_closed) {
            throw std::runtime_error("the transmitter is closed");
        }
        if (d_queue.size() >= d_capacity) {
            // A flowgraph also stops for a moment when it is locked and unlocked.
            if (d_stopped_at &&
                std::chrono::steady_clock::now() - *d_stopped_at > std::chrono::seconds(1)) {
                throw std::runtime_error("the transmitter's flowgraph has stopped");
            }
            return {};
        }
        item.sequence = d_next_sequence++;
        d_queue.push_back({std::move(item), pulses, tx_time});
        if (d_queue.size() == 1) {
            wake();
        }
        return d_queue.back().item.sequence;
    }

    void take_pdu(const pmt::pmt_t& pdu)
    {
        try {
            require(pmt::is_pair(pdu) && pmt::is_u8vector(pmt::cdr(pdu)),
                    "it is not a PDU of bytes");
            size_t size = 0;
            const uint8_t* bytes = pmt::u8vector_elements(pmt::cdr(pdu), size);
            const auto tx_time = metadata_entry(pmt::car(pdu), "tx_time");
            require(!tx_time || d_burst_pulses == 0, "joined frames cannot have a tx_time");
            if (!enqueue({bytes, size}, choices_in(pmt::car(pdu)), tx_time.value_or(nullptr), 0)) {
                complain("dropped", "the queue is full: raise queue_packets, or use send()");
            }
        } catch (const std::exception& failure) {
            complain("refused", failure.what());
        }
    }

    void take_feedback(const pmt::pmt_t& message)
    {
        try {
            send_choices choices;
            choices.point = point_in_feedback(message);
            choose(choices);
        } catch (const std::exception& failure) {
            log_error(*d_logger, std::string("ignored feedback with no SNR: ") + failure.what());
        }
    }

    /// Counts each time, and logs the 1st, 2nd, 4th and so on.
    void complain(const std::string& counter, const std::string& why)
    {
        const std::lock_guard lock(d_mutex);
        if (const uint64_t count = ++d_counters[counter]; std::has_single_bit(count)) {
            log_error(*d_logger,
                      counter + " a packet (" + std::to_string(count) + " so far): " + why);
        }
    }

    void wake() { global_block_registry.notify_blk(symbol_name()); }

    /// On the signal that the scheduler gives for a message, so that either way in is prompt.
    void sleep_until_woken()
    {
        // An interruption inside work leaves the buffer marked as in use, and a restart then hangs.
        const boost::this_thread::disable_interruption until_awake;
        tpb_detail& signal = detail()->d_tpb;
        gr::thread::scoped_lock lock(signal.mutex);
        if (!signal.input_changed) {
            // The end of the blocks downstream comes with no such signal.
            signal.input_cond.timed_wait(lock, boost::posix_time::milliseconds(20));
        }
    }

    /// Makes the next bursts from the queue. False at the end of the stream.
    bool refill()
    {
        // A sender's word that it is done may overtake its last PDU.
        while (finished() && !empty_p(pmt::intern("packets"))) {
            take_pdu(delete_head_nowait(pmt::intern("packets")));
        }
        std::unique_lock lock(d_mutex);
        if (d_queue.empty() && (d_closed || finished())) {
            return false;
        }
        std::vector<link::packet> packets;
        std::vector<pmt::pmt_t> times;
        size_t pulses = 0;
        while (!d_queue.empty() &&
               (d_burst_pulses == 0 ? pulses < batch_pulses
                                    : pulses + d_queue.front().pulses <= d_burst_pulses)) {
            pulses += d_queue.front().pulses;
            packets.push_back(std::move(d_queue.front().item));
            times.push_back(d_queue.front().tx_time);
            d_queue.pop_front();
        }
        if (2 * d_queue.size() <= d_capacity) { // a sender woken for each packet would be slower
            d_room.notify_all();
        }
        d_counters["sent"] += packets.size();
        d_counters["bursts"] += d_burst_pulses == 0 ? packets.size() : 1;
        d_counters["filler_pulses"] += d_burst_pulses == 0 ? 0 : d_burst_pulses - pulses;
        lock.unlock();

        const auto places = d_bursts.fill(packets, d_defaults.current());
        if (d_burst_pulses > 0) {
            tag_burst(0, d_burst_pulses);
        }
        for (size_t index = 0; index < packets.size(); ++index) {
            tag_frame(places[index], packets[index], times[index]);
        }
        return true;
    }

    void tag_at(size_t first, const pmt::pmt_t& key, const pmt::pmt_t& value)
    {
        tag_t& tag = d_tags.emplace_back();
        tag.offset = nitems_written(0) + first;
        tag.key = key;
        tag.value = value;
    }

    void tag_burst(size_t first, size_t pulses)
    {
        tag_at(first, d_length_key,
               pmt::from_long(static_cast<long>((pulses + 1) * d_pulse_samples)));
    }

    void tag_frame(link::burst_queue::frame_place place, const link::packet& item,
                   const pmt::pmt_t& tx_time)
    {
        if (d_burst_pulses == 0) {
            tag_burst(place.first, place.pulses);
        }
        if (tx_time) {
            tag_at(place.first, pmt::intern("tx_time"), tx_time);
        }
        tag_at(place.first, pmt::intern("isac_frame"), metadata_of(item, place.pulses));
    }

    size_t d_pulse_samples;
    size_t d_burst_pulses;
    size_t d_capacity;
    pmt::pmt_t d_length_key;
    link::send_defaults d_defaults;
    link::burst_queue d_bursts;
    std::deque<tag_t> d_tags;

    mutable std::mutex d_mutex; // guards all below
    std::condition_variable d_room;
    std::deque<waiting> d_queue;
    uint16_t d_next_sequence = 0;
    bool d_closed = false;
    std::optional<std::chrono::steady_clock::time_point> d_stopped_at;
    std::optional<std::string> d_error;
    std::map<std::string, uint64_t> d_counters{{"sent", 0},          {"bursts", 0},
                                               {"filler_pulses", 0}, {"dropped", 0},
                                               {"refused", 0},       {"clipped_pulses", 0}};
};
} // namespace

std::shared_ptr<packet_transmitter>
packet_transmitter::make(const pulse_format& format, model_finder find,
                         const send_choices& defaults, int burst_pulses,
                         const std::string& length_tag, int queue_packets)
{
    return gnuradio::make_block_sptr<packet_transmitter_impl>(
        format, std::move(find), defaults, burst_pulses, length_tag, queue_packets);
}

} // namespace gr::isac
