// SPDX-License-Identifier: GPL-3.0-or-later
#include "ofdm/fft.h"

#include <fftw3.h>

#include <mutex>

namespace gr::isac
{

namespace
{
fftwf_plan plan(std::span<sample> in, std::span<sample> out, int sign)
{
    static std::once_flag once;
    std::call_once(once, fftwf_make_planner_thread_safe);
    // A measured plan would round differently from run to run, and seeded results must not.
    return fftwf_plan_dft_1d(static_cast<int>(in.size()),
                             reinterpret_cast<fftwf_complex*>(in.data()),
                             reinterpret_cast<fftwf_complex*>(out.data()), sign, FFTW_ESTIMATE);
}
} // namespace

fft::fft(size_t size, direction way)
    : d_in(size), d_out(size),
      d_plan(plan(d_in, d_out, way == direction::forward ? FFTW_FORWARD : FFTW_BACKWARD),
             fftwf_destroy_plan)
{
}

std::span<sample> fft::run()
{
    fftwf_execute(d_plan.get());
    return d_out;
}

} // namespace gr::isac
