// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include "channel/noise.h"
#include "channel/pulse_channel.h"
#include "link/permutation.h"
#include "model/llr_table.h"
#include "model/map_points.h"
#include "ofdm/equalize.h"
#include "ofdm/modem.h"
#include "radar/sidelobes/autocorrelator.h"

// The Python callers check the shapes, and pass the arrays to fill last.

using namespace gr::isac;
using namespace py::literals;
using without_gil = py::call_guard<py::gil_scoped_release>;
using samples = array<sample>;

namespace
{
void bind_pulse_format(py::module_& module)
{
    py::class_<pulse_format>(module, "PulseFormat",
                             "The geometry of a pulse: a cyclic prefix before the body or a zero "
                             "guard after it, then silence.\n\n"
                             "`guard` and `silence` count samples before oversampling.")
        .def(py::init<int, int, bool, int, int>(), "carriers"_a = 64, "guard"_a = 16,
             "zero_guard"_a.noconvert() = false, "oversampling"_a = 1, "silence"_a = 0)
        .def_property_readonly("carriers", &pulse_format::carriers)
        .def_property_readonly("guard", &pulse_format::guard)
        .def_property_readonly("zero_guard", &pulse_format::zero_guard)
        .def_property_readonly("oversampling", &pulse_format::oversampling)
        .def_property_readonly("silence", &pulse_format::silence)
        .def_property_readonly("body_start", &pulse_format::body_start)
        .def_property_readonly("body_samples", &pulse_format::body_samples)
        .def_property_readonly("pulse_samples", &pulse_format::pulse_samples)
        .def("__repr__", [](const pulse_format& format) {
            return py::str("PulseFormat(carriers={}, guard={}, zero_guard={}, oversampling={}, "
                           "silence={})")
                .format(format.carriers(), format.guard(), format.zero_guard(),
                        format.oversampling(), format.silence());
        });
}

void bind_ofdm(py::module_& module)
{
    module.def(
        "modulate",
        [](const pulse_format& format, const samples& symbols, samples& pulses) {
            ofdm_modulator(format).modulate(read(symbols), write(pulses));
        },
        without_gil());
    module.def(
        "demodulate",
        [](const pulse_format& format, std::optional<int> fold, const samples& pulses,
           samples& symbols) {
            ofdm_demodulator(format, fold).demodulate(read(pulses), write(symbols));
        },
        without_gil());
    module.def(
        "equalize",
        [](const samples& received, const samples& gains, float noise_var, samples& symbols,
           array<float>& variances) {
            equalize(read(received), read(gains), noise_var, write(symbols), write(variances));
        },
        without_gil());
}

void bind_channel(py::module_& module)
{
    module.def(
        "gaussian_noise",
        [](uint64_t seed, uint32_t stream, uint64_t first, samples& noise) {
            gaussian_noise(seed, stream, first, write(noise));
        },
        without_gil());
    module.def(
        "apply_channel",
        [](const pulse_format& format, const std::string& fading, uint64_t seed, double snr_db,
           uint64_t first_pulse, const samples& sent, samples& received, samples& gains) {
            pulse_channel(format, fading, seed)
                .apply(read(sent), snr_db, first_pulse, write(received), write(gains));
        },
        without_gil());
}

void bind_radar(py::module_& module)
{
    module.def(
        "acf",
        [](const samples& pulses, bool periodic, samples& acf) {
            const size_t size = pulses.shape(1);
            autocorrelator correlator(static_cast<int>(size), periodic);
            for (size_t start = 0; start < read(pulses).size(); start += size) {
                std::ranges::copy(correlator.correlate(read(pulses).subspan(start, size)),
                                  &write(acf)[start]);
            }
        },
        without_gil());
    module.def(
        "pslr_db",
        [](const samples& pulses, bool periodic, int first_lag, int lag_step, array<float>& pslr) {
            const size_t size = pulses.shape(1);
            autocorrelator correlator(static_cast<int>(size), periodic, first_lag, lag_step);
            for (size_t index = 0; index < read(pslr).size(); ++index) {
                write(pslr)[index] = correlator.pslr_db(
                    correlator.correlate(read(pulses).subspan(index * size, size)));
            }
        },
        without_gil());
}

template <typename T>
void permute(const permutation& order, const array<T>& in, array<T>& out)
{
    order.apply(read(in), write(out));
}

void demap(llr_table& table, const samples& symbols, const array<float>& noise_var,
           const py::function& network, array<float>& llr)
{
    const auto exact = [&network](auto their_symbols, auto their_noise_var, auto their_llr) {
        const py::gil_scoped_acquire gil;
        const auto result = py::cast<array<float>>(
            network(samples(std::ssize(their_symbols), their_symbols.data()),
                    array<float>(std::ssize(their_noise_var), their_noise_var.data())));
        require(read(result).size() == their_llr.size(), "the demapper gave too few LLRs");
        std::ranges::copy(read(result), their_llr.begin());
    };
    table.demap(read(symbols), read(noise_var), exact, write(llr));
}

void bind_link(py::module_& module)
{
    py::class_<permutation>(module, "Permutation")
        .def(py::init<const std::vector<int>&>())
        .def("inverse", &permutation::inverse)
        .def("apply_to_bits", permute<uint8_t>, without_gil())
        .def("apply_to_llr", permute<float>, without_gil());
    module.def(
        "map_points",
        [](const array<uint8_t>& bits, const samples& points, samples& symbols) {
            map_points(read(bits), read(points), write(symbols));
        },
        without_gil());
    py::class_<llr_table>(module, "LlrTable")
        .def(py::init<int, float, std::optional<float>>())
        .def("demap", demap, without_gil());
}
} // namespace

void bind_kernels(py::module_& module)
{
    bind_pulse_format(module);
    bind_ofdm(module);
    bind_channel(module);
    bind_radar(module);
    bind_link(module);
}
