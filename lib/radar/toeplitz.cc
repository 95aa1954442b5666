// SPDX-License-Identifier: GPL-3.0-or-later
#include "radar/toeplitz.h"

namespace gr::isac
{

namespace
{
using complex = std::complex<double>;

/// Without std::complex's care for infinities, which keeps loops from vectorising.
complex times(complex a, complex b)
{
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Row `row` of the matrix, times the first `count` entries of x.
complex row_product(const complex_vector& diagonals, size_t row, const complex* x, size_t count)
{
    complex sum = 0;
    for (size_t column = 0; column < count; ++column) {
        sum += times(diagonals[diagonals.size() / 2 + row - column], x[column]);
    }
    return sum;
}
} // namespace

void subtract_toeplitz_product(const complex_vector& diagonals, const complex_vector& x,
                               complex_vector& y)
{
    for (size_t row = 0; row < y.size(); ++row) {
        y[row] -= row_product(diagonals, row, x.data(), x.size());
    }
}

complex_vector solve_toeplitz(const complex_vector& diagonals, const complex_vector& y)
{
    // The first and the last column of each leading block's inverse. The last grows at its front.
    const size_t size = y.size();
    complex_vector first(size);
    complex_vector padded_last(size);
    complex_vector x(size);
    first.front() = padded_last.back() = 1. / diagonals[size - 1];
    x.front() = y.front() * first.front();
    for (size_t order = 1; order < size; ++order) {
        complex* last = &padded_last[size - 1 - order];
        const complex below = row_product(diagonals, order, first.data(), order);
        const complex above = row_product(diagonals, 0, last, order + 1);
        const complex missing = y[order] - row_product(diagonals, order, x.data(), order);
        const complex scale = 1. / (1. - below * above);
        for (size_t index = 0; index <= order; ++index) {
            const complex old_first = first[index];
            first[index] = times(scale, old_first - times(below, last[index]));
            last[index] = times(scale, last[index] - times(above, old_first));
            x[index] += times(missing, last[index]);
        }
    }
    return x;
}

} // namespace gr::isac
