// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "link/frame/frame_format.h"
#include "link/receive/alignment.h"
#include "link/receive/channel_basis.h"
#include "link/receive/drift.h"
#include "link/receive/pulse_reader.h"
#include "link/receive/received_frame.h"

namespace gr::isac::link
{

/// Follows one frame's channel, phase and clock from the preamble to the last training pulse, and
/// then equalises the data pulses between them.
///
/// Each known stretch is an anchor. Its phase and delay are measured against the channel so far,
/// which leaves the channel's shape to be smoothed over delay and over time. Since the whole frame
/// is at hand by then, every data pulse is interpolated and none extrapolated.
class channel_tracker
{
public:
    explicit channel_tracker(const frame_format& format);

    /// Starts on a frame, and decodes its header.
    std::optional<header> begin(const sample_history& history, const frame_lock& lock);

    /// Takes the decoded header as more training.
    void adopt(const sample_history& history, const header& fields, const frame_layout& layout);

    bool has_whole_frame() const { return d_anchors.size() > d_layout.segments(); }

    /// The history must reach this far for advance().
    int64_t next_end() const;

    /// Reads the next training pulse. False if it is not there.
    bool advance(const sample_history& history);

    /// Where the last known pulse that was found ends.
    int64_t position() const;

    /// Fills the whole frame's data symbols, in FFT order, and their noise variances.
    void equalise(const sample_history& history, std::span<sample> symbols,
                  std::span<float> noise_var);

    /// The best that is known so far.
    frame_measures measures() const;

    const frame_lock& lock() const { return d_reader.lock(); }

private:
    struct anchor {
        double place; // in pulses
        alignment turned;
    };

    /// Estimates the channel and the noise from the frame's first pulses, which are `known`.
    void learn_head(const sample_history& history, std::span<const sample> known);

    /// Reads the known pulses into d_pulses, less their symbols, and their mean into `mean`.
    void read_known(const sample_history& history, std::span<const sample> known,
                    std::span<sample> mean);

    void find_noise(std::span<const sample> mean);
    void bridge_spurs(std::span<sample> response) const;
    void smooth();
    void equalise_segment(const sample_history& history, size_t segment, std::span<sample> symbols,
                          std::span<float> noise_var);

    bool is_training(std::span<const sample> aligned) const;
    void follow(std::span<const sample> aligned, const anchor& found);

    /// Whole samples by which the clocks have moved that pulse.
    int64_t shift_at(double place) const;

    /// How a pulse that is read `shift` samples late looks, all else being equal.
    alignment shifted(int64_t shift) const;
    double tilt_per_sample() const;

    const frame_format& d_format;
    size_t d_carriers;
    pulse_reader d_reader;
    channel_basis d_basis;
    std::vector<sample> d_training;
    frame_layout d_layout;

    std::vector<anchor> d_anchors;
    drift d_drift;
    sample d_head_delay;             // the head's neighbour_correlation()
    double d_wander = 0;             // the tilt that fading has since left in d_reference
    std::vector<sample> d_measured;  // [anchor][carrier], aligned
    std::vector<sample> d_smoothed;  // likewise
    std::vector<sample> d_reference; // the channel lately
    std::vector<sample> d_pulses;
    std::vector<float> d_spur_var; // for each carrier; 0 but where a tone sits
    size_t d_head_orders = 0;
    float d_noise_var = 0;
    float d_error_var = 0; // of the smoothed channel
    float d_channel_power = 0;
    double d_fraction = 0;
};

} // namespace gr::isac::link
