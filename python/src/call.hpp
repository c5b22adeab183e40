// What every call does at the border between Python and C++.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <latko/core/device/calling_thread.hpp>

#include "held.hpp"

namespace latko::python {

namespace nb = nanobind;

/// Exchanges the GIL for the turn, and back. Python's objects must not be touched meanwhile.
class Call {
 private:
  class WithoutGil {
   public:
    WithoutGil();
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;
    ~WithoutGil();

   private:
    PyThreadState* state_;
  };

  static std::unique_lock<std::recursive_timed_mutex> wait_for_turn();

  WithoutGil without_gil_;
  std::unique_lock<std::recursive_timed_mutex> turn_ = wait_for_turn();
  CallingThread thread_;
};

using Guarded = nb::call_guard<Call>;

/// The result of `work`, which runs within a Call.
template <class Work>
auto guarded(const Work& work) {
  const Call call;
  return work();
}

/// Unwinds latko's code, and then raises the same exception in Python.
[[noreturn]] void stop_with(const nb::python_error& error);

/// A Python function, whose exceptions reach its caller's caller unchanged.
template <class Result, class... Arguments>
std::function<Result(Arguments...)> callback(
    const std::optional<std::function<Result(Arguments...)>>& function) {
  if (!function) return nullptr;
  return [&call = *function](Arguments... arguments) -> Result {
    try {
      return call(arguments...);
    } catch (const nb::python_error& error) {
      stop_with(error);
    } catch (const nb::cast_error&) {
      const nb::gil_scoped_acquire gil;
      PyErr_SetString(PyExc_TypeError, "a function that was given to latko returns the wrong type");
      stop_with(nb::python_error());
    }
  };
}

/// Issues a UserWarning for each. It takes the GIL.
void warn(const std::vector<std::string>& warnings);

/// A name of the module latko.`module`. It needs the GIL.
nb::object python_name(const char* module, const char* name);

/// Raises latko's exception `type`, with the `result` that was reached. It takes the GIL.
template <class Result>
[[noreturn]] void raise_with_result(const char* type, const std::string& message,
                                    const Result& result) {
  const nb::gil_scoped_acquire gil;
  const nb::object error = python_name("_errors", type)(message);
  error.attr("result") = nb::cast(result, nb::rv_policy::copy);
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

/// Sets up exceptions, interrupts and the exit.
void bind_calls();

}  // namespace latko::python
