// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/isac/polar_fec_api.h>
#include <gnuradio/isac/polar_gr_fec_code.h>

using namespace gr::isac;

namespace
{

// Bound on first use: the base classes come from gnuradio.fec, which most programs never load.
void bind_fec_api(const py::module_& module)
{
    using codec_ptr = std::shared_ptr<polar_codec>;
    py::module_::import("gnuradio.fec");

    py::class_<polar_fec_encoder, gr::fec::generic_encoder, polar_fec_encoder::sptr>(
        module, "polar_fec_encoder")
        .def(py::init([](const codec_ptr& code) { return polar_fec_encoder::make(code); }));

    py::class_<polar_fec_decoder, gr::fec::generic_decoder, polar_fec_decoder::sptr>(
        module, "polar_fec_decoder")
        .def(py::init([](const codec_ptr& code, int list_size, bool adaptive,
                         std::vector<float> weights, bool batch) {
            return polar_fec_decoder::make(code, {list_size, adaptive, std::move(weights)}, batch);
        }))
        .def("crc_failures", &polar_fec_decoder::crc_failures,
             "How many of the code's frames have failed their CRC so far.");
}

} // namespace

void bind_polar_nr(py::module_& module)
{
    py::class_<polar_matched_code, polar_codec, std::shared_ptr<polar_matched_code>>(
        module, "polar_matched_code")
        .def_static("nr_uplink", &polar_matched_code::nr_uplink)
        .def_static("for_pulse",
                    [](int coded_bits, int k, std::string_view crc) {
                        return polar_matched_code::for_pulse(coded_bits, k, polar_crc_named(crc));
                    })
        .def("frozen", [](const polar_matched_code& code) { return code.mother().frozen(); });

    py::class_<polar_gr_fec_code, polar_codec, std::shared_ptr<polar_gr_fec_code>>(
        module, "polar_gr_fec_code")
        .def(py::init<int, int, const std::vector<int>&, const std::vector<int>&, bool>())
        .def("frozen", [](const polar_gr_fec_code& code) { return code.mother().frozen(); });

    module.def("bind_fec_api", &bind_fec_api);
}
