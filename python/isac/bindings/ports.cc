// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/hier_block2.h>

namespace
{
/// A hierarchical block keeps both ends of a message connection. If one is the block itself, it is
/// never freed, nor are its parts and their buffers. So it gets a pointer that does not own.
gr::basic_block_sptr unowned(gr::basic_block& block)
{
    return {gr::basic_block_sptr(), &block};
}

void export_input(gr::basic_block& outer, const std::string& port, const gr::basic_block_sptr& part,
                  const std::string& part_port)
{
    auto& hierarchy = dynamic_cast<gr::hier_block2&>(outer);
    hierarchy.message_port_register_hier_in(pmt::intern(port));
    hierarchy.msg_connect(unowned(outer), port, part, part_port);
}

void export_output(gr::basic_block& outer, const std::string& port,
                   const gr::basic_block_sptr& part, const std::string& part_port)
{
    auto& hierarchy = dynamic_cast<gr::hier_block2&>(outer);
    hierarchy.message_port_register_hier_out(pmt::intern(port));
    hierarchy.msg_connect(part, part_port, unowned(outer), port);
}
} // namespace

void bind_ports(py::module_& module)
{
    module.def("export_input", export_input);
    module.def("export_output", export_output);
}
