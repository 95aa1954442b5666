// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/isac/pslr_statistics.h>

#include <algorithm>
#include <cmath>

namespace gr::isac
{

/// Running statistics of PSLRs, in constant memory.
class pslr_tally
{
public:
    explicit pslr_tally(double sidelobe_limit_db) : d_limit_db(sidelobe_limit_db) {}

    double sidelobe_limit_db() const { return d_limit_db; }

    void add(double pslr_db)
    {
        if (std::isnan(pslr_db)) {
            ++d_erased;
            return;
        }
        ++d_pulses;
        d_above_limit += -pslr_db > d_limit_db ? 1 : 0;
        d_sum_db += pslr_db;
        d_sum_of_squares += pslr_db * pslr_db;
        d_min_db = std::fmin(d_min_db, pslr_db);
        d_last_db = pslr_db;
    }

    pslr_statistics statistics() const
    {
        const auto pulses = static_cast<double>(d_pulses);
        const double mean_db = d_sum_db / pulses;
        const double variance = std::max(d_sum_of_squares / pulses - mean_db * mean_db, 0.);
        return {.pulses = d_pulses,
                .erased_pulses = d_erased,
                .mean_db = mean_db,
                .std_db = std::sqrt(variance),
                .min_db = d_min_db,
                .last_db = d_last_db,
                .share_above_limit = static_cast<double>(d_above_limit) / pulses};
    }

private:
    double d_limit_db;
    uint64_t d_pulses = 0;
    uint64_t d_erased = 0;
    uint64_t d_above_limit = 0;
    double d_sum_db = 0;
    double d_sum_of_squares = 0;
    double d_min_db = NAN;
    double d_last_db = NAN;
};

} // namespace gr::isac
