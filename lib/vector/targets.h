// SPDX-License-Identifier: GPL-3.0-or-later
// Include this before Highway in every kernel. They need vectors of a fixed size, 128 bits or more.
// Of those instruction sets, only the ones that differ in speed are built.
#pragma once

#if defined(__x86_64__)
#ifndef HWY_BASELINE_TARGETS
#define HWY_BASELINE_TARGETS HWY_SSE4
#endif
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4))
#elif defined(__aarch64__)
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_NEON - 1)
#else
#define HWY_COMPILE_ONLY_EMU128
#endif
