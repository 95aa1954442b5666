// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/pulse_compressor.h"

#include "require.h"

#include <volk/volk.h>

#include <algorithm>
#include <bit>

namespace gr::isac
{

namespace
{
int max_delay(const pulse_format& format)
{
    return std::min(32768, 256 * static_cast<int>(format.pulse_samples()));
}

void copy_finite(std::span<const sample> from, sample* to)
{
    const auto* in = reinterpret_cast<const float*>(from.data());
    std::transform(in, in + 2 * from.size(), reinterpret_cast<float*>(to),
                   [](float value) { return is_finite(value) ? value : 0; });
}
} // namespace

pulse_compressor::pulse_compressor(const pulse_format& format, int first_cell, int cells)
    : d_format(format),
      d_window_start(static_cast<ptrdiff_t>(format.body_start()) +
                     in_range("first_cell", first_cell, -max_delay(format), max_delay(format) - 1)),
      d_cells(in_range("cells", cells, 1, std::min(max_cells, max_delay(format) - first_cell))),
      d_window_samples(format.body_samples() + d_cells - 1),
      d_body(std::bit_ceil(d_window_samples), fft::direction::forward),
      d_window(d_body.in().size(), fft::direction::forward),
      d_inverse(d_body.in().size(), fft::direction::inverse)
{
}

size_t pulse_compressor::lookbehind() const
{
    return std::max<ptrdiff_t>(0, -d_window_start);
}

size_t pulse_compressor::lookahead() const
{
    return std::max<ptrdiff_t>(0, d_window_start + static_cast<ptrdiff_t>(d_window_samples) -
                                      static_cast<ptrdiff_t>(d_format.pulse_samples()));
}

double pulse_compressor::gain_db() const
{
    return 10 * std::log10(d_format.body_samples());
}

void pulse_compressor::compress(std::span<const sample> sent, std::span<const sample> echo,
                                size_t lead, std::span<sample> profiles)
{
    const size_t length = d_format.pulse_samples();
    const size_t size = d_inverse.in().size();
    const auto body = d_body.in().first(d_format.body_samples());
    const auto window = d_window.in().first(d_window_samples);
    for (size_t index = 0; index < sent.size() / length; ++index) {
        copy_finite(sent.subspan(index * length + d_format.body_start(), body.size()), body.data());

        const ptrdiff_t start = static_cast<ptrdiff_t>(lead + index * length) + d_window_start;
        const auto from = std::clamp<ptrdiff_t>(start, 0, std::ssize(echo));
        const auto to = std::clamp<ptrdiff_t>(start + std::ssize(window), 0, std::ssize(echo));
        if (to - from < std::ssize(window)) {
            std::ranges::fill(window, sample{});
        }
        if (to > from) {
            copy_finite(echo.subspan(from, to - from), &window[from - start]);
        }

        volk_32fc_x2_multiply_conjugate_32fc(d_inverse.in().data(), d_window.run().data(),
                                             d_body.run().data(), size);
        sample energy;
        volk_32fc_x2_conjugate_dot_prod_32fc(&energy, body.data(), body.data(), body.size());
        const float scale = energy.real() > 0 ? 1 / (energy.real() * static_cast<float>(size)) : 0;
        std::ranges::transform(d_inverse.run().first(d_cells), &profiles[index * d_cells],
                               [scale](sample value) { return value * scale; });
    }
}

} // namespace gr::isac
