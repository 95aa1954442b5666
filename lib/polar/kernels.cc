// SPDX-License-Identifier: GPL-3.0-or-later
// Compiles the kernels in vector/ for each instruction set, and picks one at run time.
#include "polar/kernels.h"

#include <gnuradio/isac/polar_code.h>

#include "require.h"
#include "vector/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "polar/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "polar/vector/codec-inl.h"

#if HWY_ONCE
namespace gr::isac
{

namespace polar
{

HWY_EXPORT(encode_all);
HWY_EXPORT(decode_all);

void encode_vectors(const plan& code, std::span<const uint8_t> bits, std::span<uint8_t> codewords)
{
    HWY_DYNAMIC_DISPATCH(encode_all)(code, bits, codewords);
}

void decode_vectors(const job& work)
{
    HWY_DYNAMIC_DISPATCH(decode_all)(work);
}

} // namespace polar

namespace
{

const std::vector<int64_t>& runnable_targets()
{
    static const std::vector<int64_t> targets = [] {
        std::vector<int64_t> found;
        for (int64_t rest = (hwy::SupportedTargets() | HWY_STATIC_TARGET) & HWY_TARGETS; rest != 0;
             rest &= rest - 1) {
            found.push_back(rest & -rest);
        }
        return found;
    }();
    return targets;
}

} // namespace

std::vector<std::string> polar_instruction_sets()
{
    std::vector<std::string> names;
    for (const int64_t target : runnable_targets()) {
        names.emplace_back(hwy::TargetName(target));
    }
    return names;
}

void polar_use_instruction_set(std::string_view name)
{
    const auto& targets = runnable_targets();
    const auto found = std::ranges::find(targets, name, hwy::TargetName);
    require(found != targets.end(), "this processor has no instruction set named '", name, "'");
    hwy::DisableTargets(found == targets.begin() ? 0 : *found - 1); // faster ones are lower bits
}

} // namespace gr::isac
#endif
