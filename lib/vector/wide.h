// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Also builds a function for AVX2, where the compiler can vectorise its plain loops by itself.
// Unlike Highway's AVX2, this one has no fused multiply-add, so both builds round alike.
// The function must not throw: with GCC 12, an exception that leaves it ends the program.
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__)
#define ISAC_WIDE [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define ISAC_WIDE
#endif
