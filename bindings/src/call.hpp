// What every function of latko.h does at the border between C and C++.
#pragma once

#include <latko.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include <latko/core/config.hpp>
#include <latko/core/device/calling_thread.hpp>
#include <latko/core/device/memory.hpp>
#include <latko/core/error.hpp>
#include <latko/core/runtime.hpp>

namespace latko::detail {

/// Fortran has one type for all handles, so each begins with the name of its own.
struct Handle {
  const char* type;
};

/// Keeps the text for latko_last_error.
latko_status fail(latko_status status, const char* function, const char* cause) noexcept;

/// Keeps the texts for latko_last_warning.
void warn(const std::vector<std::string>& warnings);

/// No exception leaves it.
template <class Body>
latko_status guarded(const char* function, const Body& body) noexcept {
  try {
    const CallingThread any;
    body();
    return LATKO_OK;
  } catch (const InputError& error) {
    return fail(LATKO_BAD_INPUT, function, error.what());
  } catch (const ConvergenceError& error) {
    return fail(LATKO_NOT_CONVERGED, function, error.what());
  } catch (const std::bad_alloc&) {
    return fail(LATKO_BAD_INPUT, function, kOutOfMemory);
  } catch (const std::exception& error) {
    return fail(LATKO_FAILURE, function, error.what());
  } catch (...) {
    return fail(LATKO_FAILURE, function, "an unknown exception was thrown");
  }
}

template <class T>
T* not_null(T* pointer, const char* name) {
  require(pointer != nullptr, "'{}' is null", name);
  return pointer;
}

template <class T>
T& object_of(T* handle, const char* name) {
  const char* type = not_null(handle, name)->type;
  require(std::string_view(type) == T::kType, "'{}' is a {}, not a {}", name, type, T::kType);
  return *handle;
}

/// Makes a handle of what `make` returns.
template <class T, class Make>
latko_status created(const char* function, T** handle, const Make& make) noexcept {
  return guarded(function, [&] {
    *not_null(handle, "the new handle") = nullptr;
    *handle = std::unique_ptr<T>(make()).release();
  });
}

template <class Struct>
void check_size(const Struct& given) {
  constexpr std::size_t kLargest = 4096;
  require(given.size > sizeof given.size && given.size <= kLargest && given.size % 8 == 0,
          "the first member of options or of a report must be its sizeof, not {}", given.size);
}

/// What an older caller lacks is zero. What a newer one adds must be.
template <class Options>
Options read_options(const Options* given) {
  Options options{};
  if (given == nullptr) return options;
  check_size(*given);
  const std::size_t known = std::min(given->size, sizeof options);
  std::memcpy(&options, given, known);
  const auto* bytes = reinterpret_cast<const char*>(given);
  require(std::all_of(bytes + known, bytes + given->size, [](char byte) { return byte == 0; }),
          "the options use a member that latko {} does not have", kVersion);
  return options;
}

/// Fills as much of a caller's report as both know of. It checks that before any work is done.
template <class Report>
class ReportWriter {
 public:
  explicit ReportWriter(Report* target) : target_(target) {
    if (target != nullptr) check_size(*target);
  }

  void write(Report report) const {
    if (target_ == nullptr) return;
    report.size = target_->size;
    std::memcpy(target_, &report, std::min(report.size, sizeof report));
  }

 private:
  Report* target_;
};

template <class T>
T or_default(T value, T otherwise) {
  return value == 0 ? otherwise : value;
}

/// Entry `index` of the choices for the option `name`.
template <class T>
T choice(const char* name, int index, std::initializer_list<T> choices) {
  require(index >= 0 && index < static_cast<int>(choices.size()), "'{}' cannot be {}", name, index);
  return choices.begin()[index];
}

}  // namespace latko::detail

struct latko_context : latko::detail::Handle {
  static constexpr const char* kType = "latko_context";
  latko::Runtime runtime;
};
