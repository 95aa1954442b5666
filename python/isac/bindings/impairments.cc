// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include "channel/impairer.h"

#include <gnuradio/isac/air_channel.h>

using namespace gr::isac;
using namespace py::literals;

namespace
{
using block_binding =
    py::class_<air_channel, gr::block, gr::basic_block, std::shared_ptr<air_channel>>;

/// Each setting is an attribute of the settings, and has a setter on the block.
void bind_settings(py::class_<impairments>& settings, block_binding& block)
{
    const auto bind = [&]<typename T>(const std::string& name, T impairments::* member) {
        settings.def_readwrite(name.c_str(), member);
        block.def(("set_" + name).c_str(), [member](air_channel& self, const T& value) {
            impairments changed = self.settings();
            changed.*member = value;
            self.set_settings(changed);
        });
    };
    bind("rate_hz", &impairments::rate_hz);
    bind("signal_power", &impairments::signal_power);
    bind("oversampling", &impairments::oversampling);
    bind("amplifier_backoff_db", &impairments::amplifier_backoff_db);
    bind("amplifier_smoothness", &impairments::amplifier_smoothness);
    bind("fading", &impairments::fading);
    bind("delay_spread_ns", &impairments::delay_spread_ns);
    bind("doppler_hz", &impairments::doppler_hz);
    bind("redraw_samples", &impairments::redraw_samples);
    bind("delay_samples", &impairments::delay_samples);
    bind("clock_offset_ppm", &impairments::clock_offset_ppm);
    bind("carrier_offset_hz", &impairments::carrier_offset_hz);
    bind("phase_noise_deg", &impairments::phase_noise_deg);
    bind("phase_noise_bandwidth_hz", &impairments::phase_noise_bandwidth_hz);
    bind("snr_db", &impairments::snr_db);
    bind("image_db", &impairments::image_db);
    bind("dc_db", &impairments::dc_db);
    bind("level_db", &impairments::level_db);
    bind("adc_bits", &impairments::adc_bits);
}

py::tuple apply(impairer& self, const array<sample>& sent, bool last, bool with_carrier)
{
    // Input goes in by pieces that stay in the cache, so the outputs' number is a bound at first.
    constexpr size_t piece = 8192;
    const auto in = read(sent);
    const auto most = static_cast<py::ssize_t>(self.ready(true) + in.size() + in.size() / 999 + 2);
    array<sample> received(most);
    array<sample> carrier(with_carrier ? most : 0);
    const auto out = write(received);
    const auto turns = write(carrier);
    size_t made = 0;
    {
        const py::gil_scoped_release others_may_run;
        for (size_t start = 0; start <= in.size(); start += piece) {
            self.push(in.subspan(start, std::min(piece, in.size() - start)));
            const size_t count = self.ready(last && start + piece > in.size());
            self.pull(out.subspan(made, count), with_carrier ? turns.subspan(made, count) : turns);
            made += count;
        }
    }
    const py::slice used(0, static_cast<py::ssize_t>(made), 1);
    return py::make_tuple(received[used], carrier[used]);
}

py::tuple paths_at(impairer& self, const array<uint64_t>& indices)
{
    const size_t paths = self.paths();
    const std::vector<size_t> shape{read(indices).size(), paths};
    array<sample> gains(shape);
    array<double> delays(shape);
    {
        const auto rows = read(indices);
        const auto all_gains = write(gains);
        const auto all_delays = write(delays);
        const py::gil_scoped_release others_may_run;
        for (size_t row = 0; row < rows.size(); ++row) {
            self.paths_at(rows[row], all_gains.subspan(row * paths, paths),
                          all_delays.subspan(row * paths, paths));
        }
    }
    return py::make_tuple(gains, delays);
}
} // namespace

void bind_impairments(py::module_& module)
{
    py::class_<impairments> settings(module, "Impairments");
    settings.def(py::init())
        .def("check", [](const impairments& self) { self.checked(); })
        .def("noise_var", &impairments::noise_var);
    block_binding block(module, "air_channel");
    block.def(py::init(&air_channel::make), "settings"_a, "seed"_a);
    bind_settings(settings, block);
    py::class_<impairer>(module, "Impairer")
        .def(py::init<const impairments&, uint64_t>())
        .def("configure", &impairer::configure)
        .def("apply", &apply)
        .def("paths_at", &paths_at);
}
