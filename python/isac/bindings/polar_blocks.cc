// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/isac/polar_encoder.h>
#include <gnuradio/isac/polar_fec_api.h>
#include <gnuradio/isac/polar_scl_decoder.h>

using namespace gr::isac;

namespace
{

using codec_ptr = std::shared_ptr<polar_codec>;

// Bound on first use: the base classes come from gnuradio.fec, which most programs never load.
void bind_fec_api(const py::module_& module)
{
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

void bind_polar_blocks(py::module_& module)
{
    py::class_<polar_encoder, gr::block, gr::basic_block, polar_encoder::sptr>(module,
                                                                               "polar_encoder")
        .def(py::init([](const codec_ptr& code) { return polar_encoder::make(code); }));

    py::enum_<polar_crc_tags>(module, "polar_crc_tags")
        .value("none", polar_crc_tags::none)
        .value("failed", polar_crc_tags::failed)
        .value("all", polar_crc_tags::all);

    py::class_<polar_scl_decoder, gr::block, gr::basic_block, polar_scl_decoder::sptr>(
        module, "polar_scl_decoder")
        .def(py::init([](const codec_ptr& code, int list_size, bool adaptive,
                         std::vector<float> weights, polar_crc_tags crc_tags) {
            return polar_scl_decoder::make(code, {list_size, adaptive, std::move(weights)},
                                           crc_tags);
        }))
        .def("crc_failures", &polar_scl_decoder::crc_failures,
             "How many frames have failed their CRC so far.");

    module.def("bind_fec_api", &bind_fec_api);
}
