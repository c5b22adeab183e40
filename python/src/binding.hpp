// What the files that bind a part of the library share.
#pragma once

#include <filesystem>
#include <map>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/error.hpp>

#include "call.hpp"
#include "casters.hpp"

namespace latko::python {

using namespace nb::literals;
using detail::formatted;
using detail::require;
using Path = std::filesystem::path;

/// The value of a word, in any letter case.
template <class Value>
Value choice(const char* argument, const std::string& word,
             const std::map<std::string, Value>& values) {
  const auto found = values.find(detail::lower_case(word));
  if (found != values.end()) return found->second;
  std::string words;
  for (const auto& entry : values) words += (words.empty() ? "" : ", ") + entry.first;
  throw InputError(formatted("'{}' must be one of {}, not '{}'", argument, words, word));
}

/// A class of results, whose repr shows its properties.
template <class T>
nb::class_<T> record(nb::module_& module, const char* name, const char* doc) {
  nb::class_<T> type(module, name, doc);
  type.def("__repr__",
           [](nb::handle self) { return nb::str(python_name("_text", "describe")(self)); });
  return type;
}

inline auto comm_argument() { return "comm"_a = nb::none(); }

// A class must be bound before the functions whose defaults or results have it.
void bind_ranks(nb::module_& module);
void bind_profiles(nb::module_& module);
void bind_gauge_fields(nb::module_& module);
void bind_fields(nb::module_& module);
void bind_gauge_observables(nb::module_& module);
void bind_dirac(nb::module_& module);
void bind_low_modes(nb::module_& module);
void bind_solves(nb::module_& module);
void bind_hadrons(nb::module_& module);
void bind_actions(nb::module_& module);
void bind_statistics(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_matrices(nb::module_& module);
void bind_matrix_functions(nb::module_& module);

}  // namespace latko::python
