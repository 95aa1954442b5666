// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

namespace gr::isac
{

/// Keeps only the newest message of its port `in`, for a display that takes it at its own pace.
class ISAC_API latest_message : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<latest_message>;

    static sptr make();

    /// PMT_NIL if none has come since the last call.
    virtual pmt::pmt_t take() = 0;
};

} // namespace gr::isac
