// SPDX-License-Identifier: GPL-3.0-or-later
#include "polar/crc.h"

#include "require.h"

#include <algorithm>
#include <array>
#include <bit>

namespace gr::isac
{

namespace
{

struct definition {
    std::string_view name;
    uint32_t polynomial;
};

// TS 38.212 5.1, in the order of polar_crc.
constexpr std::array<definition, 7> definitions{{{"none", 0x1},
                                                 {"crc6", 0x61},
                                                 {"crc11", 0xE21},
                                                 {"crc16", 0x11021},
                                                 {"crc24a", 0x1864CFB},
                                                 {"crc24b", 0x1800063},
                                                 {"crc24c", 0x1B2B117}}};

const definition& definition_of(polar_crc crc)
{
    return definitions.at(static_cast<size_t>(crc));
}

} // namespace

polar_crc polar_crc_named(std::string_view name)
{
    const auto* found = std::ranges::find(definitions, name, &definition::name);
    require(found != definitions.end(),
            "crc must be crc6, crc11, crc16, crc24a, crc24b, crc24c or none, not '", name, "'");
    return static_cast<polar_crc>(found - definitions.begin());
}

std::string_view name_of(polar_crc crc)
{
    return definition_of(crc).name;
}

size_t length_of(polar_crc crc)
{
    return std::bit_width(definition_of(crc).polynomial) - 1;
}

std::vector<uint32_t> polar::syndrome_terms(polar_crc crc, size_t k)
{
    const size_t length = length_of(crc);
    std::vector<uint32_t> terms(k + length);
    uint32_t power = 1; // of D, modulo the polynomial
    for (size_t bit = terms.size(); bit-- > 0; power <<= 1) {
        if (power >> length) {
            power ^= definition_of(crc).polynomial;
        }
        terms[bit] = power;
    }
    return terms;
}

} // namespace gr::isac
