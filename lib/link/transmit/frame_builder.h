// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "link/frame/frame_format.h"
#include "link/frame/link_model.h"

namespace gr::isac::link
{

/// How a packet is sent. `model` is at the operating point `point`.
struct sending {
    link_model::sptr model;
    operating_point point;
    pulse_code code = pulse_code::pulse;
    float amplitude = 1; // the RMS of a pulse's body
};

struct packet {
    std::vector<uint8_t> payload;
    uint16_t sequence = 0;
    sending how;
};

/// Packets to the symbols of their frames.
class ISAC_API frame_builder
{
public:
    explicit frame_builder(const pulse_format& pulse) : d_format(pulse) {}

    const frame_format& format() const { return d_format; }

    /// Throws std::invalid_argument, with the cause, if the packet cannot be sent.
    frame_layout layout(const packet& item) const;

    /// Appends the frames, each followed by `gap_pulses` of zeros. The packets share a model and
    /// a code, so that the mapper gets them in one batch.
    void add_frames(std::span<const packet> packets, size_t gap_pulses,
                    std::vector<sample>& symbols);

    /// Appends pulses of random bits, which never repeat.
    void add_filler(const sending& how, size_t pulses, std::vector<sample>& symbols);

    /// The encoder's input and output in the last call of add_frames().
    std::span<const uint8_t> bits() const { return d_bits; }
    std::span<const uint8_t> coded_bits() const { return d_coded; }

private:
    frame_format d_format;
    std::vector<uint8_t> d_bits;
    std::vector<uint8_t> d_coded;
    std::vector<uint8_t> d_interleaved;
    std::vector<sample> d_data;
    uint64_t d_fillers = 0;
};

} // namespace gr::isac::link
