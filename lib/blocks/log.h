// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/logger.h>

namespace gr::isac
{

/// gr::logger::error() of GNU Radio 3.10.5 does not compile as C++20, so this goes to spdlog.
inline void log_error(gr::logger& logger, const std::string& message)
{
    logger.d_logger->error(message);
}

} // namespace gr::isac
