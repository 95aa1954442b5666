// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/isac/polar_fec_api.h>

#include "blocks/log.h"
#include "polar/generator_table.h"
#include "require.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <cmath>
#include <optional>
#include <utility>

namespace gr::isac
{

namespace
{

// generic_work()'s input is a void* in GNU Radio 3.10.5, and a const void* in 3.10.11.
template <typename Input>
Input first_parameter(void (fec::generic_decoder::*)(Input, void*));
using fec_input = decltype(first_parameter(&fec::generic_decoder::generic_work));

// The API counts items in an int.
bool fits_fec_api(const polar_codec& code, size_t packet_bits)
{
    return packet_bits / code.k() < INT_MAX / code.n();
}

class polar_fec_encoder_impl final : public polar_fec_encoder
{
public:
    explicit polar_fec_encoder_impl(polar_codec::sptr code)
        : d_code(std::move(code)), d_k(d_code->k()), d_bits(d_k)
    {
        if (polar::generator_table::suits(*d_code)) {
            d_table.emplace(*d_code);
        }
    }

    // Output over input: the blocks size their buffers by it.
    double rate() override { return double(d_code->n()) / double(d_code->k()); }
    int get_input_size() override { return static_cast<int>(d_bits); }
    int get_output_size() override { return static_cast<int>(coded_bits()); }

    bool set_frame_size(unsigned int frame_size) override
    {
        if (!fits_fec_api(*d_code, frame_size)) {
            return false;
        }
        d_bits = frame_size;
        return true;
    }

    void generic_work(fec_input in, void* out) override
    {
        if (d_table && d_bits == d_k) { // the stream block never passes more than one frame
            return d_table->encode(static_cast<const uint8_t*>(in), static_cast<uint8_t*>(out));
        }
        if (d_bits % d_code->k() != 0) {
            return log_error(
                *d_logger, "dropped a packet of " + std::to_string(d_bits) +
                               " bits, which is no multiple of k = " + std::to_string(d_code->k()));
        }
        d_code->encode({static_cast<const uint8_t*>(in), d_bits},
                       {static_cast<uint8_t*>(out), coded_bits()});
    }

private:
    size_t coded_bits() const
    {
        return d_bits % d_code->k() == 0 ? d_bits / d_code->k() * d_code->n() : 0;
    }

    polar_codec::sptr d_code;
    size_t d_k;
    size_t d_bits;
    std::optional<polar::generator_table> d_table;
};

class polar_fec_decoder_impl final : public polar_fec_decoder
{
public:
    polar_fec_decoder_impl(polar_codec::sptr code, polar_decode_options options, bool batch)
        : d_code(std::move(code)), d_options(std::move(options)), d_batch(batch),
          d_bits(d_code->k())
    {
    }

    // Never rounded down: GNU Radio 3.10.5 truncates a packet's length times the rate.
    double rate() override
    {
        const auto k = double(d_code->k()), n = double(d_code->n());
        return std::fma(k / n, n, -k) < 0 ? std::nextafter(k / n, 2) : k / n;
    }

    int get_input_size() override
    {
        return static_cast<int>((d_bits * d_code->n() + d_code->k() / 2) / d_code->k());
    }
    int get_output_size() override { return static_cast<int>(d_bits); }
    uint64_t crc_failures() const override { return d_crc_failures; }

    bool set_frame_size(unsigned int frame_size) override
    {
        if (!fits_fec_api(*d_code, frame_size)) {
            return false;
        }
        d_bits = frame_size;
        d_batch = false; // packets come whole
        return true;
    }

    // gr::fec::decoder hands over one frame at a time, which would leave most of each vector
    // idle. But in every 3.10 release its work call asks for the history at least three times
    // before the first frame, and again after the last, before the scheduler sees any output.
    // So frames are only noted in between, and decoded here. Other callers are served at once.
    int get_history() override
    {
        if (d_noted.decoder != this) {
            d_noted = {.decoder = this};
        }
        decode_noted();
        ++d_noted.history_calls;
        return 0;
    }

    void generic_work(fec_input in, void* out) override
    {
        const auto* llr = static_cast<const float*>(in);
        auto* bits = static_cast<uint8_t*>(out);
        if (d_batch && note(llr, bits)) {
            return;
        }
        if (d_bits % d_code->k() == 0) {
            return decode(llr, bits, d_bits / d_code->k());
        }
        log_error(*d_logger,
                  "zeroed a packet of about " + std::to_string(get_input_size()) +
                      " LLRs, which is no multiple of n = " + std::to_string(d_code->n()));
        std::fill_n(bits, d_bits, 0);
    }

private:
    struct noted_frames {
        const polar_fec_decoder_impl* decoder;
        int history_calls = 0;
        const float* llr = nullptr;
        uint8_t* bits = nullptr;
        size_t frames = 0;
    };

    bool note(const float* llr, uint8_t* bits)
    {
        if (d_noted.decoder != this) {
            return false;
        }
        if (std::exchange(d_noted.history_calls, 0) < 3 && d_noted.frames == 0) {
            return false;
        }
        if (llr != d_noted.llr + d_noted.frames * d_code->n() ||
            bits != d_noted.bits + d_noted.frames * d_code->k() || d_noted.frames == 0) {
            decode_noted();
            d_noted.llr = llr;
            d_noted.bits = bits;
        }
        ++d_noted.frames;
        return true;
    }

    void decode_noted()
    {
        if (d_noted.frames > 0) {
            decode(d_noted.llr, d_noted.bits, std::exchange(d_noted.frames, 0));
        }
    }

    void decode(const float* llr, uint8_t* bits, size_t frames)
    {
        std::vector<uint8_t> crc_ok(d_code->crc() == polar_crc::none ? 0 : frames);
        d_code->decode({llr, frames * d_code->n()}, {bits, frames * d_code->k()}, d_options,
                       crc_ok);
        d_crc_failures += std::ranges::count(crc_ok, 0);
    }

    // For each thread, so that only the block's own calls count.
    static thread_local noted_frames d_noted;

    polar_codec::sptr d_code;
    polar_decode_options d_options;
    bool d_batch;
    size_t d_bits;
    std::atomic<uint64_t> d_crc_failures = 0;
};

thread_local polar_fec_decoder_impl::noted_frames polar_fec_decoder_impl::d_noted{};

} // namespace

polar_fec_encoder::sptr polar_fec_encoder::make(polar_codec::sptr code)
{
    require(code != nullptr, "polar_fec_encoder needs a code");
    return std::make_shared<polar_fec_encoder_impl>(std::move(code));
}

polar_fec_decoder::sptr polar_fec_decoder::make(polar_codec::sptr code,
                                                const polar_decode_options& options, bool batch)
{
    require(code != nullptr, "polar_fec_decoder needs a code");
    code->check(options);
    return std::make_shared<polar_fec_decoder_impl>(std::move(code), options, batch);
}

} // namespace gr::isac
