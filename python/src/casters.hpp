// How latko's small values look in Python. Every file that binds a function includes this.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <latko/core/lattice/coordinate.hpp>

#include "process.hpp"

namespace latko::python {

/// A Python object whose type a stub calls by the name that `Type` has.
template <class Type>
struct Typed {
  nanobind::object object;
};

struct ArrayType {
  // Within a class that has a method `numpy`, a stub cannot name the module.
  static constexpr auto kName = nanobind::detail::const_name("NDArray[typing.Any]");
};
using NumpyArray = Typed<ArrayType>;

struct AnyType {
  static constexpr auto kName = nanobind::detail::const_name("typing.Any");
};
using Anything = Typed<AnyType>;

using Number = std::variant<double, std::complex<double>>;

/// NumPy's complex numbers would pass for real ones, without their imaginary parts.
inline bool is_complex(nanobind::handle values) noexcept try {
  if (PyFloat_Check(values.ptr()) || PyLong_Check(values.ptr())) return false;
  return nanobind::module_::import_("numpy").attr("iscomplexobj")(values).is(Py_True);
} catch (const std::exception&) {
  return false;
}

/// A one-dimensional array with a copy of the values.
template <class T>
nanobind::object numpy_copy(const std::vector<T>& values, const char* dtype) {
  const nanobind::bytearray bytes(values.data(), values.size() * sizeof(T));
  return nanobind::module_::import_("numpy").attr("frombuffer")(bytes, dtype);
}

}  // namespace latko::python

// NOLINTBEGIN(readability-identifier-naming): nanobind fixes these names.
namespace nanobind::detail {

template <class Type>
struct type_caster<latko::python::Typed<Type>> {
  NB_TYPE_CASTER(latko::python::Typed<Type>, Type::kName)
  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    value.object = borrow(source);
    return true;
  }
  static handle from_cpp(const Value& typed, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    return typed.object.inc_ref();
  }
};

/// Lists of numbers arrive as any sequence, and leave as NumPy arrays.
template <class T>
struct NumbersCaster : list_caster<std::vector<T>, T> {
  bool from_python(handle source, std::uint8_t flags, cleanup_list* cleanup) noexcept {
    if (std::is_same_v<T, double> && latko::python::is_complex(source)) return false;
    return list_caster<std::vector<T>, T>::from_python(source, flags, cleanup);
  }
  static handle from_cpp(const std::vector<T>& values, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept try {
    return latko::python::numpy_copy(values, std::is_same_v<T, double> ? "float64" : "complex128")
        .release();
  } catch (python_error& error) {
    error.restore();
    return {};
  }
};

template <>
struct type_caster<std::vector<double>> : NumbersCaster<double> {
  static constexpr auto Name =
      io_name("numpy.typing.ArrayLike", "numpy.typing.NDArray[numpy.float64]");
};

template <>
struct type_caster<std::vector<std::complex<double>>> : NumbersCaster<std::complex<double>> {
  static constexpr auto Name =
      io_name("numpy.typing.ArrayLike", "numpy.typing.NDArray[numpy.complex128]");
};

template <>
struct type_caster<latko::python::Number> {
  NB_TYPE_CASTER(latko::python::Number, const_name("complex"))
  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    std::complex<double> number;
    if (!try_cast(source, number)) return false;
    value = latko::python::is_complex(source) ? Value(number) : Value(number.real());
    return true;
  }
  static handle from_cpp(const Value& number, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    if (const auto* z = std::get_if<std::complex<double>>(&number))
      return PyComplex_FromDoubles(z->real(), z->imag());
    return PyFloat_FromDouble(*std::get_if<double>(&number));
  }
};

template <>
struct type_caster<latko::Coordinate> {
  NB_TYPE_CASTER(latko::Coordinate, const_name("tuple[int, int, int, int]"))
  bool from_python(handle source, std::uint8_t flags, cleanup_list* cleanup) noexcept {
    make_caster<std::array<int, latko::kDimensions>> numbers;
    if (!numbers.from_python(source, flags, cleanup)) return false;
    std::copy(numbers.value.begin(), numbers.value.end(), value.elements);
    return true;
  }
  static handle from_cpp(const Value& x, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return Py_BuildValue("(iiii)", x[0], x[1], x[2], x[3]);
  }
};

template <>
struct type_caster<latko::python::Comm> {
  NB_TYPE_CASTER(latko::python::Comm, const_name("mpi4py.MPI.Comm"))
  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept try {
    // Other objects of mpi4py have a Fortran handle too.
    return hasattr(source, "Barrier") && try_cast(source.attr("py2f")(), value.handle);
  } catch (const python_error&) {
    return false;
  }
};

}  // namespace nanobind::detail
// NOLINTEND(readability-identifier-naming)
