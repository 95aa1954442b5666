// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gr::isac::polar
{

/// Picks the bits to send from one codeword, and puts their LLRs back. Bit selection and all the
/// interleavers are one table, so each bit moves once.
class bit_selection
{
public:
    /// `sent` holds positions below `n`.
    bit_selection(const std::vector<int>& sent, size_t n);

    size_t size() const { return d_sent.size(); }
    bool is_identity() const { return d_runs.size() == 1 && d_runs[0].length == d_n; }

    void select(const uint8_t* codeword, uint8_t* sent) const;

    /// Copies of a bit are added up. Positions that are not sent stay as they are.
    void restore(const float* received, float* llr) const;

private:
    struct run {
        size_t sent_at, position, length;
    };

    void add_copies(const float* received, float* llr) const;

    size_t d_n;
    std::vector<uint16_t> d_sent;
    std::vector<run> d_runs; // the same as d_sent, or empty if the runs are too short to pay
    float d_copy_weight = 1; // below 1 if bits repeat, so that their sum cannot overflow
};

} // namespace gr::isac::polar
