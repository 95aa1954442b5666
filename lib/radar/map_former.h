// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "radar/clutter_canceller.h"
#include "radar/dwell.h"
#include "radar/pulse_compressor.h"

namespace gr::isac
{

/// One dwell's samples to its range-Doppler map: cancel, compress, presum, window, transform.
class ISAC_API map_former
{
public:
    explicit map_former(const radar_plan& plan);

    const radar_plan& plan() const { return d_plan; }

    /// Fills `map` with powers: an echo of amplitude a peaks at |a|². Time 0 of both streams is the
    /// dwell's start, and `sent` must hold all its `pulses`. The result's time is 0, and its
    /// profiles last until the next call.
    dwell_info form(stream_view sent, stream_view echo, size_t pulses, std::span<float> map);

    /// Adds up to a sample to the delay of later dwells, for streams on different sample grids.
    void set_grid_offset(double samples);

private:
    stream_view without_clutter(stream_view sent, stream_view echo, size_t pulses);
    void transform(std::span<const sample> profiles, size_t columns, std::span<float> map);
    std::vector<replica> find_replicas();

    radar_plan d_plan;
    double d_delay_fraction;
    pulse_compressor d_compressor;
    std::unique_ptr<clutter_canceller> d_canceller;
    lane_fft d_fft;
    std::vector<uint32_t> d_row_of_item;
    std::vector<float> d_window;
    std::vector<float> d_weights;
    std::vector<lanes> d_columns;
    std::vector<sample> d_residue;
    std::vector<sample> d_profiles;
    std::vector<sample> d_own_profiles;
    std::vector<float> d_ambiguity;
};

} // namespace gr::isac
