// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "link/frame/header.h"
#include "samples.h"

#include <string>
#include <vector>

namespace gr::isac::link
{

enum class frame_status : uint8_t {
    ok,
    bad_crc,           // whole, but with wrong bits
    cut_short,         // a training pulse was missing: samples were lost, or the stream ended
    unknown_model,     // no model has the header's checksum
    impossible_header, // its CRC holds, but no frame of this format version can have it
    bad_header,        // a preamble, and then no header that could be decoded
};
constexpr std::array<std::string_view, 6> status_names{
    "ok", "bad_crc", "cut_short", "unknown_model", "impossible_header", "bad_header"};

struct frame_measures {
    int64_t offset = 0;          // the frame's first sample in the stream, by the strongest path
    double fraction = 0;         // of a sample, on top of that
    double snr_db = 0;           // Es/N0 per carrier
    double level_db = 0;         // a body's mean power
    double frequency_offset = 0; // cycles per sample
    double clock_offset_ppm = 0; // positive if the frame takes more samples than were sent
};

/// A frame, whether or not its packet arrived. Without a header, only `measures` is known.
struct received_frame {
    frame_status status = frame_status::bad_header;
    header fields;
    frame_measures measures;
    double sample_rate = 1;
    std::string model; // empty if unknown
    size_t pulses = 0;
    size_t carriers = 0;
    std::vector<uint8_t> payload;

    /// A whole frame's first symbols, enough for a constellation display.
    std::vector<sample> glimpse;

    // The details, if they were asked for: a row for each data pulse of a whole frame.
    std::vector<sample> symbols;
    std::vector<float> noise_var;
    std::vector<float> llr;
    std::vector<uint8_t> bits;
    std::vector<uint8_t> pulse_ok;

    bool has_header() const { return status < frame_status::impossible_header; }
};

} // namespace gr::isac::link
