// SPDX-License-Identifier: GPL-3.0-or-later
// The pulse format, and the kernels that take one pulse to a row.
#include "arrays.h"

#include "ofdm/equalize.h"
#include "ofdm/modem.h"
#include "radar/sidelobes/autocorrelator.h"
#include "require.h"

using namespace gr::isac;
using namespace py::literals;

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

py::array modulate(py::handle values, const pulse_format& format)
{
    const auto symbols = complex_rows("symbols", values, format.carriers());
    const auto pulses = new_array<sample>(symbols.rows(), format.pulse_samples());
    run_on(pulses.items.size(),
           [&] { ofdm_modulator(format).modulate(symbols.items, pulses.items); });
    return pulses.object;
}

py::array demodulate(py::handle values, const pulse_format& format, std::optional<int> fold)
{
    const auto pulses = complex_rows("pulses", values, format.pulse_samples());
    const auto symbols = new_array<sample>(pulses.rows(), format.carriers());
    run_on(pulses.items.size(),
           [&] { ofdm_demodulator(format, fold).demodulate(pulses.items, symbols.items); });
    return symbols.object;
}

py::tuple equalize_rows(py::handle symbol_values, py::handle gain_values, float noise_var)
{
    const auto received = complex_rows("symbols", symbol_values);
    const auto gains = complex_rows("gains", gain_values);
    const size_t rows = received.rows(), columns = received.columns();
    require(gains.rows() == rows && gains.columns() == columns, "gains must have shape [", rows,
            ", ", columns, "], not [", gains.rows(), ", ", gains.columns(), "]");
    require(noise_var >= 0, "noise_var must be 0 or more, not ", noise_var);
    const auto symbols = new_array<sample>(rows, columns);
    const auto variances = new_array<float>(rows, columns);
    run_on(received.items.size(), [&] {
        equalize(received.items, gains.items, noise_var, symbols.items, variances.items);
    });
    return py::make_tuple(symbols.object, variances.object);
}

/// Beyond an int, the autocorrelator still refuses the length.
int length_of(const held_array<const sample>& bodies)
{
    return static_cast<int>(std::min<size_t>(bodies.columns(), std::numeric_limits<int>::max()));
}

py::array acf(py::handle values, bool periodic)
{
    const auto bodies = complex_rows("bodies", values);
    const size_t size = bodies.columns();
    const auto lags = new_array<sample>(bodies.rows(), size);
    run_on(bodies.items.size(), [&, length = length_of(bodies)] {
        autocorrelator correlator(length, periodic);
        for (size_t start = 0; start < bodies.items.size(); start += size) {
            std::ranges::copy(correlator.correlate(bodies.items.subspan(start, size)),
                              &lags.items[start]);
        }
    });
    return lags.object;
}

py::array pslr_db(py::handle values, bool periodic, int first_lag, int lag_step)
{
    const auto bodies = complex_rows("bodies", values);
    const size_t size = bodies.columns();
    const auto ratios = new_array<float>(bodies.rows());
    run_on(bodies.items.size(), [&, length = length_of(bodies)] {
        autocorrelator correlator(length, periodic, first_lag, lag_step);
        for (size_t row = 0; row < ratios.items.size(); ++row) {
            ratios.items[row] =
                correlator.pslr_db(correlator.correlate(bodies.items.subspan(row * size, size)));
        }
    });
    return ratios.object;
}
} // namespace

void bind_pulses(py::module_& module)
{
    bind_pulse_format(module);
    module.def("modulate", &modulate);
    module.def("demodulate", &demodulate);
    module.def("equalize", &equalize_rows);
    module.def("acf", &acf);
    module.def("pslr_db", &pslr_db);
}
