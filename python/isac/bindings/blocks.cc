// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/isac/ber_probe.h>
#include <gnuradio/isac/channel.h>
#include <gnuradio/isac/equalizer.h>
#include <gnuradio/isac/interleaver.h>
#include <gnuradio/isac/ofdm_demod.h>
#include <gnuradio/isac/ofdm_pulse.h>
#include <gnuradio/isac/pslr_probe.h>

using namespace gr::isac;
using namespace py::literals;

namespace
{
template <typename Block>
using block_class = py::class_<Block, gr::block, gr::basic_block, std::shared_ptr<Block>>;

void bind_probes(py::module_& module)
{
    py::class_<pslr_statistics>(module, "PslrStatistics")
        .def_readonly("pulses", &pslr_statistics::pulses)
        .def_readonly("erased_pulses", &pslr_statistics::erased_pulses)
        .def_readonly("mean_db", &pslr_statistics::mean_db)
        .def_readonly("std_db", &pslr_statistics::std_db)
        .def_readonly("min_db", &pslr_statistics::min_db)
        .def_readonly("last_db", &pslr_statistics::last_db)
        .def_readonly("share_above_limit", &pslr_statistics::share_above_limit);
    block_class<pslr_probe>(module, "pslr_probe",
                            "Pulses in; optionally each body's PSLR and its ACF out, both in dB.")
        .def(py::init(&pslr_probe::make), "format"_a = pulse_format(), "sidelobe_limit_db"_a = -18.)
        .def("statistics", &pslr_probe::statistics)
        .def("reset", &pslr_probe::reset)
        .def("set_sidelobe_limit_db", &pslr_probe::set_sidelobe_limit_db, "sidelobe_limit_db"_a);
    block_class<ber_probe>(module, "ber_probe",
                           "Sent and decoded bits in; optionally each window's error rate out.")
        .def(py::init(&ber_probe::make), "window_bits"_a = 128)
        .def("bits", &ber_probe::bits)
        .def("errors", &ber_probe::errors);
}
} // namespace

void bind_blocks(py::module_& module)
{
    block_class<interleaver>(module, "interleaver", "Reorders bits: out[i] = in[permutation[i]].")
        .def(py::init(&interleaver::make), "permutation"_a);
    block_class<deinterleaver>(module, "deinterleaver", "Undoes the interleaver, on LLRs.")
        .def(py::init(&deinterleaver::make), "permutation"_a);
    block_class<ofdm_pulse>(module, "ofdm_pulse", "Symbols in FFT order in, pulses out.")
        .def(py::init(&ofdm_pulse::make), "format"_a = pulse_format());
    block_class<ofdm_demod>(module, "ofdm_demod", "Pulses in, symbols in FFT order out.")
        .def(py::init(&ofdm_demod::make), "format"_a = pulse_format(), "fold"_a = py::none());
    block_class<equalizer>(module, "equalizer",
                           "Symbols and optionally gains in; symbols and noise variances out.")
        .def(py::init(&equalizer::make), "noise_var"_a = 0.1)
        .def("noise_var", &equalizer::noise_var)
        .def("set_noise_var", &equalizer::set_noise_var, "noise_var"_a);
    block_class<channel>(module, "channel",
                         "Pulses in; noisy pulses and optionally the carriers' gains out.")
        .def(py::init(&channel::make), "snr_db"_a, "fading"_a = "awgn", "seed"_a = 0,
             "format"_a = pulse_format())
        .def("snr_db", &channel::snr_db)
        .def("set_snr_db", &channel::set_snr_db, "snr_db"_a);
    bind_probes(module);
}
