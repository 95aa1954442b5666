// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "polar/plan.h"

namespace gr::isac::polar
{

void encode_vectors(const plan& code, std::span<const uint8_t> bits, std::span<uint8_t> codewords);

/// Decodes in 16-bit integers, many frames at once. The bits of a frame that it finds too wide
/// are a guess.
void decode_vectors(const job& work);

/// Decodes in double precision, frame by frame, whatever the LLRs.
void decode_doubles(const job& work);

} // namespace gr::isac::polar
