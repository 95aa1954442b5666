// SPDX-License-Identifier: GPL-3.0-or-later
// A Toeplitz matrix T of size n is given by its 2n − 1 diagonals: T[i][j] = diagonals[n − 1 + i −
// j].
#pragma once

#include <complex>
#include <span>
#include <vector>

namespace gr::isac
{

using complex_vector = std::vector<std::complex<double>>;

/// y −= T·x.
void subtract_toeplitz_product(const complex_vector& diagonals, const complex_vector& x,
                               complex_vector& y);

/// The x with T·x = y, by Levinson's recursion. T must be close to positive definite.
complex_vector solve_toeplitz(const complex_vector& diagonals, const complex_vector& y);

} // namespace gr::isac
