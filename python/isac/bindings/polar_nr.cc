// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/isac/polar_gr_fec_code.h>

using namespace gr::isac;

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
}
