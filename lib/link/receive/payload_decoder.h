// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "link/frame/frame_format.h"
#include "link/frame/link_model.h"
#include "link/receive/received_frame.h"

namespace gr::isac::link
{

/// Equalised frames to payloads.
class payload_decoder
{
public:
    /// With `details`, frames keep their symbols, LLRs and bits.
    payload_decoder(const frame_format& format, int list_size, bool details);

    /// The frames share `model` and a code, so that demapper and decoder get them in one batch.
    void decode(std::span<received_frame> frames, const link_model& model);

private:
    void demap(std::span<const received_frame> frames, const link_model& model);

    const frame_format& d_format;
    int d_list_size;
    bool d_details;
    std::vector<sample> d_symbols;
    std::vector<float> d_noise_var;
    std::vector<float> d_interleaved;
    std::vector<float> d_llr;
    std::vector<uint8_t> d_bits;
    std::vector<uint8_t> d_pulse_ok;
};

} // namespace gr::isac::link
