// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "channel/impairer.h"
#include "radio.h"

namespace fake
{

/// What reaches a receiver's antenna from the air. A radio hears its own transmitter by leakage
/// and by the targets' echoes, and another one by the direct path and the same echoes.
class scene
{
public:
    /// `position` is that of the first sample, on the receiver's own sample clock.
    scene(radio& receiver, const chain& tuning, const emitter& source, double position);

    /// The next samples in √mW, times `gain`.
    void render(sample gain, std::span<sample> out);

private:
    struct path {
        gr::isac::impairer line;
        int64_t next_input;
        sample gain;
        const target* reflector; // if there is one, `gain` is for 1 m
    };

    void add_path(gr::isac::impairments line, double loss_db, const target* reflector);
    void pull(path& way, std::span<sample> out);
    double range_m(const target& reflector) const;

    radio& d_radio;
    emitter d_source;
    double d_position;
    std::vector<path> d_paths;
    std::vector<sample> d_input;
    std::vector<sample> d_output;
};

} // namespace fake
