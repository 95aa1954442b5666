// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>

namespace py = pybind11;

/// An array that the Python caller has made or checked. Users' own go through arrays.h.
template <typename T>
using array = py::array_t<T, py::array::c_style>;

template <typename T>
std::span<const T> read(const array<T>& values)
{
    return {values.data(), static_cast<size_t>(values.size())};
}

template <typename T>
std::span<T> write(array<T>& values)
{
    return {values.mutable_data(), static_cast<size_t>(values.size())};
}
