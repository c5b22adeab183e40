// What all library tests share.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <string>

#include <gtest/gtest.h>

#include <latko/core/communicator.hpp>
#include <latko/core/error.hpp>

namespace latko::test {

using Number = std::complex<double>;

const Communicator& world();

/// This rank by itself.
inline Communicator alone() { return world().split(world().rank(), 0); }

/// The larger of two errors. A NaN counts as infinite, so that no later maximum can drop it.
inline double worse_of(double a, double b) {
  return std::isnan(a) || std::isnan(b) ? HUGE_VAL : std::max(a, b);
}

/// The message of the exception of type E that `action` throws.
template <class E = InputError>
std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const E& error) {
    return error.what();
  }
  return "nothing was thrown";
}

#define EXPECT_REFUSED(statement, words) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, ::latko::test::error_of([&] { statement; }))

}  // namespace latko::test
