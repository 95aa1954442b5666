// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/isac/polar_code.h>
#include <gnuradio/isac/polar_encoder.h>
#include <gnuradio/isac/polar_scl_decoder.h>

using namespace gr::isac;

namespace
{

using codec_ptr = std::shared_ptr<polar_codec>;

array<uint8_t> encode(const polar_codec& code, const array<uint8_t>& bits)
{
    array<uint8_t> codewords({static_cast<size_t>(bits.shape(0)), code.n()});
    const auto in = read(bits);
    const auto out = write(codewords);
    {
        const py::gil_scoped_release unlocked;
        code.encode(in, out);
    }
    return codewords;
}

/// `crc_ok` is None, or an array to fill.
array<uint8_t> decode(const polar_codec& code, const array<float>& llr, int list_size,
                      bool adaptive, std::vector<float> weights,
                      std::optional<array<uint8_t>> crc_ok)
{
    array<uint8_t> bits({static_cast<size_t>(llr.shape(0)), code.k()});
    const auto in = read(llr);
    const auto out = write(bits);
    const auto verdicts = crc_ok ? write(*crc_ok) : std::span<uint8_t>{};
    {
        const py::gil_scoped_release unlocked;
        code.decode(in, out, {list_size, adaptive, std::move(weights)}, verdicts);
    }
    return bits;
}

} // namespace

void bind_polar(py::module_& module)
{
    module.def("polar_instruction_sets", &polar_instruction_sets);
    module.def("polar_use_instruction_set", &polar_use_instruction_set);

    py::class_<polar_codec, codec_ptr>(module, "polar_codec")
        .def("n", &polar_codec::n)
        .def("k", &polar_codec::k)
        .def("crc", [](const polar_codec& code) { return name_of(code.crc()); })
        .def("encode", &encode)
        .def("decode", &decode);

    py::class_<polar_code, polar_codec, std::shared_ptr<polar_code>>(module, "polar_code")
        .def(py::init([](int n, int k, std::string_view crc,
                         const std::optional<std::vector<int>>& frozen,
                         const std::vector<int>& parity_checks) {
            return std::make_shared<polar_code>(n, k, polar_crc_named(crc), frozen, parity_checks);
        }))
        .def("frozen", &polar_code::frozen);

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
}
